import json
import subprocess
import sys
import threading
import warnings
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import selftime

PROJECT = Path(__file__).parents[2]
SAMPLES = PROJECT / "samples"
DATA = PROJECT / "tests/data"
CLASSIC = ["0:start:0", "1:start:2", "1:end:5", "0:end:6"]
EVERYTHING = {"percentiles": True, "pauses": True, "tracks": True, "slowest_calls": "e"}
EVERYTHING["outliers"] = "main"


def command(*arguments):
    """What the command prints that was installed with the module."""
    line = [Path(sys.executable).with_name("selftime"), *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def trace(*calls, thread=1):
    """Chrome's JSON for calls given as name, start and duration, in microseconds."""
    keys = ("name", "ts", "dur")
    events = [dict(zip(keys, it, strict=True), ph="X", pid=1, tid=thread) for it in calls]
    return json.dumps({"traceEvents": events}).encode()


def outcome(function, *arguments, **options):
    """The result or the exception's class and text, and then the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", selftime.TraceWarning)
        try:
            result = function(*arguments, **options)
        except (selftime.Error, OSError) as error:
            result = type(error), str(error), getattr(error, "place", None)
    return result, [str(it.message) for it in caught if it.category is selftime.TraceWarning]


def all_shown(profile):
    """Whatever can be asked of a profile, or the refusal."""
    if not isinstance(profile, selftime.Profile):
        return profile
    members = [name for name in dir(selftime.Profile) if not name.startswith("_")]
    shown = {name: getattr(profile, name) for name in members}
    shown = {name: value for name, value in shown.items() if not callable(value)}
    for name in (
        "tree",
        "tracks",
        "slowest_calls",
        "outliers",
        "to_list",
        "__repr__",
        "_repr_html_",
    ):
        shown[name] = outcome(getattr(profile, name))
    shown["values"] = [it.by for it in profile.functions]
    shown["misses"] = selftime._analysis.misses(profile)
    shown["saved"] = outcome(profile._native.save)
    shown["edges"] = [outcome(profile.callers, it.name) for it in profile.functions[:3]]
    return shown


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, out):
        self.server.requests[self.path] += 1
        mishap = self.server.mishaps.get((self.path, self.server.requests[self.path]))
        if mishap:
            # Half of the file, and then the connection ends.
            content = source.read()
            out.write(content[: len(content) // 2])
            mishap()
        else:
            super().copyfile(source, out)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=directory))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = Counter()
        # By path and by the number of the request for it.
        self.mishaps = {}

    def handle_error(self, *_):
        """A client may hang up once it has seen the first bytes."""


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
