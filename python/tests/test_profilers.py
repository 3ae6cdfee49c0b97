import cProfile
import pstats
from pathlib import Path

import pytest
from conftest import trace

import selftime


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def profiled(n):
    with cProfile.Profile() as profiler:
        fib(n)
    return profiler


def figures(profile):
    return {it.name: (it.calls, it.self_time, it.total_time) for it in profile.functions}


def calls_of(profile, name):
    (calls,) = (it.calls for it in profile.functions if it.name.startswith(name))
    return calls


def test_cprofile_and_its_stats_give_what_their_file_gives(tmp_path):
    profiler = profiled(10)
    live = selftime.analyze(profiler)
    assert calls_of(live, "fib") == 177
    profiler.dump_stats(tmp_path / "file")
    for source in (tmp_path / "file", pstats.Stats(profiler), profiler):
        assert figures(selftime.analyze(source)) == figures(live)


def test_profilers_add_up_and_compare():
    small, large = profiled(5), profiled(10)
    for both in ([small, large], pstats.Stats(small).add(large)):
        assert calls_of(selftime.analyze(both), "fib") == 15 + 177
    assert selftime.diff(small, large).changes[0].name.startswith("fib")
    with pytest.raises(TypeError, match="list of runs"):
        selftime.diff(small, large, runs=True)


def test_a_profiler_that_has_not_run_is_refused():
    with pytest.raises(selftime.UsageError, match="recorded nothing"):
        selftime.analyze(cProfile.Profile())


def test_an_older_pytorch_is_asked_for_its_trace_only_once():
    class Older:
        kineto_results = "whole"
        exports = 0

        def export_chrome_trace(self, path):
            self.exports += 1
            Path(path).write_bytes(trace(("aten::mm", 0, 5)))

    profiler = Older()
    assert [selftime.analyze(profiler).covered for _ in range(2)] == [5000, 5000]
    assert profiler.exports == 1


def test_pytorchs_profiler_gives_what_its_trace_gives(tmp_path):
    torch = pytest.importorskip("torch")
    matrix = torch.ones(64, 64)
    with torch.profiler.profile(acc_events=True) as profiler:
        with pytest.raises(selftime.UsageError, match="`with` block"):
            selftime.analyze(profiler)
        for _ in range(3):
            torch.mm(matrix, matrix)
    live = selftime.analyze(profiler)
    assert live.function("aten::mm").calls == 3
    profiler.export_chrome_trace(str(tmp_path / "trace.json"))
    assert figures(selftime.analyze(tmp_path / "trace.json")) == figures(live)


def test_each_cycle_of_a_schedule_has_its_own_profile():
    torch = pytest.importorskip("torch")
    matrix, cycles = torch.ones(8, 8), []
    with torch.profiler.profile(
        schedule=torch.profiler.schedule(wait=0, warmup=1, active=1, repeat=2),
        on_trace_ready=lambda it: cycles.append(selftime.analyze(it)),
    ) as profiler:
        for step in range(4):
            for _ in range(step):
                torch.mm(matrix, matrix)
            profiler.step()
    assert [it.function("aten::mm").calls for it in cycles] == [1, 3]
