import io
import pickle
from datetime import timedelta

import pytest
from conftest import DATA, trace

import selftime


def run(work):
    return trace(("main", 0, 100 + work), ("work", 50, work))


def test_changes():
    diff = selftime.diff(run(100), selftime.analyze(trace(("main", 0, 130))))
    assert [(it.name, it.self_time_change) for it in diff.changes] == [
        ("work", -100_000),
        ("main", 30_000),
    ]
    assert (diff.change("work").before.calls, diff.change("work").after) == (1, None)
    assert (diff.unit, diff.covered, diff.problems) == ("ns", (200_000, 130_000), ((), ()))
    assert diff.to_pandas().self_time_after.tolist() == [0, 130_000]
    assert pickle.loads(pickle.dumps(diff)).changes == diff.changes
    assert "-100.00 µs" in diff._repr_html_()
    picture = io.BytesIO()
    diff.export(picture, "svg")
    assert b"Red: self time grew" in picture.getvalue()


def test_the_gate():
    diff = selftime.diff(run(100), run(150))
    assert diff.gate("60%")
    assert diff.gate(timedelta(microseconds=60)).passed
    verdict = diff.gate("10%")
    assert not verdict
    (failure,) = verdict.failures
    assert (failure.kind, failure.name, failure.before, failure.after) == (
        "grew",
        "work",
        1e5,
        15e4,
    )
    assert "The gate fails" in repr(verdict) and "work" in repr(verdict)
    page = io.BytesIO()
    diff.export(page, "html", verdict=verdict)
    assert "The gate fails" in page.getvalue().decode()
    assert [it.kind for it in diff.gate(fail_total={"main": "10%"}).failures] == ["total-grew"]
    assert [it.kind for it in diff.gate("10%", min_change="1s").failures] != ["grew"]


def test_the_gate_never_passes_by_accident():
    diff = selftime.diff(run(100), run(100))
    with pytest.raises(selftime.UsageError, match="`fail_over`"):
        diff.gate()
    with pytest.raises(TypeError, match="10%"):
        diff.gate(0.1)
    with pytest.warns(selftime.TraceWarning, match="truncated"):
        cut = selftime.diff(run(100), run(100)[:-20])
    with pytest.raises(selftime.Error):
        cut.gate("10%")


def test_options_apply_to_both_sides():
    assert [it.name for it in selftime.diff(run(1), run(2), hide="work").changes] == ["main"]
    assert [it.name for it in selftime.diff(run(1), run(2), only="work").changes] == ["work"]
    with pytest.warns(selftime.TraceWarning, match="on either side"):
        selftime.diff(run(1), run(2), hide="nowhere")
    with pytest.raises(selftime.UsageError, match="read already"):
        selftime.diff(selftime.analyze(run(1)), run(2), hide="work")


def test_two_steps_of_one_trace():
    steps = trace(("step", 0, 10), ("step", 20, 15))
    first, second = selftime.analyze(steps, until="20us"), selftime.analyze(steps, since="20us")
    diff = selftime.diff(first, second)
    assert [it.name for it in diff.gate("10%", own_windows=True).failures] == ["step"]
    with pytest.raises(selftime.UsageError, match="`since`|`until`"):
        diff.gate("10%")


def test_repeated_runs():
    base = [run(100 + noise) for noise in range(7)]
    new = [selftime.analyze(run(200 + noise)) for noise in range(7)]
    diff = selftime.diff(base, new, runs=True)
    assert diff.change("work").self_time_change == 100_000
    assert not diff.gate("10%")
    directories = DATA / "gate/runs-base", DATA / "gate/runs-doubled"
    assert not selftime.diff(*directories, runs=True).gate("10%")
    with pytest.raises(selftime.UsageError, match="no run"):
        selftime.diff([], new, runs=True)
    for one in (base[0], io.BytesIO(base[0]), new[0]):
        with pytest.raises(TypeError, match="list of runs"):
            selftime.diff(one, new, runs=True)


def test_spans_are_compared_request_by_request():
    diff = selftime.diff(*(DATA / f"span-writers/{name}.json" for name in ("v1", "v2")))
    checkout, cart = diff.requests
    assert [round(it / 1e6) for it in checkout.duration] == [32, 62]
    assert cart.requests[0] != cart.requests[1]
    assert checkout.changes[0].calls == (1, 1)
    failures = [(it.kind, it.name, it.request) for it in diff.gate("10%").failures]
    assert failures == [
        ("request-grew", checkout.name, checkout.name),
        ("grew", "web: select", checkout.name),
    ]
