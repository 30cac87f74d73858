"""A server under a steady load of everything, over a bounded set of rows, stays as it was."""

import contextlib
import socket
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from server_support import eventually, queries, request
from soak_clients import Definitions, Deploys, Expiry, Ledger, Visitors, WideRows
from soak_gauges import cpu_seconds, grew, usage
from tablespace_support import generate_shop

LONG_SECONDS = 30 * 60
PERIODS = 15
SAMPLES_A_PERIOD = 60
# What depends on timing: the store's next log and manifest, and the idle threads of the server and
# of gRPC. A leak of one for each step or connection passes both.
SPARE = {"files": 4, "threads": 20}


@pytest.fixture
def only_in_the_long_run(long_run):
    if not long_run:
        pytest.skip("takes 30 minutes; set COLONNADE_LONG=1")


@pytest.fixture
def server(serve, tmp_path):
    (tmp_path / "shops").mkdir()
    # With little memory, the caches fill early and the store flushes and compacts many times.
    return serve("--memory=256MiB", "--tablespace-versions=2", "--allow-folder", tmp_path / "shops")


@pytest.fixture
def clients(colonnade, server, tmp_path, seed):
    editions = [generate_shop(colonnade, tmp_path / "shops" / str(n), n) for n in range(2)]
    made = [kind(server, seed) for kind in (WideRows, Ledger, Expiry, Definitions, Visitors)]
    return [*made, Deploys(server, seed, editions)]


def run_unpaced(clients, steps):
    def run(client):
        for _ in range(steps):
            client.advance()
        client.leave()

    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(run, clients))


def idle_usage(server):
    eventually(lambda: "colonnade_connections 1\n" in request(server, "/metrics")[1])
    return usage(server)


def leaks(server, before):
    """The kinds of thing of which the server holds more than it did."""
    now = usage(server)
    return [kind for kind, spare in SPARE.items() if now[kind] > before[kind] + spare]


def test_answers_are_right_and_nothing_leaks(server, clients):
    run_unpaced(clients, 5)
    before = idle_usage(server)
    run_unpaced(clients, 30)
    idle_usage(server)
    eventually(lambda: not leaks(server, before) and not queries(server))


def test_planted_leaks_and_growth_are_found(server):
    before = idle_usage(server)
    with contextlib.ExitStack() as held:
        for _ in range(30):
            held.enter_context(socket.create_connection((server.host, server.ports["http"])))
        eventually(lambda: leaks(server, before) == ["files", "threads"])
    sawtooth = [100 + i % 10 * 20 for i in range(90)]
    assert not grew([0] * 30 + sawtooth[30:])
    assert grew([value + i for i, value in enumerate(sawtooth)])


def run_paced(client, stop, seconds_taken):
    due = time.monotonic()
    try:
        while not stop.wait(max(0, due - time.monotonic())):
            start = time.monotonic()
            client.advance()
            seconds_taken.append(time.monotonic() - start)
            due = max(due + 1 / client.steps_a_second, start - 5)
    finally:
        stop.set()
        client.leave()


def measure_period(server, seconds_taken, stop):
    """Returns the mean of each gauge, the CPU time of a step, and each client's median time."""
    starts = {name: len(times) for name, times in seconds_taken.items()}
    cpu = cpu_seconds(server.process.pid)
    samples = []
    while len(samples) < SAMPLES_A_PERIOD:
        if stop.wait(LONG_SECONDS / PERIODS / SAMPLES_A_PERIOD):
            return None
        samples.append(usage(server))
    times = {name: seconds_taken[name][start:] for name, start in starts.items()}
    steps = sum(map(len, times.values()))
    return {
        **{gauge: statistics.fmean(sample[gauge] for sample in samples) for gauge in samples[0]},
        "CPU ms a step": (cpu_seconds(server.process.pid) - cpu) * 1000 / steps,
        "steps": steps,
        **{f"{name} ms": statistics.median(taken) * 1000 for name, taken in times.items()},
    }


@pytest.mark.usefixtures("only_in_the_long_run")
def test_half_an_hour_leaves_memory_disk_and_work_flat(server, clients, capsys):
    stop = threading.Event()
    seconds_taken = {type(client).__name__: [] for client in clients}
    periods = []
    with ThreadPoolExecutor(len(clients)) as pool, capsys.disabled():
        runs = [pool.submit(run_paced, c, stop, seconds_taken[type(c).__name__]) for c in clients]
        try:
            while len(periods) < PERIODS and (row := measure_period(server, seconds_taken, stop)):
                if not periods:
                    print("\n" + "  ".join(row))
                print(
                    "  ".join(f"{value:{len(name)}.1f}" for name, value in row.items()), flush=True
                )
                periods.append(row)
        finally:
            stop.set()
        for run in runs:
            run.result()
    # Waiting depends on what else the machine does, so latency is shown, and its cause is tested.
    allowed = dict.fromkeys(usage(server), 0.1) | {"CPU ms a step": 0.25}
    assert [name for name, by in allowed.items() if grew([p[name] for p in periods], by)] == []
