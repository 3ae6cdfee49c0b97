"""maturin's build backend, with the `selftime` command among the wheel's scripts.

maturin packs either a module or a program. A script in Python that calls the module would start ten
times as slowly as the program does.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

# maturin copies this directory into the wheel, if it is there.
DATA = Path("selftime._native.data")


def cargo_flags(config_settings: Mapping[str, Any] | None) -> list[str]:
    """The profile and the target that maturin will use."""
    given = maturin.get_maturin_pep517_args(config_settings)
    words = [word for argument in given for word in argument.split("=", 1)]
    flags = {"--profile": "release"}
    flags |= {flag: words[words.index(flag) + 1] for flag in {"--profile", "--target"} & {*words}}
    return [f"{flag}={value}" for flag, value in flags.items()]


@contextmanager
def command_in_place(config_settings: Mapping[str, Any] | None) -> Iterator[None]:
    if not shutil.which("cargo"):
        raise SystemExit("Building selftime from source needs Rust: see https://rustup.rs")
    # With both packages the libraries get the features that they have in maturin's build, which
    # then finds them compiled.
    packages = ["--package=selftime", "--package=selftime-python"]
    build = ["cargo", "build", *packages, "--bin=selftime", *cargo_flags(config_settings)]
    build.append("--message-format=json-render-diagnostics")
    messages = subprocess.run(build, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    (command,) = filter(None, (json.loads(line).get("executable") for line in messages))
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(command, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with command_in_place(config_settings):
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with command_in_place(config_settings):
        return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))
