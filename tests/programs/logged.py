"""logged.py LOGGER LINES FILE: serves requests side by side, logs its calls and prints their self times.

`logging` runs on a pool of threads and rotates its file. structlog runs under asyncio.
"""

import asyncio
import json
import logging
import logging.handlers
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

import structlog

LOGGER, LINES, FILE = sys.argv[1:]
REQUESTS = 12

# Each call's function and its self time, in nanoseconds.
ledger: list[tuple[str, int]] = []
caller: ContextVar[str] = ContextVar("caller", default="")


def log(event: str, function: str, milliseconds: float) -> None:
    if LOGGER != "logging":
        more = {"duration_ms": round(milliseconds, 3)} if event == "done" else {}
        structlog.get_logger().info(event, function=function, **more)
    elif event == "done":
        logging.getLogger(f"shop.{function[0]}").info("%s took %.2f ms", function, milliseconds)
    else:
        logging.getLogger(f"shop.{function[0]}").debug("%s %s", event.upper(), function)


@contextmanager
def call(function: str) -> Iterator[None]:
    outer, token = caller.get(), caller.set(function)
    start = time.perf_counter_ns()
    if LINES == "events":
        log("enter", function, 0)
    yield
    length = time.perf_counter_ns() - start
    log("exit" if LINES == "events" else "done", function, length / 1e6)
    caller.reset(token)
    ledger.extend([(function, length), (outer, -length)])


def handle(request: int) -> None:
    with call("handle"):
        with call("query"):
            time.sleep(0.03 + request / 500)
        time.sleep(0.04)
        with call("render page"):
            time.sleep(0.05)


async def handle_async(request: int) -> None:
    await asyncio.sleep(request / 100)
    structlog.contextvars.bind_contextvars(request_id=f"{request:08x}")
    with call("handle"):
        with call("query"):
            await asyncio.sleep(0.03 + request / 500)
        await asyncio.sleep(0.04)
        with call("render page"):
            await asyncio.sleep(0.05)


async def serve() -> None:
    await asyncio.gather(*map(handle_async, range(REQUESTS)))


def main() -> None:
    if LOGGER == "logging":
        layout = "%(asctime)s %(levelname)-8s [%(threadName)s] %(name)s: %(message)s"
        file = logging.handlers.RotatingFileHandler(FILE, maxBytes=1500, backupCount=99)
        logging.basicConfig(level=logging.DEBUG, format=layout, handlers=[file])
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(handle, range(REQUESTS)))
    else:
        with open(FILE, "w") as text:
            structlog.configure(
                [
                    structlog.contextvars.merge_contextvars,
                    structlog.processors.add_log_level,
                    structlog.processors.TimeStamper("iso"),
                    structlog.processors.JSONRenderer()
                    if LOGGER == "structlog"
                    else structlog.dev.ConsoleRenderer(),
                ],
                logger_factory=structlog.PrintLoggerFactory(text),
            )
            asyncio.run(serve())
    self_times: Counter[str] = Counter()
    for function, length in ledger:
        self_times[function] += length
    del self_times[""]
    print(json.dumps(self_times))


main()
