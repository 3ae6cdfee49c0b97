import gzip
import io
import json
import pickle
import re
import signal
import subprocess
import sys
import threading
from datetime import timedelta
from importlib.metadata import version

import pytest
from conftest import CLASSIC, DATA, SAMPLES, command, outcome, trace

import selftime

QUEENS = SAMPLES / "queens.json.gz"


def test_the_classic_problem():
    assert selftime.exclusive_time(2, CLASSIC) == [3, 4]
    assert selftime.exclusive_time(n=3, logs=iter(CLASSIC)) == [3, 4, 0]
    assert selftime.exclusive_time(1, []) == [0]
    long = [f"0:{kind}:{tick}" for tick in range(60_000) for kind in ("start", "end")]
    assert selftime.exclusive_time(1, long) == [60_000]


def test_a_bad_classic_log_is_refused():
    with pytest.raises(selftime.TraceError, match="index 1") as caught:
        selftime.exclusive_time(1, ["0:start:5", "0:end:2"])
    assert caught.value.place == ("entry", 1)
    with pytest.raises(ValueError, match="below 0"):
        selftime.exclusive_time(-1, [])
    for logs in ("0:start:0", [7], None):
        with pytest.raises(TypeError):
            selftime.exclusive_time(1, logs)


def test_the_command_and_the_module_are_of_one_release():
    assert command("--version").split() == ["selftime", selftime.__version__]
    assert version("selftime") == selftime.__version__


def test_every_kind_of_source_gives_the_same():
    expected, packed = selftime.analyze(QUEENS), QUEENS.read_bytes()
    assert len(expected.functions) == 49
    with QUEENS.open("rb") as file, gzip.open(QUEENS) as unpacked:
        sources = [str(QUEENS), [QUEENS], iter([QUEENS]), packed, bytearray(packed), file, unpacked]
        for source in [*sources, memoryview(packed), io.BytesIO(packed)]:
            assert selftime.analyze(source) == expected
        assert not file.closed
    assert selftime.analyze([QUEENS, packed]).covered == 2 * expected.covered


def test_what_is_no_source_is_a_type_error():
    for source in (7, None, [[QUEENS]], io.StringIO("0:start:0")):
        with pytest.raises(TypeError):
            selftime.analyze(source)
    with pytest.raises(selftime.UsageError, match="no input"):
        selftime.analyze([])


def test_every_reading_flag_and_filter_is_a_keyword():
    shared = command("--help").partition("\nFilters:\n")[2]
    flags = re.findall(r"^ {2}(?:-\w, | {4})--([\w-]+)", shared, re.MULTILINE)
    assert {"strict", "by", "jobs"} <= set(flags)
    keywords = {
        name.removesuffix("_").replace("_", "-") for name in selftime.Options.__annotations__
    }
    gathering = {"call-tree", "percentiles", "pauses", "tracks", "slowest-calls", "outliers"}
    assert keywords - gathering == set(flags)


LOGS = DATA / "logs"
PATTERN = "{time} [{thread}] {event} {function}"
HOOKS = "{event} {function} {thread} {time}"
KINETO = SAMPLES / "gpu.json"
TRACE_ID = "a1"
TEXT_LOG = b"01/02/2026 23:00:00 [a] up f\n02/02/2026 01:00:00 [a] down f\n"
AS_FLAGS = [
    (QUEENS, {"strict": True, "jobs": 1, "memory": "1MB"}, "--strict"),
    (QUEENS, {"since": "1ms", "until": timedelta(milliseconds=2)}, "--since 1ms --until 2ms"),
    (QUEENS, {"focus": "solve", "hide": ["len", "safe"]}, "--focus solve --hide len --hide safe"),
    (QUEENS, {"rename": {" .*": ""}, "by": "name,thread"}, ["--rename= .*=>", "--by=name,thread"]),
    (QUEENS, {"rename": "^(.).*=>$1", "by": ["category"]}, "--rename ^(.).*=>$1 --by category"),
    (trace(("f", 0, 5), thread=7), {"thread": 7, "process": ["1"]}, "--thread 7 --process 1"),
    (SAMPLES / "classic.log", {"end": "exclusive", "from_": "log"}, "--end exclusive"),
    (SAMPLES / "classic.log", {"time_unit": "ms"}, "--time-unit ms"),
    (SAMPLES / "firmware.csv", {"clock": "168MHz", "wrap_bits": 32}, "--clock 168M --wrap-bits 32"),
    (SAMPLES / "classic.log", {"clock": 1e6}, "--clock 1MHz"),
    (SAMPLES / "sched.txt", {"cpu_time": True}, "--cpu-time"),
    (LOGS / "one-core.csv", {"single_core": True}, "--single-core"),
    (KINETO, {"gpu": True, "category": "kernel"}, "--gpu --category kernel"),
    (QUEENS, {"only": ["^safe", "len"]}, "--only ^safe --only len"),
    (SAMPLES / "spans.json", {"trace_id": TRACE_ID}, ["--trace-id", TRACE_ID]),
    (SAMPLES / "spans.json", {"weight": "critical"}, "--weight critical"),
    (DATA / "recorded/node-files.json.gz", {"async_": True}, "--async"),
    (DATA / "sampled/chromium-maze.trace.gz", {"samples": True}, "--samples"),
    (DATA / "sampled/go-routes.pb.gz", {"sample_type": "samples"}, "--sample-type samples"),
    (
        LOGS / "hooks.log",
        {"pattern": HOOKS, "symbols": LOGS / "hooks.nm", "load_address": "0x40"},
        ["--pattern", HOOKS, "--symbols", LOGS / "hooks.nm", "--load-address=0x40"],
    ),
    (
        b"a,b,c\nf,1,5\n",
        {"map": {"function": "a", "start": "b", "end": "c"}},
        "--map function=a,start=b,end=c",
    ),
    (
        TEXT_LOG,
        {"pattern": PATTERN, "events": [("up", "down")], "date_order": "dmy", "row_order": "time"},
        ["--pattern", PATTERN, "--events=up/down", "--date-order=dmy", "--row-order=time"],
    ),
]


