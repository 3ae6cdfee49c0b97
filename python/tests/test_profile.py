import io
import json
import pickle
from xml.etree import ElementTree

import pytest
from conftest import DATA, EVERYTHING, SAMPLES, all_shown, command, outcome, trace

import selftime
from selftime import CallPath, Edge, Function

SMALL = trace(("main", 0, 10), ("work", 1, 2), ("work", 4, 5))


def test_figures_tree_and_callers():
    profile = selftime.analyze(SMALL)
    assert (profile.unit, profile.measure, profile.covered) == ("ns", "wall-time", 10_000)
    assert profile.functions == (Function("work", 7000, 7000, 2), Function("main", 3000, 10_000, 1))
    assert profile.function("main").self_time == 3000
    assert profile.tree() == [
        CallPath("main", 0, None, 3000, 10_000, 1, None),
        CallPath("work", 1, 0, 7000, 7000, 2, None),
    ]
    assert [it.name for it in profile.tree(inverted=True, depth=1)] == ["work", "main"]
    assert profile.callers("work") == profile.callees("main") == [Edge("main", "work", 2, 7000)]
    assert profile.callers("main") == [Edge(None, "main", 1, 10_000)]
    with pytest.raises(KeyError):
        profile.function("none")


def test_what_is_gathered_on_request():
    query = selftime.CallQuery("work", limit=1)
    profile = selftime.analyze(SMALL, **{**EVERYTHING, "slowest_calls": query})
    durations = profile.function("work").durations
    assert (durations.min, durations.mean, durations.max) == (2000, 3500, 5000)
    assert profile.function("main").pauses == 2
    assert [(it.busy, it.idle, it.top_function) for it in profile.tracks()] == [(10_000, 0, "work")]
    assert [(it.start, it.duration) for it in profile.slowest_calls()] == [(4000, 5000)]

    bare = selftime.analyze(SMALL, call_tree=False)
    for keyword, method in {"call_tree": bare.tree, "tracks": bare.tracks}.items():
        with pytest.raises(selftime.UsageError, match=f"`{keyword}`"):
            method()


def test_profiles_add_up():
    paths = [SAMPLES / "before.json", SAMPLES / "after.json"]
    one, other = map(selftime.analyze, paths)
    assert all_shown(one + other) == all_shown(selftime.analyze(paths))
    assert sum([one, other]) == other + one != one
    with pytest.raises(selftime.UsageError, match="`time_unit`"):
        one + selftime.analyze(SAMPLES / "classic.log")
    with pytest.raises(TypeError):
        one + 1


INPUTS = [
    (SAMPLES / "queens.json.gz", {**EVERYTHING, "by": "name,thread", "hide": "len|nowhere"}),
    (SAMPLES / "queens.json.gz", {**EVERYTHING, "since": "1ms", "until": "9ms", "focus": "a"}),
    (SAMPLES / "before.json", {**EVERYTHING, "by": "name,arg:table", "only": "query"}),
    (SAMPLES / "gpu.json", {"gpu": True, "category": ["kernel", "none"]}),
    (SAMPLES / "classic.log", {}),
    (SAMPLES / "sched.txt", {"cpu_time": True}),
    (DATA / "cases", EVERYTHING),
    (DATA / "gate/folder-crashed", {"by": "file"}),
    (DATA / "spans/parallel-recursion.json", EVERYTHING),
    (SAMPLES / "spans.json", {"weight": "critical"}),
    (DATA / "sampled/go-routes.pb.gz", {}),
    (DATA / "sampled/cprofile-board.pstats", {}),
]


@pytest.mark.parametrize("call_tree", [True, False])
@pytest.mark.parametrize(("path", "options"), INPUTS, ids=lambda it: getattr(it, "name", ""))
def test_a_pickle_keeps_everything(path, options, call_tree):
    profile, _ = outcome(selftime.analyze, path, call_tree=call_tree, **options)
    assert profile.functions
    copy = pickle.loads(pickle.dumps(profile))
    assert all_shown(copy) == all_shown(profile)
    assert all_shown(copy + profile) == all_shown(profile + profile)


def test_a_damaged_pickle_is_refused():
    with pytest.raises(selftime.TraceError, match="corrupted"):
        pickle.loads(pickle.dumps(selftime.analyze(SMALL)).replace(b"work", b"walk"))


