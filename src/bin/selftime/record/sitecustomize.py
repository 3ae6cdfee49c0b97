"""Python imports this as it starts. Unlike `python -m cProfile`, that keeps the program's exit status,
and it works for `-c`, for scripts such as `pytest` and for the Pythons that the program starts."""

import atexit
import cProfile
import marshal
import os
import sys


def _save(profiler: cProfile.Profile, directory: str) -> None:
    profiler.create_stats()
    with open(os.path.join(directory, f"{os.getpid()}.pstats"), "wb") as file:
        marshal.dump(profiler.stats, file)


def _start() -> None:
    here = os.path.dirname(__file__)
    # The installation may have a module of this name too, which this one has hidden.
    sys.path.remove(here)
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this
    profiler = cProfile.Profile()
    # Handlers run last to first, so the program's own are recorded.
    atexit.register(_save, profiler, os.path.join(here, "recording"))
    profiler.enable()


_start()
