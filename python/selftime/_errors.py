"""Exceptions and warnings. All of them pickle, so that they can come back from a worker."""

import errno
import os
import sys
from typing import Literal, NamedTuple


class Place(NamedTuple):
    """A line from 1, an offset from 0 into the decompressed input, or an entry's index."""

    kind: Literal["line", "byte", "entry"]
    number: int


class Error(Exception):
    """Why there is no answer. A file that cannot be opened or read is an `OSError` instead."""

    file: str | None = None
    place: Place | None = None


class TraceError(Error, ValueError):
    """The input is no trace, holds no call or cannot be read on, or `strict` refuses it."""


class UsageError(Error, ValueError):
    """The options and the inputs do not go together, or a gate cannot judge."""


class LimitError(Error):
    """The input exceeds a stated limit, or memory or temporary space ran out."""


class TraceWarning(UserWarning):
    """There is an answer, but a trace was damaged or a filter has matched nothing."""


def of_value(keyword: str, value: object, error: BaseException) -> Exception:
    """`error` arose from this value of this keyword."""
    kind = TypeError if isinstance(error, TypeError) else UsageError
    return kind(f"`{keyword}` cannot be {value!r}: {error}")


def of_system(code: int) -> OSError:
    """The exception for an error number of the operating system."""
    if sys.platform == "win32":
        return OSError(0, "", None, code)
    return OSError(code, os.strerror(code))


def naming_file(cause: BaseException, text: str, file: str | None) -> OSError:
    """An `OSError` that names the file. It keeps the built-in class of `cause`, if it has one."""
    code = cause.errno if isinstance(cause, OSError) else None
    # fsspec raises these without a number.
    if isinstance(cause, FileNotFoundError):
        code = errno.ENOENT
    elif isinstance(cause, PermissionError):
        code = code or errno.EACCES
    error = OSError(code, os.strerror(code), file) if code and file else OSError(text)
    if cause.__traceback__:
        error.__cause__ = cause
    return error


def of_library(
    kind: str, text: str, file: str | None, place: Place | None, cause: BaseException | None
) -> Exception:
    """The exception for an error of the Rust library; `kind` is its `ErrorKind`."""
    if kind == "Io":
        return naming_file(cause or OSError(), text, file)
    error: Error = {"Usage": UsageError, "Limit": LimitError}.get(kind, TraceError)(text)
    error.file, error.place = file, place and Place(*place)
    return error
