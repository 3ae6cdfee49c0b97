"""The keywords of `analyze`, and how each becomes settings of the native analyzer."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass
from datetime import timedelta
from decimal import Decimal
from operator import index
from typing import Any, Literal, TypeAlias, TypedDict

from . import _native
from ._errors import of_value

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
    """The command's flags, with `_` for `-` and after a reserved word. None is the same as absent."""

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


def time_text(time: Time) -> str:
    if isinstance(time, timedelta):
        return f"{time // timedelta(microseconds=1)}us"
    return str(time)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("give a str")
    return value


def _count(value: Any) -> int:
    if not 0 <= index(value) < 2**64:
        raise ValueError("it is out of range")
    return index(value)


def _quantity(value: object, unit: str, base: int, example: str) -> int:
    found = re.fullmatch(rf"(\d+\.?\d*) *([kmg]?)(?:{unit})?", str(value).lower())
    number = Decimal(found[1]) * base ** " kmg".index(found[2] or " ") if found else 0
    if number < 1:
        raise ValueError(f"write a number, or text such as {example!r}")
    return _count(int(number))


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _texts(value: object) -> list[str]:
    return [_text(one) for one in _several(value)]


def _ids(value: object) -> list[str]:
    return [one if isinstance(one, str) else str(index(one)) for one in _several(value)]


def _pairs(value: object, separator: str) -> list[tuple[str, str]]:
    given = value.items() if isinstance(value, Mapping) else _several(value)
    # A pattern may hold a comma and the separator; the other pairs are split as the command does.
    is_rename = separator == "=>"
    pairs: list[Any] = []
    for one in given:
        if not isinstance(one, str):
            pairs.append(one)
        elif is_rename:
            pairs.append(one.rsplit(separator, 1))
        else:
            pairs += (pair.split(separator, 1) for pair in one.split(","))
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"give a dict, a list of pairs, or text with {separator!r} in it")
    return [(_text(first), _text(second)) for first, second in pairs]


def _is_exclusive(end: object) -> bool:
    if end not in ("inclusive", "exclusive"):
        raise ValueError('it is "inclusive" or "exclusive"')
    return end == "exclusive"


_PLAIN: dict[str, Callable[[Any], Iterable[object]]] = {
    "end": lambda it: [_is_exclusive(it)],
    "clock": lambda it: [_quantity(it, "hz", 1000, "168MHz")],
    "memory": lambda it: [_quantity(it, "i?b", 1024, "64MB")],
    "load_address": lambda it: [_count(int(it, 16) if isinstance(it, str) else it)],
    "symbols": lambda it: [os.fspath(it)],
    "map": lambda it: _pairs(it, "="),
    "events": lambda it: _pairs(it, "/"),
    "rename": lambda it: _pairs(it, "=>"),
    "by": lambda it: [key for keys in _texts(it) for key in keys.split(",")],
    "slowest_calls": lambda it: [astuple(it if isinstance(it, CallQuery) else CallQuery(it))],
    **dict.fromkeys(["jobs", "wrap_bits"], lambda it: [_count(it)]),
    **dict.fromkeys(["since", "until"], lambda it: [time_text(it)]),
    **dict.fromkeys(["thread", "process"], _ids),
    **dict.fromkeys(["category", "trace_id", "focus", "hide", "only"], _texts),
}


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
        if keyword not in Options.__annotations__:
            like = difflib.get_close_matches(keyword, Options.__annotations__, n=1)
            hint = f"; did you mean {like[0]!r}?" if like else ""
            raise TypeError(f"unexpected keyword argument {keyword!r}{hint}")
        if value is None:
            continue
        try:
            pairs += (
                (keyword, it) for it in (_PLAIN[keyword](value) if keyword in _PLAIN else [value])
            )
        except (TypeError, ValueError) as error:
            raise of_value(keyword, value, error) from None
    return pairs
