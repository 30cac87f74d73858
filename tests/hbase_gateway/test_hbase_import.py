"""`colonnade import hbase://...`, with one Colonnade server as the HBase."""

import contextlib
import signal
import socket
import subprocess
import threading

import pytest
from gateway_support import HOST, connect, new_table, port_of, thrift_client, wire

DUMP = "scan '{}', {{VERSIONS => 1000}}"


@pytest.fixture
def target(colonnade, tmp_path):
    return type(colonnade)(tmp_path / "target")


def cells_in(database, table):
    return [line for line in database.hbase(DUMP.format(table)).splitlines() if "column=" in line]


class StallingRelay:
    """Passes connections on to a port, but only the first `budget` bytes of the first's replies."""

    def __init__(self, port, budget):
        self.stalled = threading.Event()
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self.passed = []
        threading.Thread(target=self._accept, args=(port, budget), daemon=True).start()

    def _accept(self, port, budget):
        for limit in (budget, float("inf")):
            client, _ = self._listener.accept()
            server = socket.create_connection((HOST, port))
            for ends in ((client, server, float("inf"), []), (server, client, limit, self.passed)):
                threading.Thread(target=self._pass, args=ends, daemon=True).start()
        self._listener.close()

    def _pass(self, source, sink, limit, sizes):
        with contextlib.suppress(ConnectionError):
            while limit > 0 and (data := source.recv(1 << 16)):
                sink.sendall(data)
                sizes.append(len(data))
                limit -= len(data)
        if limit <= 0:
            self.stalled.set()


def test_schema_timestamps_and_versions_are_copied(colonnade, server, target):
    thrift_client(server, 2).createNamespace(wire(2).Namespace("space"))
    families = {"f": {"max_versions": 200}, "g": {"max_versions": 1, "time_to_live": 86400}}
    table = new_table(connect(server), "space:t", **families)
    for time in range(1, 151):
        table.put(b"deep", {b"f:q": b"%d" % time, b"f:r": b""}, timestamp=time, wal=False)
    table.put(b"wide\xff", {b"f:%03d" % number: b"\x00" for number in range(300)})
    table.put(b"z", {b"g:": b"v"})
    url = f"hbase://{HOST}:{port_of(server, 1)}/space:t"

    assert "3 rows and 601 cells" in target.run("import", url).stderr
    target.run("import", url + "?framed&compact", "--table", "again")
    assert (
        cells_in(target, "space:t") == cells_in(target, "again") == cells_in(colonnade, "space:t")
    )
    described = target.hbase("describe 'space:t'")
    assert "VERSIONS => '200'" in described and "86400 SECONDS" in described
    assert "importing" not in target.hbase("list")
    assert "exists" in target.fails("import", url)
    assert "TableNotFoundException" in target.fails("import", url + "x")


def test_a_server_can_be_the_target(colonnade, server):
    new_table(connect(server)).put(b"k", {b"f:q": b"v"})
    colonnade.run("import", f"hbase://{HOST}:{port_of(server, 1)}/t", "--table", "copy")
    assert connect(server).table("copy").row(b"k") == {b"f:q": b"v"}


def test_a_killed_import_resumes(server, target):
    rows, size = 3000, 10_000
    with new_table(connect(server), f={"max_versions": 1}).batch() as batch:
        for number in range(rows):
            batch.put(b"%04d" % number, {b"f:q": b"x" * size})
    relay = StallingRelay(port_of(server, 1), budget=rows * size * 2 // 3)
    url = f"hbase://{HOST}:{relay.port}/t"
    with subprocess.Popen(target.command("import", url), env=target.env) as first:
        stalled = relay.stalled.wait(60)
        first.send_signal(signal.SIGKILL)
    assert stalled
    assert "t.importing" in target.hbase("list")
    assert "half copied" in target.fails("import", f"hbase://{HOST}:{port_of(server, 1)}/t")

    relay.passed.clear()
    assert "3,000 rows and 3,000 cells" in target.run("import", url).stderr
    assert sum(relay.passed) < rows * size * 0.9
    assert f"{rows} row(s)" in target.hbase("count 't'")
