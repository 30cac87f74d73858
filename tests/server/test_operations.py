"""Starting, watching and stopping a server, and its limits."""

import json
import os
import select
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import happybase
import pytest
from pyhive.exc import OperationalError
from server_support import ENDLESS, eventually, numbers, pyhive, queries, request, rows
from TCLIService.ttypes import TExecuteStatementReq
from thrift.Thrift import TException

ONLY_HTTP = [f"--{name}-port=off" for name in ("hbase", "thrift2", "hive", "rest", "flight")]


def exchange(server, data, port="http"):
    """Sends bytes, and returns all that comes back before the server closes."""
    with socket.create_connection((server.host, server.ports[port]), timeout=60) as connection:
        connection.sendall(data)
        return connection.makefile("rb").read()


def start_endless(server):
    connection = pyhive(server)
    cursor = connection.cursor()
    cursor.execute(ENDLESS, async_=True)
    return connection, cursor


def test_health_metrics_and_logs(server):
    assert request(server, "/healthz") == (200, "ok\n")
    assert request(server, "/nothing")[0] == 404
    assert request(server, "/metrics", method="POST")[0] == 405
    connection = pyhive(server)
    with pytest.raises(OperationalError):
        rows(connection, "SELECT")
    lines = request(server, "/metrics")[1].splitlines()
    metrics = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    labels = '{protocol="hive",method="ExecuteStatement"}'
    assert metrics[f"colonnade_request_seconds_count{labels}"] == "2"
    assert metrics[f"colonnade_request_failures_total{labels}"] == "1"
    assert metrics["colonnade_hive_sessions"] == "1"
    server.stop()
    assert [json.loads(line)["event"] for line in server.log().splitlines()] == [
        "started",
        "stopping",
    ]


def test_a_config_file_is_overridden_by_flags(serve, colonnade, tmp_path):
    config = tmp_path / "colonnade.toml"
    config.write_text('max-connections = 7\nlog-level = "error"\nallow-host = ["a", "b"]\n')
    server = serve("--config", config, "--log-level=info", *ONLY_HTTP)
    assert list(server.ports) == ["http"]
    assert json.loads(server.log())["max_connections"] == "7"
    assert request(server, "/queries", Host="b")[0] == 200
    config.write_text("max-conections = 7\n")
    assert "max-conections" in colonnade.fails("serve", "--config", config)


def test_the_packaged_config_file_is_valid(serve):
    server = serve("--config", Path(__file__).parents[2] / "packaging" / "colonnade.toml")
    assert request(server, "/healthz")[0] == 200


def test_a_port_or_a_folder_in_use_is_named(serve, colonnade):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        message = colonnade.fails("serve", *ONLY_HTTP, f"--http-port={port}")
    assert f"127.0.0.1:{port} is already in use" in message
    assert "--http-port" in message
    server = serve()
    assert "in use" in colonnade.fails("serve", *ONLY_HTTP, "--http-port=0")
    assert (server.db / "server.sock").exists()


def test_the_folders_socket_is_private_whatever_its_path(serve, colonnade):
    colonnade.db = colonnade.db.with_name("long" * 40)
    server = serve()
    server.restart(signal.SIGKILL)
    assert stat.S_IMODE((server.db / "server.sock").stat().st_mode) == 0o600
    server.stop()
    assert not (server.db / "server.sock").exists()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_stopping_waits_for_no_client_and_loses_nothing(server, how):
    connection, _cursor = start_endless(server)
    rows(connection, "CREATE TABLE t AS SELECT 1 AS a")
    with socket.create_connection((server.host, server.ports["hbase"])):
        server.restart(how)
    assert rows(pyhive(server), "SELECT a FROM t") == [(1,)]


@pytest.mark.parametrize("way", ["http", "statement", "command"])
def test_queries_are_listed_and_killed(server, colonnade, way):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(rows, pyhive(server, "ann"), ENDLESS)
        (query,) = eventually(lambda: queries(server))
        assert (query["user"], query["protocol"], query["text"]) == ("ann", "hive", ENDLESS)
        if way == "http":
            assert request(server, f"/queries/{query['id']}", method="DELETE")[0] == 200
        elif way == "statement":
            rows(pyhive(server), f"KILL QUERY '{query['id']}'")
        else:
            assert colonnade.run("query list").stdout.startswith(f"{query['id']}\tann\thive\t")
            colonnade.run("query kill", query["id"])
        assert "Cancelled" in str(running.exception())
    assert request(server, f"/queries/{query['id']}", method="DELETE")[0] == 404


