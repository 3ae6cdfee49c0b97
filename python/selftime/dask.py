"""A fleet's traces on Dask, with exactly the result of one machine."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from . import _native
from ._analysis import damage, misses, warn
from ._errors import UsageError
from ._options import Options, analyzer, settings
from ._profile import Profile

try:
    from dask.delayed import delayed

    from ._storage import Storage, is_url
except ImportError as _error:
    raise ImportError("selftime.dask needs Dask: pip install 'selftime[dask]'") from _error

if TYPE_CHECKING:
    from distributed import Client

__all__ = ["analyze"]

_PARTS_IN_A_MERGE = 8
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class _Job:
    """The tasks. Between them goes the library's `Part`, as bytes."""

    settings: list[tuple[str, object]]
    storage: Storage
    directory: str | None
    """The client's, if a path is relative to it."""

    def plan(self, names: list[str], batch_bytes: int) -> list[bytes]:
        return self._run(lambda: _native.plan_parts(self.storage.find(names), batch_bytes))

    def read(self, part: bytes) -> bytes:
        # Dask runs as many tasks as there are cores.
        one_thread = [("jobs", 1), *self.settings]
        return self._run(lambda: analyzer(one_thread).read_part(part, self.storage.open))

    def finish(self, whole: bytes) -> _native.Profile:
        return self._run(lambda: analyzer(self.settings).finish_part(whole, self.storage.open))

    def _run(self, work: Callable[[], _Result]) -> _Result:
        if self.directory not in (None, os.getcwd()):
            raise UsageError(
                f"a relative path would mean another file on a worker, which runs in {os.getcwd()} "
                f"and not in {self.directory}; give absolute paths"
            )
        try:
            return work()
        except OSError as error:
            _turn_causes_into_notes(error)
            raise


def _turn_causes_into_notes(error: OSError) -> None:
    """A storage's exceptions may not pickle, and Dask would then lose the class and the file."""
    cause, error.__cause__, error.__context__ = error.__cause__, None, None
    while cause:
        error.add_note(f"Caused by {type(cause).__name__}: {cause}")
        cause = cause.__cause__


def analyze(
    paths_or_glob: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    client: "Client | None" = None,
    *,
    storage_options: Mapping[str, Any] | None = None,
    batch_bytes: int = 64 << 20,
    retries: int = 2,
    **options: Unpack[Options],
) -> Profile:
    """Reads files where Dask's workers are, and gives what `selftime.analyze` would.

    Each path is a file, a directory or a glob, and may be a URL that fsspec opens with the
    `storage_options`. Without a `client`, Dask takes its current one, or else threads of this
    process. A task reads up to 64 files or about `batch_bytes`, and on a cluster is tried
    `retries` more times if it fails.
    """
    given = [paths_or_glob] if isinstance(paths_or_glob, str | os.PathLike) else paths_or_glob
    names = [os.fspath(name) for name in given]
    paths = [name for name in (*names, options.get("symbols")) if name and not is_url(str(name))]
    directory = None if all(map(os.path.isabs, paths)) else os.getcwd()
    job = _Job(settings(options), Storage(storage_options or {}), directory)
    # A value that cannot be parsed needs no worker to say so.
    analyzer([setting for setting in job.settings if setting[0] != "symbols"])

    def compute(task: Any) -> Any:
        return task.compute(scheduler=client, retries=retries)

    plan = compute(delayed(job.plan)(delayed(names, traverse=False), batch_bytes))
    parts = [delayed(job.read)(part) for part in plan]
    while len(parts) > 1:
        starts = range(0, len(parts), _PARTS_IN_A_MERGE)
        parts = [delayed(_native.merge_parts)(parts[at : at + _PARTS_IN_A_MERGE]) for at in starts]
    profile = Profile(compute(delayed(job.finish)(parts[0])))
    warn(damage(profile) + misses(profile))
    return profile
