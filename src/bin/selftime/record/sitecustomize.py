"""Python imports this as it starts. Unlike `python -m cProfile`, that keeps the program's exit status,
records all its threads, and works for `-c`, for scripts such as `pytest` and for the Pythons that the
program starts or forks."""

from __future__ import annotations

import atexit
import cProfile
import marshal
import os
import signal
import sys
import threading
from collections import defaultdict

# Importing these would hide from the profile what the program's own imports of them cost.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_HERE = os.path.dirname(__file__)

# A profiler has one stack, so each thread needs its own. A thread that gets the id of one that has
# ended goes on with that one's profiler.
_profilers: defaultdict[int, cProfile.Profile] = defaultdict(cProfile.Profile)
_first = _profilers[threading.get_ident()]


def _enable_in_new_threads() -> None:
    """Up to Python 3.11, a profiler sees only the thread that has enabled it."""
    run = vars(threading.Thread)["_bootstrap_inner"]

    def _bootstrap_inner(thread: threading.Thread) -> None:
        _profilers[threading.get_ident()].runcall(run, thread)

    setattr(threading.Thread, run.__name__, _bootstrap_inner)


def _part_events_by_thread() -> None:
    """From 3.12 on, one profiler gets the events of all threads, and would mix up their stacks."""
    monitoring = vars(sys)["monitoring"]
    events = [it for it in vars(monitoring.events).values() if it.bit_count() == 1]

    def to_own_profiler(method: str) -> Callable[..., object]:
        return lambda *event: getattr(_profilers[threading.get_ident()], method)(*event)

    # This slows each call down, so it waits for a second thread.
    def on_audit(name: str, _: object) -> None:
        while name.startswith("_thread.start_") and events:
            event = events.pop()
            callback = monitoring.register_callback(monitoring.PROFILER_ID, event, None)
            if callback:
                parting = to_own_profiler(callback.__name__)
                monitoring.register_callback(monitoring.PROFILER_ID, event, parting)

    sys.addaudithook(on_audit)


def _sum(one: Any, other: Any) -> Any:
    """Adds up the dictionaries, tuples and numbers of two profiles. `pstats` is slow to import."""
    if isinstance(one, dict):
        return {**one, **other, **{key: _sum(one[key], other[key]) for key in one.keys() & other}}
    return tuple(map(_sum, one, other)) if isinstance(one, tuple) else one + other


def _save() -> None:
    _first.disable()
    stats: dict[Any, Any] = {}
    for profiler in list(_profilers.values()):
        # Only an enabled profiler ends its open calls, such as those of a daemon thread.
        profiler.enable()
        profiler.create_stats()
        stats = _sum(stats, profiler.stats)
    with open(os.path.join(_HERE, "recording", f"{os.getpid()}.pstats"), "wb") as file:
        marshal.dump(stats, file)


def _save_and_die(number: int, _: object) -> None:
    try:
        _save()
    finally:
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)


def _after_fork() -> None:
    """The parent saves what has run so far. A child of `multiprocessing` never reaches `atexit`."""
    for profiler in _profilers.values():
        profiler.clear()
    exit_at_once = os._exit

    def _exit(status: int) -> None:
        try:
            _save()
        finally:
            exit_at_once(status)

    setattr(os, _exit.__name__, _exit)
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _save_and_die)


def _start() -> None:
    # The installation may have a module of this name too, which this one has hidden.
    sys.path.remove(_HERE)
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this
    if hasattr(sys, "monitoring"):
        _part_events_by_thread()
    else:
        _enable_in_new_threads()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_after_fork)
    # Handlers run last to first, so the program's own are recorded.
    atexit.register(_save)
    _first.enable()


_start()
