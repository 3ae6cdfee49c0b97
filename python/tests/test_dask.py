import gzip
import json
import os
import random
import shutil
import signal
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import fsspec
import pytest
from conftest import DATA, EVERYTHING, SAMPLES, all_shown, outcome, trace
from distributed import Client, LocalCluster, get_task_stream
from moto.server import ThreadedMotoServer

import selftime
import selftime.dask


@pytest.fixture(scope="module")
def client():
    private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=3,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=private,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def write_fleet(directory, count=20):
    """Seeded traces, of which some have damage that reading repairs."""
    chance = random.Random(1)
    for rank in range(count):
        names = chance.choices(["step", "load", "reduce", f"only in {rank}"], k=8)
        calls = [(it, at * 100, chance.randint(1, 105)) for at, it in enumerate(names)]
        content = trace(("main", 0, 1000), *calls, thread=rank % 3)
        content = content[:-20] if rank % 7 == 5 else content
        path = directory / f"host{rank % 2}/rank{rank // 2}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content) if rank % 3 == 0 else content)
    return sorted(directory.glob("*/*.json"))


def add_oddities(directory):
    (directory / "notes.txt").write_text("no trace")
    (directory / "crashed.json").write_bytes(bytes(100))
    (directory / "corrupt.json.gz").write_bytes(b"\x1f\x8b\x08" + b"\xff" * 99)
    (directory / "idle.json").write_bytes(trace())
    for name in ("jax.trace.json.gz", "perfetto_trace.json.gz"):
        (directory / name).write_bytes(gzip.compress(trace(("jit", 0, 9))))


def agreed(client, source, local=None, **options):
    """The outcome, which is that of one machine whether a task has one file or many."""
    expected, warned = outcome(selftime.analyze, local or source, **options)
    for size in (1, 2000):
        found = outcome(selftime.dask.analyze, source, client, batch_bytes=size, **options)
        assert (all_shown(found[0]), found[1]) == (all_shown(expected), warned)
    return expected


@pytest.mark.parametrize(
    "options",
    [
        EVERYTHING,
        {"by": "file,name", "call_tree": False},
        {"only": ["rank3", "nowhere"], "by": "name,file,arg:none", **EVERYTHING},
        {"focus": "only in 7$", "hide": "nowhere", "thread": [1, 9]},
        {"since": "150us", "rename": {r"\d": ""}},
        {"symbols": DATA / "logs/hooks.nm"},
    ],
    ids=lambda it: next(iter(it)),
)
def test_a_directory_with_all_that_can_lie_in_it(client, tmp_path, options):
    files = write_fleet(tmp_path)
    add_oddities(tmp_path)
    (tmp_path / "link.json").symlink_to(files[0])
    profile = agreed(client, tmp_path, **options)
    assert {"truncated", "unreadable-file"} <= {it.kind for it in profile.problems}
    notes = {it.kind: it.message for it in profile.notes}
    assert {"files-skipped", "copies-left-out"} <= set(notes)
    assert "corrupt.json.gz" in notes["files-unreadable"]


def test_lists_and_globs(client, tmp_path):
    files = write_fleet(tmp_path)
    whole = agreed(client, f"{tmp_path}/**/*.json", files, by="file")
    assert len(whole.functions) == len(files)
    assert agreed(client, [*files, files[3], tmp_path / "host1"]).covered == whole.covered
    assert agreed(client, files[0], by="file,thread").functions
    with pytest.raises(FileNotFoundError, match="none"):
        selftime.dask.analyze(f"{tmp_path}/*.none", client)


def test_errors_are_those_of_one_machine(client, tmp_path):
    files = write_fleet(tmp_path, 12)
    assert agreed(client, tmp_path, strict=True)[0] is selftime.TraceError
    assert agreed(client, [*files, tmp_path / "none.json"])[0] is FileNotFoundError
    assert agreed(client, [])[0] is selftime.UsageError
    assert "units differ" in agreed(client, [*files, SAMPLES / "classic.log"], jobs=1)[1]
    selftime.analyze(files[0]).save(tmp_path / "sum.selftime")
    assert "twice" in agreed(client, tmp_path)[1]
    (tmp_path / "cpu.folded").write_text("main;work 3\nmain 1\n")
    assert "1 folded" in agreed(client, tmp_path)[1]
    for spoilt in (files[4], files[9]):
        spoilt.write_text("no trace")
    assert str(files[4]) in agreed(client, files)[1]


