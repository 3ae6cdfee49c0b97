"""Profilers in this process, as the files that they would write.

They are known by their methods, so that none of them has to be imported.
"""

import inspect
import marshal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeAlias, runtime_checkable
from weakref import WeakKeyDictionary

from ._errors import UsageError


@runtime_checkable
class CProfile(Protocol):
    """`cProfile.Profile` or `profile.Profile`."""

    def create_stats(self) -> None: ...


@runtime_checkable
class Stats(Protocol):
    """`pstats.Stats`."""

    def get_stats_profile(self) -> object: ...


@runtime_checkable
class TorchProfiler(Protocol):
    """`torch.profiler.profile` or `torch.autograd.profiler.profile`."""

    def export_chrome_trace(self, path: str, /) -> object: ...


Profiler: TypeAlias = CProfile | Stats | TorchProfiler

# By the object that holds one cycle of a schedule. PyTorch's native export works only once.
_traces: WeakKeyDictionary[object, bytes] = WeakKeyDictionary()


def recording(profiler: Profiler) -> tuple[str, bytes]:
    """A name for messages, and the content of the file."""
    if isinstance(profiler, TorchProfiler):
        return "<torch.profiler>", _chrome_trace(profiler)
    if isinstance(profiler, CProfile):
        profiler.create_stats()
    stats = vars(profiler)["stats"]
    if not stats:
        raise UsageError("the profiler has recorded nothing; run some code under it first")
    return "<cProfile>", marshal.dumps(stats)


def _chrome_trace(profiler: Any) -> bytes:
    cycle = getattr(profiler, "profiler", profiler)
    if getattr(cycle, "kineto_results", None) is None:
        raise UsageError("PyTorch's profiler has no trace yet; analyse it after its `with` block")
    if cycle not in _traces:
        # The export in Python, which recent releases have, leaves the native one to the user.
        is_recent = (
            "use_python_export" in inspect.signature(profiler.export_chrome_trace).parameters
        )
        options = {"use_python_export": True} if is_recent else {}
        with TemporaryDirectory() as directory:
            path = Path(directory, "trace.json")
            profiler.export_chrome_trace(str(path), **options)
            _traces[cycle] = path.read_bytes()
    return _traces[cycle]
