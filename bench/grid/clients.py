"""What the clients of every interface share."""

import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from bench.harness.measure import Rows, Timed, seconds_of

Answer = TypeVar("Answer")

ECHO = """import socket, sys
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as peer:
    while data := peer.recv(64):
        peer.send(data)
"""


def timed(work: Callable[[], Answer], as_rows: Callable[[Answer], Rows]) -> Timed:
    """Times work in this process. Turning its answer into rows is not timed."""
    start = time.perf_counter()
    answer = work()
    return Timed(time.perf_counter() - start, as_rows(answer))


def timed_remotely(work: Callable[[], Answer], as_rows: Callable[[Answer], Rows]) -> Timed:
    """The same for calls to a server, where all of this process's CPU time is the client's."""
    start, start_cpu = time.perf_counter(), time.process_time()
    answer = work()
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
    return Timed(seconds, as_rows(answer), min(cpu, seconds))


@cache
def round_trip_seconds() -> float:
    """Of a byte to another process and back, on loopback."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", ECHO, str(listener.getsockname()[1])]),
        listener.accept()[0] as peer,
    ):
        return statistics.median(
            seconds_of(lambda: (peer.send(b"."), peer.recv(64))) for _ in range(2000)
        )
