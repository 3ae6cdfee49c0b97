"""What has changed between two profiles, and whether that fails a gate."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, Unpack

from . import _files, _frames, _native, _notebook
from ._analysis import Readable, Source, damage, miss, read, warn
from ._errors import UsageError
from ._options import Options, Time, analyzer, settings, time_text
from ._profile import Profile, problems_of
from ._profilers import Profiler
from ._records import Function, Identity, MeanChange

if TYPE_CHECKING:
    import pandas

Side: TypeAlias = Profile | Source | Iterable[Profile | Source]


@dataclass(frozen=True, slots=True)
class Change:
    """One function on both sides. Of repeated runs, its figures are medians."""

    name: str
    before: Function | None
    """None if it is new."""
    after: Function | None
    """None if it has vanished."""
    self_time_change: int


@dataclass(frozen=True, slots=True)
class RequestChange:
    """One kind of request among spans. Each pair is the base, then the new side."""

    name: str
    former_name: str | None
    requests: tuple[int, int]
    """0 on a side that lacks this kind."""
    duration: tuple[int, int]
    changes: tuple[MeanChange, ...]
    """What each function has in a mean request."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Something that is over its limit, with the time that was judged on each side."""

    kind: str
    """One of grew, new, total-grew, small-changes, covered-grew and request-grew."""
    name: str
    before: int
    after: int
    message: str
    request: str | None = None
    """Of spans, the kind of request in which it grew."""

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, slots=True, repr=False)
class Verdict:
    """It is true if it has passed, and prints why not: `assert verdict, verdict`."""

    passed: bool
    failures: tuple[Failure, ...]
    undecided: tuple[Failure, ...]
    """Over the limit, but the samples are too few to tell that from chance."""
    message: str
    _limits: "_native._Limits" = field(compare=False)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


class Diff:
    """What `diff` gives.

    `changes` has every function of either side, by falling size of its change in self time.
    `covered` and `problems` are pairs: the base's, then the new side's. Of spans, `requests` has
    each kind of request, and `changes` and `covered` are those of one mean request of each kind.
    """

    def __init__(self, base: Sequence[Profile], new: Sequence[Profile], runs: bool) -> None:
        self._sides = base, new, runs
        self._native = _native.Diff([it._native for it in base], [it._native for it in new], runs)
        changes, covered, problems, self._unmatched, self._text, requests = self._native.summary()
        self.requests = tuple(
            RequestChange(name, former, counts, duration, tuple(MeanChange(*it) for it in rows))
            for name, former, counts, duration, rows in requests
        )
        self.unit = base[0].unit
        self.covered = covered[0], covered[1]
        self.problems = problems_of(problems[0]), problems_of(problems[1])
        self.changes = tuple(
            Change(
                name,
                before and _function(name, before),
                after and _function(name, after),
                (after[0] if after else 0) - (before[0] if before else 0),
            )
            for name, before, after in changes
        )

    def change(self, name: str) -> Change:
        """The change of the function of this name, or a `KeyError`."""
        for change in self.changes:
            if change.name == name:
                return change
        raise KeyError(name)

    def gate(
        self,
        fail_over: Time | None = None,
        *,
        fail_total: Mapping[str, Time] | None = None,
        min_change: Time | None = None,
        own_windows: bool = False,
    ) -> Verdict:
        """Judges the growth, as the command's flags of these names do. A limit may be "10%" too.

        `fail_over` limits each function's self time, and `fail_total` the total time of the
        functions that match a pattern. Where the gate might pass by accident, as on a trace that is
        cut off, it raises an `Error`. So it does where the sides were read in different ways; with
        `own_windows`, their `since` and `until` may differ.
        """
        budgets = [(pattern, _growth(growth)) for pattern, growth in (fail_total or {}).items()]
        over, least = (None if it is None else _growth(it) for it in (fail_over, min_change))
        limits = over, budgets, least, own_windows
        passed, failures, undecided, message, warning = self._native.judge(limits)
        failed, open_ = (tuple(Failure(*row) for row in rows) for rows in (failures, undecided))
        warn([*filter(None, [warning]), *map(str, open_[:3])])
        return Verdict(passed, failed, open_, message, limits)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each change. A side that lacks the function has 0."""
        figures: dict[str, list[int | None]] = {}
        for name in ("self_time", "total_time", "calls"):
            figures[f"{name}_before"] = [getattr(it.before, name, 0) for it in self.changes]
            figures[f"{name}_after"] = [getattr(it.after, name, 0) for it in self.changes]
        figures["self_time_change"] = [it.self_time_change for it in self.changes]
        return _frames.frame({"name": [it.name for it in self.changes]}, figures)

    def export(
        self,
        target: _files.Target,
        kind: Literal["html", "svg"] | None = None,
        *,
        title: str | None = None,
        verdict: Verdict | None = None,
    ) -> None:
        """Draws a differential flame graph, as .html or .svg. A page shows this diff's `verdict`."""
        inputs = (file for side in self._sides[:2] for run in side for file in run.files)
        limits = None if verdict is None else verdict._limits
        content = self._native.export(kind or _files.kind_of(target), title, limits)
        _files.write(target, content, inputs)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), self._sides

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        def time(value: int) -> str:
            return _notebook.time(value, self.unit)

        rows = [
            (
                "+" * (it.self_time_change > 0) + time(it.self_time_change),
                *(time(side.self_time) if side else "-" for side in (it.before, it.after)),
                it.name,
            )
            for it in self.changes[: _notebook.ROWS + 1]
        ]
        remarks = [f"Covered: {' → '.join(map(time, self.covered))}."]
        remarks += (f"Warning: {problem}" for side in self.problems for problem in side)
        headings = ("self change", "before", "after", "name")
        return _notebook.page(
            headings, rows, remarks, lambda: self._native.export("svg", None, None)
        )


def _growth(limit: Time) -> str:
    if not isinstance(limit, str | int | timedelta):
        raise TypeError(f'a limit is text such as "10%" or "5ms", not {limit!r}')
    return time_text(limit)


def diff(base: Side, new: Side, *, runs: bool = False, **options: Unpack[Options]) -> Diff:
    """Compares two sides. Each is a `Profile`, or what `analyze` takes, read with the `options`.

    With `runs=True` each side is a list of repeated runs, or a directory of them. Then medians are
    compared, and the gate tells change from noise.
    """
    reader = analyzer(settings(options))
    fresh: list[Profile] = []

    def profile(source: Side) -> Profile:
        if not isinstance(source, Profile):
            fresh.append(read(reader, source))  # type: ignore[arg-type]  # `read` checks it.
            return fresh[-1]
        if any(value is not None for value in options.values()):
            raise UsageError("a Profile has been read already; give the options to `analyze`")
        return source

    def side(given: Side) -> list[Profile]:
        if not runs:
            return [profile(given)]
        if isinstance(given, str | os.PathLike):
            found = [Profile(run) for run in reader.analyze_runs(os.fspath(given))]
            fresh.extend(found)
            return found
        if isinstance(given, Profile | bytes | bytearray | memoryview | Readable | Profiler):
            raise TypeError("with `runs`, each side is a list of runs or a directory")
        return [profile(run) for run in given]

    result = Diff(side(base), side(new), runs)
    warn(message for run in fresh for message in damage(run))
    warn(miss(*it, place=" on either side") for it in result._unmatched)
    return result


def _function(name: str, side: tuple[int, int | None, int | None, Identity]) -> Function:
    self_time, total_time, calls, identity = side
    return Function(name, self_time, total_time, calls, None, None, None, None, {}, *identity)
