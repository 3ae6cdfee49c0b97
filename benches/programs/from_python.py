"""The Python package beside what it replaces: `from_python.py [classic] [pytorch] [fleet]`.

It needs torch and an optimised build of selftime[dask]. SELFTIME_BENCH_MB sets the size of the
PyTorch trace (300); the fleet has 1,000 files of 1 MB, and shrinks in proportion.
"""

import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from distributed import Client, LocalCluster

import selftime
import selftime.dask

MEGABYTES = int(os.environ.get("SELFTIME_BENCH_MB", "300"))


def seconds(*works: Callable[[], object], rounds: int, repeats: int = 1) -> list[float]:
    """The median time of each. They take turns, so that a busy machine slows all alike."""

    def once(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        for _ in range(repeats):
            work()
        return (time.perf_counter() - started) / repeats

    times = [[once(work) for work in works] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def textbook(n: int, logs: list[str]) -> list[int]:
    times, previous = [0] * n, 0
    stack: list[int] = []
    for entry in logs:
        function, kind, stamp = entry.split(":")
        tick = int(stamp)
        if kind == "start":
            if stack:
                times[stack[-1]] += tick - previous
            stack.append(int(function))
            previous = tick
        else:
            times[stack.pop()] += tick - previous + 1
            previous = tick + 1
    return times


def classic(_: Path) -> None:
    chance, logs = random.Random(1), list[str]()
    stack: list[int] = []
    for left, tick in zip(range(500, 0, -1), sorted(chance.sample(range(10**9), 500)), strict=True):
        if stack and (len(stack) == left or chance.random() < 0.5):
            logs.append(f"{stack.pop()}:end:{tick}")
        else:
            stack.append(chance.randrange(100))
            logs.append(f"{stack[-1]}:start:{tick}")
    assert selftime.exclusive_time(100, logs) == textbook(100, logs)
    theirs, ours = seconds(
        lambda: textbook(100, logs),
        lambda: selftime.exclusive_time(100, logs),
        rounds=101,
        repeats=10,
    )
    print(
        f"500 entries: textbook {theirs * 1e6:.1f} µs, exclusive_time {ours * 1e6:.1f} µs: "
        f"{theirs / ours:.1f}x as fast (target 5)"
    )


def record(trace: Path, megabytes: int) -> Any:
    """Trains a small network until its trace has about this size, and gives the profiler."""
    import torch

    torch.set_num_threads(1)
    layers = [it for _ in range(3) for it in (torch.nn.Linear(32, 32), torch.nn.ReLU())]
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

    def train(steps: int) -> Any:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profiler:
            for _ in range(steps):
                optimizer.zero_grad()
                model(torch.randn(16, 32)).square().mean().backward()
                optimizer.step()
        profiler.export_chrome_trace(str(trace))
        return profiler

    train(20)
    return train(round(20 * megabytes * 1e6 / trace.stat().st_size))


def pytorch(directory: Path) -> None:
    trace = directory / "torch.json"
    expected = record(trace, MEGABYTES).key_averages()
    profile = selftime.analyze(trace)
    assert len(profile.functions) == len(expected)
    for row in expected:
        found = profile.function(row.key)
        assert found.self_time == round(row.self_cpu_time_total * 1000), row.key
        assert found.total_time == round(row.cpu_time_total * 1000), row.key
        # key_averages() takes an operator and its only child for one call, if they have one name.
        inner = sum(it.calls or 0 for it in profile.callers(row.key) if it.caller == row.key)
        assert found.calls == row.count + inner, row.key
    print(f"The {len(expected)} rows of key_averages() agree in self time, total time and calls")
    del expected

    def load() -> None:
        with trace.open() as file:
            json.load(file)

    theirs, ours = seconds(load, lambda: selftime.analyze(trace).functions, rounds=5)
    print(
        f"PyTorch, {trace.stat().st_size / 1e6:.0f} MB: json.load {theirs:.3f} s, "
        f"analyze {ours:.3f} s: {theirs / ours:.1f}x as fast (target 15)"
    )


def fleet(directory: Path) -> None:
    files = [directory / f"rank{rank}.json" for rank in range(MEGABYTES * 1000 // 300)]
    record(files[0], 1)
    for file in files[1:]:
        shutil.copy(files[0], file)
    cores = os.cpu_count() or 1
    with (
        LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=cores,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,  # type: ignore[no-untyped-call]
    ):
        pattern = f"{directory}/*.json"
        assert selftime.dask.analyze(pattern, client) == selftime.analyze(files)
        local, spread = seconds(
            lambda: selftime.analyze(files),
            lambda: selftime.dask.analyze(pattern, client),
            rounds=7,
        )
    print(
        f"{len(files) * files[0].stat().st_size / 1e6:.0f} MB in {len(files)} files, {cores} cores: "
        f"local {local:.3f} s, Dask {spread:.3f} s: {spread / local:.2f}x the time (target 1.5)"
    )


if __name__ == "__main__":
    suites = {suite.__name__: suite for suite in (classic, pytorch, fleet)}
    for name in sys.argv[1:] or suites:
        with tempfile.TemporaryDirectory() as scratch:
            suites[name](Path(scratch))