@pytest.mark.parametrize("is_async", [False, True])
def test_a_vanished_clients_query_is_cancelled(server, is_async):
    connection = pyhive(server)
    statement = TExecuteStatementReq(connection.sessionHandle, ENDLESS, runAsync=is_async)
    connection.client.send_ExecuteStatement(statement)
    eventually(lambda: queries(server))
    connection._transport.close()
    eventually(lambda: not queries(server))


def test_a_heavy_query_and_its_helpers_give_way(serve):
    server = serve("--threads=4")

    def lowered_threads():
        threads = os.listdir(f"/proc/{server.process.pid}/task")
        return sum(os.getpriority(os.PRIO_PROCESS, int(thread)) == 19 for thread in threads)

    assert lowered_threads() == 3
    _connection, _cursor = start_endless(server)
    # Its own, and DuckDB's three.
    eventually(lambda: lowered_threads() >= 7)


def test_statements_take_turns_but_puts_and_unread_results_do_not(serve):
    server = serve("--max-running=1")
    paused = pyhive(server).cursor()
    paused.execute(numbers(20))
    waiter = pyhive(server)
    _connection, endless = start_endless(server)
    with ThreadPoolExecutor() as pool:
        eventually(lambda: [query["state"] for query in queries(server)] == ["paused", "running"])
        small = pool.submit(rows, waiter, "SELECT 1")
        eventually(lambda: queries(server)[-1]["state"] == "waiting")
        hbase = happybase.Connection(server.host, server.ports["hbase"])
        hbase.create_table("t", {"f": {}})
        hbase.table("t").put(b"r", {b"f:c": b"v"})
        assert hbase.table("t").row(b"r") == {b"f:c": b"v"}
        endless.cancel()
        assert small.result() == [(1,)]
    assert len(paused.fetchall()) == 20_000


def test_limits_are_refused_and_freed(serve):
    server = serve("--max-connections=3", "--max-sessions=1", "--max-message=4KiB")
    first = pyhive(server)
    with pytest.raises(OperationalError, match="limit of 1 sessions"):
        pyhive(server)
    with pytest.raises(TException, match="4096"):
        rows(first, f"SELECT '{'x' * 5000}'")
    eventually(lambda: "\ncolonnade_connections 1\n" in request(server, "/metrics")[1])
    idle = [socket.create_connection((server.host, server.ports["http"])) for _ in range(4)]
    # Which is refused depends on when the last request's place is freed.
    [refused, *_], _, _ = select.select(idle, [], [], 60)
    assert b"limit of 3 connections" in refused.makefile("rb").read()
    for connection in idle:
        connection.close()
    eventually(lambda: exchange(server, b"GET /healthz HTTP/1.0\r\n\r\n").endswith(b"ok\n"))


@pytest.mark.parametrize(
    ("port", "data", "answer"),
    [
        ("http", b"not http at all\r\n\r\n", b"HTTP/1.1 400"),
        ("http", b"GET / HTTP/1.1\r\nA: " + b"a" * 70_000, b"HTTP/1.1 413"),
        ("hive", b"POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n", b"HTTP/1.1 413"),
        ("hive", b"\x01\x00\x00\x00\x06GSSAPI", b"Use PLAIN"),
        ("hive", b"\x01\xff\xff\xff\xff", b"too long"),
    ],
    ids=["garbage", "long header", "long body", "kerberos", "long handshake"],
)
def test_bad_input_is_answered(server, port, data, answer):
    assert answer in exchange(server, data, port)


def test_requests_may_follow_unread_bodies(server):
    first = b"POST /metrics HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc"
    answers = exchange(server, first + b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
    assert answers.startswith(b"HTTP/1.1 405")
    assert answers.endswith(b"ok\n")