def test_the_spans_of_one_trace_may_lie_in_different_files(client, tmp_path):
    for number in range(1, 6):
        span = {"traceId": "ab" * 8, "id": f"{number:016}", "name": f"level {number}"}
        span |= {"timestamp": 100 + number, "duration": 20 - 2 * number}
        span |= {"parentId": f"{number - 1:016}"} if number > 1 else {}
        (tmp_path / f"{number}.json").write_text(json.dumps([span]))
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        profile = agreed(client, source)
        assert (profile.covered, profile.problems) == (18_000, ())


def test_rotated_files_are_one_log(client, tmp_path):
    lines = {"app.log.2": "0 ENTER f", "app.log.1": "3 ENTER g\n5 EXIT g", "app.log": "9 EXIT f"}
    for name, text in lines.items():
        (tmp_path / name).write_text(text + "\n")
    paths = sorted(tmp_path / name for name in lines)
    with ExitStack() as stack:
        opened = selftime.analyze([stack.enter_context(path.open("rb")) for path in paths])
    urls = [path.as_uri() for path in paths]
    shared = [selftime.dask.analyze(it, client, batch_bytes=1) for it in (paths, urls)]
    for profile in (opened, *shared):
        assert {it.name: it.self_time for it in profile.functions} == {"f": 7, "g": 2}


def test_other_kinds_of_input(client):
    assert agreed(client, sorted(DATA.glob("native/s*.data"))).functions
    assert agreed(client, sorted(DATA.glob("sampled/perf-*.txt*"))).measure == "samples"


def test_small_files_go_in_batches_that_merge_in_a_tree(client, tmp_path):
    write_fleet(tmp_path, 70)

    def tasks(**options):
        with get_task_stream(client) as stream:
            outcome(selftime.dask.analyze, tmp_path, client, **options)
        names = [task["key"].split("-")[0] for task in stream.data]
        return names.count("read"), names.count("merge_parts")

    assert tasks() == (2, 1)
    assert tasks(batch_bytes=1) == (70, 9 + 2 + 1)


def test_without_a_client_threads_do_it(tmp_path):
    write_fleet(tmp_path)
    assert agreed(None, tmp_path).functions


def test_a_relative_path_must_mean_the_same_to_the_workers(client, tmp_path, monkeypatch):
    assert agreed(client, os.path.relpath(SAMPLES / "before.json")).functions
    monkeypatch.chdir(tmp_path)
    with pytest.raises(selftime.UsageError, match="give absolute paths"):
        selftime.dask.analyze("samples/before.json", client)


def renamed(result, old, new):
    profile, warned = result
    said = repr((profile.functions, profile.problems, profile.notes, profile.tree(), warned))
    return said.replace(str(old), new)


def test_files_from_a_server(client, server, tmp_path):
    files = write_fleet(tmp_path / "run")
    add_oddities(tmp_path / "run")
    urls = [f"{server.url}/{it.relative_to(tmp_path)}" for it in files]
    for remote, local in [
        ([*urls, urls[0]], [*files, files[0]]),
        (f"{server.url}/run/*/*.json", files),
        (f"{server.url}/run/", tmp_path / "run"),
    ]:
        found = outcome(selftime.dask.analyze, remote, client, batch_bytes=2000, by="file")
        expected = outcome(selftime.analyze, local, by="file")
        assert renamed(found, server.url, "") == renamed(expected, tmp_path, "")
    with pytest.raises(FileNotFoundError, match="none.json"):
        selftime.dask.analyze([*urls, f"{server.url}/none.json"], client)


def test_other_file_systems(client, tmp_path):
    files = write_fleet(tmp_path / "run", 4)
    expected, _ = outcome(selftime.analyze, files)
    with zipfile.ZipFile(shutil.make_archive(tmp_path / "all", "zip", tmp_path, "run")) as archive:
        within = f"::file://{archive.filename}"
    for url in (
        f"file://{tmp_path}/run",
        f"file://{tmp_path}/run/*/*.json",
        f"zip://run/*/*.json{within}",
        f"zip://run{within}",
    ):
        assert outcome(selftime.dask.analyze, url, client)[0].functions == expected.functions


