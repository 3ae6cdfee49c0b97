"""From paths, bytes and files to a profile."""

import difflib
import io
import os
import warnings
from collections.abc import Iterable
from typing import Protocol, TypeAlias, Unpack, runtime_checkable

from . import _native
from ._errors import TraceWarning
from ._options import Options, analyzer, settings
from ._profile import Profile
from ._profilers import Profiler, recording


@runtime_checkable
class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | Readable | Profiler


def analyze(source: Source | Iterable[Source], **options: Unpack[Options]) -> Profile:
    """Reads traces and adds them up. Format and compression are recognised by content.

    `source` is the path of a trace, a saved profile or a directory; or a trace's bytes; or a binary
    file, which stays open; or a `cProfile.Profile`, a `pstats.Stats` or PyTorch's profiler; or a
    list of these. The `Options` are the command's flags, as in
    `analyze("trace.json", by=["name", "thread"], since="5ms")`.

    Damage is repaired, and each kind of it is a `TraceWarning`; with `strict=True` it is a
    `TraceError`. Other threads run meanwhile, and Ctrl-C stops it.
    """
    profile = read(analyzer(settings(options)), source)
    warn(damage(profile) + misses(profile))
    return profile


def read(reader: _native.Analyzer, source: Source | Iterable[Source]) -> Profile:
    if isinstance(source, str | bytes | bytearray | memoryview | Readable | Profiler):
        source = [source]
    sources = source if isinstance(source, Iterable) else [source]
    return Profile(reader.analyze([_plain(one) for one in sources]))


def _plain(source: Source) -> str | tuple[str, object]:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    if isinstance(source, bytes | bytearray | memoryview):
        return "<bytes>", bytes(source)
    if isinstance(source, Profiler):
        return recording(source)
    if isinstance(source, io.TextIOBase):
        raise TypeError('the file is open as text; open it with "rb"')
    if not isinstance(source, Readable):
        kinds = "a path, bytes, a binary file or a profiler"
        raise TypeError(f"a source is {kinds}, not {type(source).__name__}")
    name = getattr(source, "name", None)
    # A name that is not UTF-8 is only shown, so it may lose a byte.
    name = name.encode(errors="replace").decode() if isinstance(name, str) else ""
    return name or "<file>", source


def damage(profile: Profile) -> list[str]:
    """The problems, and the notes that say more about one or are as grave."""
    notes = (note for note in profile.notes if note.kind in ("files-unreadable", "other-answer"))
    return [str(remark) for remark in (*profile.problems, *notes)]


def miss(keyword: str, value: str, choices: list[str], place: str = "") -> str:
    nearest = difflib.get_close_matches(value, {it[:80] for it in choices}, n=5, cutoff=0)
    there_is = f"; the nearest are {', '.join(map(repr, nearest))}" if nearest else ""
    return f"{keyword} {value} matches nothing{place}{there_is}"


def misses(profile: Profile) -> list[str]:
    unmatched = [miss(*it) for it in profile._native.unmatched_filters()]
    return unmatched or (["the filters leave no call"] if profile._native.is_empty() else [])


def warn(messages: Iterable[str]) -> None:
    """Blames the line that has called the caller."""
    for message in messages:
        warnings.warn(message, TraceWarning, stacklevel=3)
