"""What a profile is made of. Times are whole numbers in the profile's `unit`."""

from dataclasses import dataclass, field
from typing import TypeAlias

from ._errors import Place

Identity: TypeAlias = tuple[str, str | None, int | None, int | None, str | None]
"""The fields of a `Function` from `bare_name` on."""


@dataclass(frozen=True, slots=True)
class Distribution:
    """How a time is spread over a function's calls. The percentiles are within 1%."""

    mean: int
    min: int
    p50: int
    p90: int
    p99: int
    max: int


@dataclass(frozen=True, slots=True)
class Function:
    """One row of a profile."""

    name: str
    self_time: int
    """The time in which it was on top of the stack."""
    total_time: int | None
    """The time in which it was anywhere on the stack; recursion counts once. None where sums without
    stacks cannot tell it, as for some functions of cProfile that a rename has merged."""
    calls: int | None
    """None in a profile of samples, which cannot know it."""
    critical_time: int | None = field(default=None, repr=False)
    """Of distributed spans, its time on the critical path."""
    pauses: int | None = field(default=None, repr=False)
    """With `pauses=True`, how often a call that it made has paused it."""
    self_times: Distribution | None = field(default=None, repr=False)
    """With `percentiles=True`, the self times of its single calls."""
    durations: Distribution | None = field(default=None, repr=False)
    """With `percentiles=True`, the lengths of its single calls."""
    by: dict[str, str | None] = field(default_factory=dict, repr=False, compare=False)
    """Its value for each key of `by`, which `name` joins. None where its calls have none."""
    bare_name: str = field(default="", repr=False, compare=False)
    """`walk`, where `name` is `walk (a.js:3)`. The next four tell its place, as far as known."""
    file: str | None = field(default=None, repr=False, compare=False)
    line: int | None = field(default=None, repr=False, compare=False)
    """The line on which it begins."""
    column: int | None = field(default=None, repr=False, compare=False)
    object: str | None = field(default=None, repr=False, compare=False)
    """The executable or library that holds its code."""


@dataclass(frozen=True, slots=True)
class Problem:
    """All the damage of one kind, such as `unclosed-call`, with the place of the first case."""

    kind: str
    count: int
    file: str
    """Without directories; the message has those."""
    place: Place | None
    time: int | None
    """The time affected, where that can be known."""
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, slots=True)
class Note:
    """Something was left out or assumed, though nothing is wrong with the trace."""

    kind: str
    count: int
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, slots=True)
class CallPath:
    """One node of the call tree: a function, as reached by one chain of calls."""

    name: str
    depth: int
    parent: int | None
    """The index, in the same list, of the path that is one shorter."""
    self_time: int
    total_time: int
    calls: int | None
    critical_time: int | None


@dataclass(frozen=True, slots=True)
class Edge:
    """The calls that one function made directly to another."""

    caller: str | None
    """None for the calls in which the callee is outermost."""
    callee: str
    calls: int | None
    time: int | None
    """None where the input only counts each caller's calls, as the module `profile` does."""


@dataclass(frozen=True, slots=True)
class Track:
    """How busy a thread or a GPU's stream was, from its first start to its last end."""

    name: str
    process: str
    file: str
    span: int
    busy: int
    idle: int
    calls: int | None
    top_function: str
    top_self_time: int


@dataclass(frozen=True, slots=True)
class Call:
    """One call. Its start and end count as `since` does."""

    name: str
    start: int
    end: int
    duration: int
    self_time: int
    thread: str
    file: str
    trace_id: str | None
    arguments: dict[str, str] = field(hash=False)


@dataclass(frozen=True, slots=True)
class MeanChange:
    """A function's means in two groups: typical and slow calls, or requests before and after."""

    name: str
    self_time: tuple[int, int]
    calls: tuple[float, float]

    @property
    def self_time_change(self) -> int:
        return self.self_time[1] - self.self_time[0]


@dataclass(frozen=True, slots=True)
class Outliers:
    """Each pair is the middle half of a function's calls, and then the slowest 5%."""

    name: str
    all_calls: int
    calls: tuple[int, int]
    duration: tuple[int, int]
    changes: tuple[MeanChange, ...]
    """First the function that takes the most self time beyond what it typically does."""