@pytest.fixture(scope="module")
def s3_options():
    """For a mock of S3. With the keys and the endpoint given, no client looks for any elsewhere."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    region = {"region_name": "eu-west-1"}
    yield {"key": "test", "secret": "test", "endpoint_url": endpoint, "client_kwargs": region}
    server.stop()


def bucket(options, name):
    """Writes as another machine would, unseen by the file systems that fsspec keeps."""
    s3 = fsspec.filesystem("s3", skip_instance_cache=True, **options)
    s3.mkdir(name)
    return lambda key, log: s3.pipe(f"{name}/{key}", log.encode())


def names_in(source, options):
    profile = selftime.dask.analyze(source, storage_options=options)
    return sorted(it.name for it in profile.functions)


@pytest.mark.parametrize(
    ("number", "name"), list(enumerate(["runs/*.log", "runs", "runs/", "**/*.log"]))
)
def test_a_second_analysis_sees_what_is_new_in_s3(s3_options, number, name):
    root = f"fleet{number}"
    write = bucket(s3_options, root)
    write("runs/1.log", "a:start:0 a:end:1\n")
    assert names_in(f"s3://{root}/{name}", s3_options) == ["a"]
    fsspec.filesystem("s3", **s3_options).ls(f"{root}/runs")
    write("runs/1.log", "a:start:0 a:end:1 longer:start:2 longer:end:3\n")
    write("runs/2.log", "b:start:0 b:end:1\n")
    assert names_in(f"s3://{root}/{name}", s3_options) == ["a", "b", "longer"]


def test_a_key_that_exists_is_no_glob(s3_options):
    write = bucket(s3_options, "odd")
    for key, function in [("trace[1].log", "a"), ("trace1.log", "b"), ("run[2]/x?.log", "c")]:
        write(key, f"{function}:start:0 {function}:end:1\n")
    for name, functions in [
        ("trace[1].log", ["a"]),
        ("trace[0-9].log", ["b"]),
        ("*.log", ["a", "b"]),
        ("run[2]", ["c"]),
        ("*", ["a", "b", "c"]),
        ("", ["a", "b", "c"]),
    ]:
        assert names_in(f"s3://odd/{name}", s3_options) == functions, name


def test_a_download_that_breaks_is_tried_again_and_then_named(client, server, tmp_path):
    files = write_fleet(tmp_path, 4)
    expected, _ = outcome(selftime.analyze, files)
    urls = [f"{server.url}/{it.relative_to(tmp_path)}" for it in files]
    server.mishaps = {("/host1/rank0.json", request): lambda: None for request in (1, 3, 4, 5)}
    assert outcome(selftime.dask.analyze, urls, client)[0].functions == expected.functions
    with pytest.raises(OSError, match="host1/rank0.json"):
        selftime.dask.analyze(urls, client)
    assert server.requests["/host1/rank0.json"] == 5


def test_a_worker_dies_in_the_middle_of_a_file(client, server, tmp_path):
    files = write_fleet(tmp_path)
    urls = [f"{server.url}/{it.relative_to(tmp_path)}" for it in files]
    reached, killed = threading.Event(), threading.Event()
    server.mishaps = {("/host1/rank4.json", 1): lambda: (reached.set(), killed.wait(60))}
    processes = client.run(os.getpid)

    def kill_the_readers():
        assert reached.wait(60)
        for worker in client.call_stack():
            os.kill(processes[worker], signal.SIGKILL)
        killed.set()

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_the_readers)
        # Without retries of failed tasks, only Dask's recovery from the death can give a result.
        found = outcome(selftime.dask.analyze, urls, client, batch_bytes=2000, retries=0)
        killing.result()
    assert renamed(found, server.url, "") == renamed(outcome(selftime.analyze, files), tmp_path, "")
    assert server.requests["/host1/rank4.json"] >= 2
    client.wait_for_workers(3, timeout=60)
    assert set(client.run(os.getpid).values()) != set(processes.values())
