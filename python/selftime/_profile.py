"""The figures of every function in one or more traces."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from . import _files, _frames, _native, _notebook
from ._errors import Place
from ._records import (
    Call,
    CallPath,
    Distribution,
    Edge,
    Function,
    MeanChange,
    Note,
    Outliers,
    Problem,
    Track,
)

if TYPE_CHECKING:
    import pandas


def problems_of(rows: Iterable["_native._ProblemRow"]) -> tuple[Problem, ...]:
    return tuple(
        Problem(kind, count, file, place and Place(*place), time, message)
        for kind, count, file, place, time, message in rows
    )


class Profile:
    """What `analyze` gives. It never changes; it pickles, and adds with `+` and `sum`.

    The self times add up to `covered`. Two profiles are equal if their figures and problems are.
    """

    def __init__(self, native: _native.Profile) -> None:
        self._native = native

    @property
    def unit(self) -> str:
        """What the times count: "ns", "ticks", "samples" or "bytes"."""
        return self._native.unit()

    @property
    def measure(self) -> str:
        """What the figures measure, such as "wall-time", "cpu-time", "samples" or "spans"."""
        return self._native.measure()

    @property
    def covered(self) -> int:
        """The time in which some function ran, summed over threads."""
        return self._native.covered()

    @property
    def samples(self) -> int | None:
        """Of a sampled profile, how many samples were taken, if it tells."""
        return self._native.samples()

    @property
    def sample_type(self) -> str | None:
        """What the samples weigh, such as "alloc_space", unless that is running time."""
        return self._native.sample_type()

    @property
    def by(self) -> tuple[str, ...]:
        """What a row is: the keys that it was grouped by."""
        return tuple(self._native.grouping().split(","))

    @property
    def files(self) -> tuple[Path, ...]:
        """The paths that were taken for traces or saved profiles, sound or not."""
        return tuple(map(Path, self._native.files()))

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        """By falling self time, equal ones by name."""
        return self._first_functions(None)

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The damage that was repaired, one entry for each kind. A sound trace has none."""
        return problems_of(self._native.problems())

    @property
    def notes(self) -> tuple[Note, ...]:
        """What was left out or assumed, though nothing is wrong with the traces."""
        return tuple(Note(*row) for row in self._native.notes())

    def function(self, name: str) -> Function:
        """The function of this name, or a `KeyError`."""
        return self._by_name[name]

    def tree(
        self, *, inverted: bool = False, depth: int | None = None, min_percent: float = 0
    ) -> list[CallPath]:
        """The call tree, depth first. An inverted one goes up from each function to its callers."""
        return [CallPath(*row) for row in self._native.tree(inverted, depth, min_percent)]

    def callers(self, name: str) -> list[Edge]:
        """Who calls the function of this name, by falling time."""
        return [Edge(*row) for row in self._native.edges(name) if row[1] == name]

    def callees(self, name: str) -> list[Edge]:
        """What the function of this name calls, by falling time."""
        return [Edge(*row) for row in self._native.edges(name) if row[0] == name]

    def tracks(self) -> list[Track]:
        """With `tracks=True`, each thread or GPU stream, the busiest first."""
        return [Track(*row) for row in self._native.tracks()]

    def slowest_calls(self) -> list[Call]:
        """The single calls that the option `slowest_calls` has asked for, the slowest first."""
        return [Call(*row[:-1], dict(row[-1])) for row in self._native.slowest_calls()]

    def outliers(self) -> Outliers:
        """What makes the slow calls slow, of the function that the option `outliers` names."""
        name, all_calls, calls, duration, rows = self._native.outliers()
        return Outliers(name, all_calls, calls, duration, tuple(MeanChange(*it) for it in rows))

    def to_list(self, n: int | None = None) -> list[int]:
        """Of an event log, the classic answer: the self time of each id from 0 to `n` - 1."""
        return self._native.by_id(n)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each function: a column for each key of `by`, then whole numbers."""
        rows = self.functions
        figures = {
            name: [getattr(row, name) for row in rows]
            for name in ("self_time", "total_time", "calls", "critical_time", "pauses")
        }
        for prefix, name in (("self", "self_times"), ("duration", "durations")):
            spreads = [getattr(row, name) for row in rows]
            for part in fields(Distribution) if any(spreads) else ():
                figures[f"{prefix}_{part.name}"] = [it and getattr(it, part.name) for it in spreads]
        for name in ("critical_time", "pauses"):
            if all(value is None for value in figures[name]):
                del figures[name]
        # A profile that an early release has saved knows only the labels.
        if not all(row.by for row in rows):
            return _frames.frame({"label": [row.name for row in rows]}, figures)
        return _frames.frame({key: [row.by[key] for row in rows] for key in self.by}, figures)

    def save(self, target: _files.Target) -> None:
        """Writes a saved profile to a path or a binary file. `analyze` and the command read it."""
        _files.write(target, self._native.save(), self.files)

    def export(
        self,
        target: _files.Target,
        kind: Literal["html", "svg", "folded", "pprof"] | None = None,
        *,
        title: str | None = None,
    ) -> None:
        """Writes a page (.html), a flame graph (.svg), folded stacks (.folded) or pprof (.pb.gz)."""
        _files.write(target, self._native.export(kind or _files.kind_of(target), title), self.files)

    def __add__(self, other: "Profile") -> Self:
        if not isinstance(other, Profile):
            return NotImplemented
        return type(self)(self._native.merge(other._native))

    def __radd__(self, other: Literal[0]) -> Self:
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Profile):
            return NotImplemented
        compared = ("unit", "measure", "by", "covered", "functions", "problems")
        return all(getattr(self, name) == getattr(other, name) for name in compared)

    def __hash__(self) -> int:
        return hash((self.unit, self.covered))

    def __reduce__(self) -> tuple[type[Self], tuple[_native.Profile]]:
        return type(self), (self._native,)

    def __repr__(self) -> str:
        return "\n".join([self._native.text(), *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        def time(value: int) -> str:
            return _notebook.time(value, self.unit)

        rows = [
            (
                time(it.self_time),
                f"{it.self_time / (self.covered or 1):.1%}",
                "-" if it.total_time is None else time(it.total_time),
                "-" if it.calls is None else str(it.calls),
                it.name,
            )
            for it in self._first_functions(_notebook.ROWS + 1)
        ]
        remarks = [f"Covered: {time(self.covered)} ({self.measure})."]
        remarks += (f"Warning: {problem}" for problem in self.problems)
        remarks += (f"Note: {note}" for note in self.notes)
        headings = ("self", "%", "total", "calls", ", ".join(self.by))
        return _notebook.page(headings, rows, remarks, lambda: self._native.export("svg", None))

    @cached_property
    def _by_name(self) -> dict[str, Function]:
        return {function.name: function for function in self.functions}

    def _first_functions(self, limit: int | None) -> tuple[Function, ...]:
        keys, functions = self.by, []
        for name, figures, own, whole, values, identity in self._native.functions(limit):
            by = {key: value or None for key, value in zip(keys, values or (), strict=False)}
            spreads = own and Distribution(*own), whole and Distribution(*whole)
            fields = (*figures, *spreads, by, *identity)
            functions.append(Function(name, *fields))
        return tuple(functions)
