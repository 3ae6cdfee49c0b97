"""Columns as a pandas DataFrame."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas


def frame(
    texts: Mapping[str, Sequence[str | None]], figures: Mapping[str, Sequence[int | None]]
) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas needs pandas: pip install 'selftime[pandas]'") from error

    dtypes = dict.fromkeys(texts, "string") | {name: _dtype(it) for name, it in figures.items()}
    return pandas.DataFrame({**texts, **figures}, dtype=object).astype(dtypes)


def _dtype(values: Sequence[int | None]) -> str:
    """Never a float, which would round nanoseconds."""
    is_huge = any(value is not None and value >= 2**63 for value in values)
    dtype = "UInt64" if is_huge else "Int64"
    return dtype if None in values else dtype.lower()
