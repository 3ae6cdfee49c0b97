"""Results as HTML for a notebook. It has no scripts, so it shows in an untrusted one too."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from ._errors import Error

ROWS = 20
_NAME_LENGTH = 200
_SCALES = {
    "ns": [(1e9, "s"), (1e6, "ms"), (1e3, "µs")],
    "bytes": [(2.0**30, "GiB"), (2.0**20, "MiB"), (2.0**10, "KiB")],
}


def time(value: int, unit: str) -> str:
    for scale, name in _SCALES.get(unit, []):
        if abs(value) >= scale:
            return f"{value / scale:.2f} {name}"
    return f"{value} {unit}"


def _row(tag: str, cells: Sequence[str]) -> str:
    *figures, name = cells
    if len(name) > _NAME_LENGTH:
        name = f"{name[: _NAME_LENGTH // 2]}…{name[-_NAME_LENGTH // 2 :]}"
    left = "".join(f'<{tag} style="white-space:nowrap">{escape(it)}</{tag}>' for it in figures)
    # MathJax would take what lies between two dollar signs for a formula, but not in <code>.
    return f'<tr>{left}<{tag} style="text-align:left"><code>{escape(name)}</code></{tag}></tr>'


def page(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    remarks: Iterable[str],
    draw: Callable[[], bytes],
) -> str:
    """A table whose last column is a name, sentences, and a flame graph if there is a call tree."""
    body = "".join(_row("td", row) for row in rows[:ROWS])
    parts = [f"<table><thead>{_row('th', headings)}</thead><tbody>{body}</tbody></table>"]
    if len(rows) > ROWS:
        parts.append(f"<p>These are the first {ROWS} rows.</p>")
    parts += (f"<p>{escape(remark)}</p>" for remark in remarks)
    try:
        parts.append(
            draw().decode().replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
        )
    except Error as error:
        parts.append(f"<p>No flame graph: {escape(str(error))}.</p>")
    return f"<div>{''.join(parts)}</div>"
