"""The keywords of `analyze`, and how each becomes settings of the native analyzer."""

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from datetime import timedelta
from typing import Literal, TypeAlias, TypedDict

from . import _native

Time: TypeAlias = str | int | timedelta
"""Text such as "7ms", a number of ticks, or a timedelta."""
Texts: TypeAlias = str | Iterable[str]
Ids: TypeAlias = str | int | Iterable[str | int]
Pairs: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str] | str] | str
"""A dict, a list of pairs, or text as the command takes it."""


@dataclass(frozen=True)
class CallQuery:
    """Which calls `slowest_calls` keeps: those of the function with this name, or this part of one."""

    name: str
    limit: int = 20
    by_self_time: bool = False


class Options(TypedDict, total=False):
    """The command's flags, with `_` for `-` and after a reserved word. None is the same as absent.

    These are the types for checkers and editors. The keywords themselves come from the library.
    """

    strict: bool | None
    end: Literal["inclusive", "exclusive"] | None
    pattern: str | None
    async_: bool | None
    cpu_time: bool | None
    single_core: bool | None
    gpu: bool | None
    samples: bool | None
    sample_type: str | None
    from_: str | None
    time_unit: Literal["ns", "us", "ms", "s"] | None
    clock: int | float | str | None
    wrap_bits: int | None
    map: Pairs | None
    events: Pairs | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    row_order: Literal["file", "time"] | None
    symbols: str | os.PathLike[str] | None
    load_address: int | str | None
    jobs: int | None
    memory: int | str | None

    thread: Ids | None
    process: Ids | None
    category: Texts | None
    trace_id: Texts | None
    since: Time | None
    until: Time | None
    focus: Texts | None
    hide: Texts | None
    only: Texts | None
    rename: Pairs | None
    by: Texts | None
    weight: Literal["self", "critical"] | None

    # What to gather, which the command knows from its view and columns.
    call_tree: bool | None
    percentiles: bool | None
    pauses: bool | None
    tracks: bool | None
    slowest_calls: str | CallQuery | None
    outliers: str | None


def time_text(time: Time) -> str:
    if isinstance(time, timedelta):
        return f"{time // timedelta(microseconds=1)}us"
    return str(time)


_IS_REPEATABLE = dict(_native.keywords()) | {"slowest_calls": False, "outliers": False}


def _values(value: object, is_repeatable: bool) -> Iterable[object]:
    if is_repeatable and isinstance(value, Mapping):
        return value.items()
    if is_repeatable and isinstance(value, Iterable) and not isinstance(value, str):
        return value
    return [value]


def _plain(value: object) -> object:
    """Text, a number or a tuple, which the library parses as it does a flag's value."""
    match value:
        case timedelta():
            return time_text(value)
        case os.PathLike():
            return os.fsdecode(value)
        case CallQuery():
            return astuple(value)
        case list():
            return tuple(value)
    return value


def analyzer(settings: list[tuple[str, object]]) -> _native.Analyzer:
    for keyword, value in settings:
        if keyword == "symbols":
            # For an OSError, where the library would call the setting bad.
            os.stat(str(value))
    return _native.Analyzer(settings)


def settings(options: Options) -> list[tuple[str, object]]:
    """One pair for each value of each keyword."""
    pairs: list[tuple[str, object]] = [("call_tree", True)]
    for keyword, value in options.items():
        if keyword not in _IS_REPEATABLE:
            like = difflib.get_close_matches(keyword, _IS_REPEATABLE, n=1)
            hint = f"; did you mean {like[0]!r}?" if like else ""
            raise TypeError(f"unexpected keyword argument {keyword!r}{hint}")
        if keyword == "slowest_calls" and isinstance(value, str):
            value = CallQuery(value)
        if value is not None:
            pairs += ((keyword, _plain(it)) for it in _values(value, _IS_REPEATABLE[keyword]))
    return pairs