@pytest.mark.parametrize("extension", ["selftime", "folded", "pb.gz", "svg", "html"])
def test_files_are_those_of_the_command(extension, tmp_path, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    ours, theirs = tmp_path / f"ours.{extension}", tmp_path / f"theirs.{extension}"
    profile = selftime.analyze("queens.json.gz")
    (profile.save if extension == "selftime" else profile.export)(ours)
    command("export", "queens.json.gz", "-o", theirs)
    if extension == "html":
        # The command's page also tells how many steps were too many to replay.
        assert profile.functions[0].name in ours.read_text()
    else:
        assert ours.read_bytes() == theirs.read_bytes()


def test_where_files_go(tmp_path):
    profile, file = selftime.analyze(SMALL), io.BytesIO()
    profile.export(file, "folded")
    assert file.getvalue() == b"# selftime ns wall-time 0\nmain 3000\nmain;work 7000\n"
    with pytest.raises(selftime.UsageError, match=".pb.gz"):
        profile.export(tmp_path / "out.png")
    with pytest.raises(FileNotFoundError):
        profile.save(tmp_path / "none/out.selftime")
    profile.save(tmp_path / "out.selftime")
    saved = selftime.analyze(tmp_path / "out.selftime")
    assert saved == profile
    with pytest.raises(selftime.UsageError, match="one of the inputs"):
        saved.save(tmp_path / "out.selftime")


def test_pandas_gets_whole_numbers():
    frame = selftime.analyze(SMALL).to_pandas()
    assert frame.to_dict("list") == {
        "name": ["work", "main"],
        "self_time": [7000, 3000],
        "total_time": [7000, 10_000],
        "calls": [2, 1],
    }
    assert list(frame.dtypes[1:]) == ["int64"] * 3
    assert selftime.analyze(SMALL, **EVERYTHING).to_pandas().duration_max.tolist() == [5000, 10_000]

    sampled = selftime.analyze(b"main;work 3\nmain 1\n").to_pandas()
    assert (sampled.calls.dtype, sampled.calls.isna().all()) == ("Int64", True)
    huge = selftime.analyze([b"0:start:0\n0:end:4000000000000000000\n"] * 3).to_pandas()
    assert huge.self_time.tolist() == [12_000_000_000_000_000_003]
    empty, _ = outcome(selftime.analyze, SMALL, focus="nowhere")
    assert list(empty.to_pandas().dtypes) == list(frame.dtypes)


def test_pandas_gets_a_column_for_each_key():
    frame = selftime.analyze(SAMPLES / "before.json", by=["name", "arg:table"]).to_pandas()
    assert list(frame.columns[:3]) == ["name", "arg:table", "self_time"]
    assert "users" in set(frame[frame.name == "query"]["arg:table"])
    assert frame[frame.name == "parse"]["arg:table"].isna().tolist() == [True]
    (row,) = selftime.analyze(trace(("a: b", 0, 1)), by="name,file").functions
    assert row.by == {"name": "a: b", "file": "<bytes>"}


def test_a_notebook_shows_a_table_and_a_flame_graph_with_names_as_text():
    name = "<script>$a & b$</script>"
    page = ElementTree.fromstring(selftime.analyze(trace((name, 0, 1500)))._repr_html_())
    cells = ["".join(cell.itertext()) for cell in page.iter("td")]
    assert cells == ["1.50 ms", "100.0%", "1.50 ms", "1", name]
    assert name in page.find(".//{*}svg/{*}g/{*}title").text
    assert page.find(".//{*}script") is None
    assert "No flame graph" in selftime.analyze(SMALL, call_tree=False)._repr_html_()
    assert "work" in repr(selftime.analyze(SMALL))


def test_outliers_are_those_of_the_command_and_survive_pickling():
    path = DATA / "span-writers/tail.json"
    found = pickle.loads(pickle.dumps(selftime.analyze(path, outliers="get /list"))).outliers()
    expected = json.loads(command("outliers", "get /list", path, "--format", "json"))
    assert found.changes[0].name == "web: acquire"
    assert found.duration == (expected["duration_typical"], expected["duration_slowest"])
    assert [it.self_time_change for it in found.changes] == [
        it["self_change"] for it in expected["functions"]
    ]


def test_a_function_has_its_place():
    profile = selftime.analyze(SAMPLES / "jobs.cpuprofile")
    compared = selftime.diff(profile, profile).change("run (mail.js:18)").after
    for run in (pickle.loads(pickle.dumps(profile)).function("run (mail.js:18)"), compared):
        place = run.file, run.line, run.column, run.object
        assert (run.bare_name, place) == ("run", ("file:///app/mail.js", 18, 13, None))
    work = selftime.analyze(SMALL).function("work")
    assert (work.bare_name, work.file) == ("work", None)
