"""Where saved profiles and exports go."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol, TypeAlias

from ._errors import UsageError


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Target: TypeAlias = str | os.PathLike[str] | Writable

_KINDS = {".html": "html", ".svg": "svg", ".folded": "folded", ".pb.gz": "pprof"}


def kind_of(target: Target) -> str:
    name = os.fspath(target).lower() if isinstance(target, str | os.PathLike) else ""
    for extension, kind in _KINDS.items():
        if name.endswith(extension):
            return kind
    raise UsageError(f"give `kind`, or a path that ends with one of {' '.join(_KINDS)}")


def write(target: Target, content: bytes, inputs: Iterable[Path]) -> None:
    if not isinstance(target, str | os.PathLike):
        target.write(content)
        return
    path = Path(target)
    if path.is_file() and any(it.is_file() and path.samefile(it) for it in inputs):
        raise UsageError(f"{path} is one of the inputs, and would be overwritten")
    path.write_bytes(content)
