"""Load on shards of three members, while a node, a primary and a range are taken from under it."""

import itertools
import signal
import time

import colonnade as api
import pytest
from cluster_support import MAPPED, connect, mongodb, repeating, rows
from local_cluster import SHARDS, Engines
from program_support import Colonnade
from server_support import eventually


@pytest.fixture
def engines(tmp_path, monkeypatch, long_run):
    if not long_run:
        pytest.skip("runs nine servers for a minute; set COLONNADE_LONG=1")
    with Engines(tmp_path, members=3, cache_gigabytes=0.25) as started:
        for name, value in started.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("COLONNADE_NODE_CACHE", str(tmp_path / "nodes"))
        yield started


@pytest.fixture
def colonnade(engines, tmp_path):
    return Colonnade(tmp_path / "db", engines.url("failover"))


class Writer:
    """Puts numbered rows and counts them, and checks each answer against what it was told."""

    def __init__(self, name, nodes):
        self.name = name
        self.nodes = itertools.cycle(nodes)
        self.connection = None
        self.numbers = itertools.count(1)
        self.acknowledged, self.in_doubt = set(), set()
        self.least_count = self.most_count = self.errors = 0

    def __call__(self):
        try:
            self.connection = self.connection or connect(next(self.nodes))
            self.step(self.connection.table("wide"), next(self.numbers))
        except api.OperationalError:
            self.errors += 1
            self.connection = None

    def step(self, table, number):
        key = f"{self.name}{number:06}"
        self.in_doubt.add(number)
        table.put(key, {"f:v": str(number)})
        self.acknowledged.add(number)
        assert table.row(key) == {b"f:v": b"%d" % number}
        self.most_count += 1
        count = table.counter_inc(self.name, "f:count")
        assert self.least_count < count <= self.most_count
        self.least_count = count
        if number % 10 == 0:
            self.verify(self.connection)

    def verify(self, connection):
        stored = rows(connection, f"SELECT v FROM wide WHERE k LIKE '{self.name}_%'")
        assert self.acknowledged <= {number for (number,) in stored} <= self.in_doubt


def test_no_acknowledged_write_is_lost(engines, colonnade, serve):
    router = engines.add_router()
    nodes = [serve(), serve()]
    colonnade.cluster = engines.url("failover", router)
    nodes.append(serve())
    connect(nodes[0]).execute(MAPPED.format("wide"))
    writers = [Writer(name, nodes[i % 3 :] + nodes[: i % 3]) for i, name in enumerate("abcxyz")]

    def progress():
        counts = [len(writer.acknowledged) + 30 for writer in writers]
        eventually(
            lambda: all(len(w.acknowledged) > n for w, n in zip(writers, counts, strict=True))
        )

    def timed(what, action):
        start = time.monotonic()
        action()
        progress()
        print(f"{what}: every writer had 30 more rows after {time.monotonic() - start:.1f} s")

    with repeating(*writers), mongodb(colonnade) as database:
        progress()
        admin, name = database.client.admin, database.entries.full_name
        middle = {"_id": database.entries.find_one({"l": {"$exists": True}})["_id"][:9] + "m"}
        admin.command("split", name, middle=middle)
        home = database.client.config.databases.find_one(database.name)["primary"]
        [other] = set(SHARDS) - {home}

        def move(shard):
            admin.command("moveRange", name, min=middle, toShard=shard)

        timed("range moved", lambda: move(other))
        timed("node killed", lambda: nodes[0].restart(signal.SIGKILL))
        for shard in (other, home):
            primary = engines.primary(shard)
            timed(f"{shard}'s primary killed", primary.stop)
            primary.start()
    for writer, node in itertools.product(writers, nodes):
        writer.verify(connect(node))
        count = connect(node).table("wide").counter_get(writer.name, "f:count")
        assert writer.least_count <= count <= writer.most_count
    print(
        f"{sum(len(w.acknowledged) for w in writers)} rows; errors: {[w.errors for w in writers]}"
    )
