"""Finds and opens files, on a worker. Only URLs go through fsspec: the library reads paths itself."""

import errno
import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

from fsspec.core import split_protocol, url_to_fs

from ._errors import naming_file

Location: TypeAlias = str | tuple[str, int] | tuple[str, list[tuple[str, str, int]]]
"""A path; a URL and its size; or a directory's URL and its files' paths, URLs and sizes."""

_PARALLEL_LOOKUPS = 16


def is_url(name: str) -> bool:
    return split_protocol(name)[0] is not None


def _is_http(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def _no_match(pattern: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, "No file matches", pattern)


@contextmanager
def _naming(url: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, ValueError):
        # fsspec says which package or protocol it lacks.
        raise
    except Exception as error:
        raise naming_file(error, f"{url}: cannot list it: {error}", url) from error


@dataclass(frozen=True)
class Storage:
    options: Mapping[str, Any]

    def open(self, url: str) -> object:
        system, path = url_to_fs(url, **self.options)
        # A listing that this process once made may lack the file, or have an old size for it.
        system.invalidate_cache(path)
        # One request streams the whole file, also from a server that knows no ranges.
        file = system.open(path, "rb", **({"block_size": 0} if _is_http(url) else {}))
        # An archive closes its files once nothing refers to it.
        return SimpleNamespace(read=file.read, close=file.close, system=system)

    def find(self, names: Sequence[str]) -> list[Location]:
        """What each name stands for, in their order."""
        # fsspec keeps listings for good. They go before any thread looks into them.
        for url in filter(is_url, names):
            with _naming(url):
                url_to_fs(url, **self.options)[0].invalidate_cache()
        with ThreadPoolExecutor(_PARALLEL_LOOKUPS) as pool:
            return [location for found in pool.map(self._find, names) for location in found]

    def _find(self, name: str) -> Sequence[Location]:
        if is_url(name):
            with _naming(name):
                return self._find_url(name)
        if os.path.lexists(name) or not glob.has_magic(name):
            return [name]
        if paths := sorted(glob.glob(name, recursive=True)):
            return paths
        raise _no_match(name)

    def _find_url(self, url: str) -> list[Location]:
        system, path = url_to_fs(url, **self.options)
        # The front of a URL may have a host or a chain of protocols, which a listing leaves out.
        front, chained, back = url.partition("::")

        def url_of(found: str) -> str:
            start = front.rstrip("/").removesuffix(path.rstrip("/"))
            whole = start + found if start != front.rstrip("/") else system.unstrip_protocol(found)
            return str(whole + chained + back)

        def location(url: str, path: str, details: Mapping[str, Any]) -> Location:
            if details["type"] != "directory" and not url.endswith("/"):
                return url, details.get("size") or 0
            root = path.rstrip("/") + "/"
            return url, [
                (found.removeprefix(root), url_of(found), about.get("size") or 0)
                for found, about in system.find(path, detail=True).items()
            ]

        # In HTTP a question mark begins the query.
        is_like_glob = glob.has_magic(path.partition("?")[0] if _is_http(url) else path)
        # As on a disk, a name that exists is no glob. A web server may answer for any name.
        if not is_like_glob or (not (_is_http(url) and "*" in path) and system.exists(path)):
            return [location(url, path, system.info(path))]
        if matches := system.glob(path, detail=True):
            return [location(url_of(it), it, matches[it]) for it in sorted(matches)]
        raise _no_match(url)
