"""Limits, rights and durability, which the gateways share."""

import signal
import socket
import struct

import pytest
from gateway_support import HOST, connect, new_table, port_of, thrift_client, wire

W = wire(1)
STRING, STRUCT, LIST = 11, 12, 15


def field(kind, number):
    return struct.pack(">bh", kind, number)


def call(method):
    return struct.pack(">HHi", 0x8001, 1, len(method)) + method + struct.pack(">i", 7)


def answer_to(server, request):
    """Everything that the server sends before it closes the connection."""
    with socket.create_connection((HOST, port_of(server, 1)), timeout=30) as connection:
        connection.sendall(request)
        return b"".join(iter(lambda: connection.recv(4096), b""))


def test_bad_requests_are_refused_without_waiting_for_the_rest(server):
    huge = struct.pack(">i", 2**31 - 1)
    for request, words in [
        (call(b"getRow") + field(STRING, 1) + huge, b"at most 268435456 bytes"),
        (b"\x20\0\0\0" + call(b"getRow"), b"at most 268435456 bytes"),
        (call(b"mutateRows") + field(LIST, 2) + bytes([STRUCT]) + huge, b"elements"),
        (call(b"getRow") + field(STRING, 1) + struct.pack(">i", -1), b"malformed"),
        (call(b"getRow") + field(STRUCT, 9) * 100, b"malformed"),
    ]:
        assert words in answer_to(server, request)
    assert answer_to(server, b"\x16\x03\x01\x02\x01") == b""
    assert connect(server).tables() == []


def test_the_oldest_binary_clients_send_no_version(server):
    method = b"getClusterId"
    request = struct.pack(">i", len(method)) + method + struct.pack(">bib", 1, 7, 0)
    for start in (b"", struct.pack(">i", len(request))):
        with socket.create_connection((HOST, port_of(server, 1)), timeout=30) as connection:
            connection.sendall(start + request)
            assert b"colonnade" in connection.recv(4096)


def test_replies_are_bounded(serve):
    server = serve("--max-message=100000")
    table, client = new_table(connect(server)), thrift_client(server, 1)
    for number in range(30):
        table.put(b"wide", {b"f:%02d" % number: b"x" * 10_000})
        table.put(b"a%02d" % number, {b"f:q": b"x" * 10_000})
    with pytest.raises(W.IoError, match="scan in batches"):
        client.getRow(b"t", b"wide", {})
    assert len(client.scannerGetList(client.scannerOpen(b"t", b"", [], {}), 30)) == 3
    assert sum(len(cells) for _, cells in table.scan(scan_batching=4)) == 60

    # A scanner that has lost cells must not go on as though it had not.
    scanner = client.scannerOpen(b"t", b"wide", [], {})
    for words in ("limit", "failed"):
        with pytest.raises(W.IoError, match=words):
            client.scannerGet(scanner)


def test_only_a_finished_scanner_gives_way_to_a_new_one(serve):
    server = serve("--max-scanners=2")
    new_table(connect(server)).put(b"k", {b"f:q": b"v"})
    client = thrift_client(server, 1)
    paused, finished = (client.scannerOpen(b"t", b"", [], {}) for _ in range(2))
    with pytest.raises(W.IoError, match="limit of 2 scanners"):
        client.scannerOpen(b"t", b"", [], {})
    client.scannerGetList(finished, 9)
    client.scannerOpen(b"t", b"", [], {})
    assert [row.key for row in client.scannerGet(paused)] == [b"k"]


def test_a_client_has_its_users_rights(colonnade, serve):
    colonnade.hbase("create_namespace 'other'; create 'other:t', 'f'; create 't', 'f'")
    users = {"ann": ("a long password", "read:default")}
    server = serve(f"--allow-address={HOST}=ann", users=users)
    client, second = thrift_client(server, 1), thrift_client(server, 2)
    assert client.getTableNames() == [b"t"]
    assert second.listNamespaces() == ["default"]
    assert client.getRow(b"t", b"k", {}) == []
    for denied in [
        lambda: client.mutateRow(b"t", b"k", [W.Mutation(False, b"f:q", b"v")], {}),
        lambda: client.atomicIncrement(b"t", b"k", b"f:q", 1),
        lambda: client.disableTable(b"t"),
        lambda: client.createTable(b"u", [W.Family(b"f")]),
        lambda: client.scannerOpen(b"other:t", b"", [], {}),
        lambda: client.getColumnDescriptors(b"other:missing"),
        lambda: second.deleteSingle(b"t", wire(2).Delete(b"k")),
        lambda: second.deleteNamespace("other"),
    ]:
        with pytest.raises((W.IoError, wire(2).IoError), match="AccessDeniedException"):
            denied()


@pytest.mark.parametrize("durability", ["synced", "relaxed"])
def test_acknowledged_writes_survive_a_kill(serve, durability):
    server = serve(f"--hbase-durability={durability}")
    table = new_table(connect(server))
    table.put(b"logged", {b"f:q": b"v"})
    table.put(b"unlogged", {b"f:q": b"v"}, wal=False)
    server.restart(signal.SIGKILL)
    assert len(list(connect(server).table("t").scan())) == 2