@pytest.mark.filterwarnings("ignore::selftime.TraceWarning")
@pytest.mark.parametrize(("source", "options", "flags"), AS_FLAGS, ids=lambda it: str(it)[:30])
def test_a_keyword_does_what_its_flag_does(source, options, flags, tmp_path):
    if isinstance(source, bytes):
        (tmp_path / "input").write_bytes(source)
        source = tmp_path / "input"
    flags = flags.split() if isinstance(flags, str) else flags
    expected = json.loads(command(source, "--format=json", *flags))
    profile = selftime.analyze(source, **options)
    assert (profile.unit, profile.covered) == (expected["unit"], expected["covered"])
    assert [(it.name, it.self_time, it.total_time, it.calls) for it in profile.functions] == [
        (it["name"], it["self"], it["total"], it["calls"]) for it in expected["functions"]
    ]


def test_no_keyword_goes_untried():
    tried = {keyword for _, options, _ in AS_FLAGS for keyword in options}
    gathering = {"call_tree", "percentiles", "pauses", "tracks", "slowest_calls", "outliers"}
    assert tried | gathering == set(selftime.Options.__annotations__)


@pytest.mark.parametrize(
    "options",
    [
        {"since": "soon"},
        {"by": "colour"},
        {"focus": "("},
        {"end": "open"},
        {"memory": "much"},
        {"jobs": -1},
        {"rename": "a"},
        {"from_": "xml"},
        {"wrap_bits": 99},
        {"wrap_bits": 2**40},
        {"clock": 0},
    ],
    ids=str,
)
def test_a_bad_value_names_its_keyword(options):
    with pytest.raises(selftime.UsageError, match=f"`{next(iter(options))}`"):
        selftime.analyze(QUEENS, **options)


def test_a_wrong_type_or_keyword_is_a_type_error():
    for keyword, value in {"strict": "yes", "focus": 3, "jobs": [2], "pattern": 1}.items():
        with pytest.raises(TypeError, match=f"`{keyword}`"):
            selftime.analyze(QUEENS, **{keyword: value})
    with pytest.raises(TypeError, match="did you mean 'focus'"):
        selftime.analyze(QUEENS, fokus="f")
    assert selftime.analyze(QUEENS, focus=None) == selftime.analyze(QUEENS)


def test_a_missing_file_is_pythons_own_error(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        selftime.analyze([QUEENS, tmp_path / "none.json"])
    assert caught.value.filename == str(tmp_path / "none.json")
    with pytest.raises(FileNotFoundError):
        selftime.analyze(QUEENS, symbols=tmp_path / "none")


def test_a_bad_trace_says_where_and_speaks_of_keywords(tmp_path):
    (tmp_path / "bad.log").write_text("0:start:0\n0:end:6\n1:start:6\n1:end:9\n")
    with pytest.raises(selftime.TraceError, match='`end="exclusive"`') as caught:
        selftime.analyze(tmp_path / "bad.log")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.file, error.place) == (str(tmp_path / "bad.log"), ("line", 3))
        assert "--" not in str(error)


def test_a_failing_file_is_named_with_its_cause():
    class Failing:
        name = "far away"

        def read(self, size):
            raise EOFError("gone")

    with pytest.raises(OSError, match="far away.*gone") as caught:
        selftime.analyze(Failing())
    assert isinstance(caught.value.__cause__, EOFError)


def test_problems_are_warnings_at_the_callers_line():
    log = b"0:start:0\n1:start:2\n1:end:5\n"
    with pytest.warns(selftime.TraceWarning, match="unclosed-call") as caught:
        (problem,) = selftime.analyze(log).problems
    assert [it.filename for it in caught] == [__file__]
    assert (problem.kind, problem.count, problem.place) == ("unclosed-call", 1, ("line", 1))
    with pytest.raises(selftime.TraceError, match="unclosed-call"):
        selftime.analyze(log, strict=True)
    (warning,) = outcome(selftime.analyze, QUEENS, focus="nowhere")[1]
    assert warning.startswith("`focus` nowhere matches nothing")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_other_threads_run_during_a_read(tmp_path):
    subprocess.run(["mkfifo", tmp_path / "pipe"], check=True)
    # Opening the pipe waits for the reader, so the writer needs the GIL while that reads.
    writer = threading.Thread(target=(tmp_path / "pipe").write_text, args=("\n".join(CLASSIC),))
    writer.start()
    assert selftime.analyze(tmp_path / "pipe").to_list() == [3, 4]
    writer.join()


ENDLESS = """
import itertools, selftime, threading
class Endless:
    ticks = itertools.count()
    def read(self, size):
        tick = next(self.ticks)
        if tick == 100:
            print("reading", flush=True)
            {then}
        return b"0:start:%d\\n0:end:%d\\n" % (tick, tick) if size > 30 else b"\\n"
try:
    selftime.analyze(Endless())
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
@pytest.mark.parametrize("then", ["pass", "threading.Event().wait()"], ids=["endless", "stuck"])
def test_ctrl_c_stops_a_read(then):
    # A shell starts its background jobs with this signal ignored.
    script = "import signal; signal.signal(2, signal.default_int_handler)" + ENDLESS.format(
        then=then
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"reading\n"
            child.send_signal(signal.SIGINT)
            assert (child.communicate(timeout=60)[0], child.returncode) == (b"stopped\n", 0)
        finally:
            child.kill()
