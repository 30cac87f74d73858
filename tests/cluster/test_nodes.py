"""What is done through one node holds on the others."""

import http.client
import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import colonnade as api
import pytest
from cluster_support import MAPPED, connect, mongodb, rows
from program_support import Colonnade
from s3_support import Prefix, storage_of
from server_support import eventually, numbers, request


@pytest.fixture
def nodes(serve):
    return serve(), serve()


def test_each_kind_of_change_shows_at_once(nodes):
    a, b = map(connect, nodes)
    a.execute(MAPPED.format("wide"))
    for n, (writer, reader) in enumerate([(a, b), (b, a)] * 3, start=1):
        writer.table("wide").put(f"k{n}", {"f:v": str(n), f"f:new{n}": "x"})
        assert reader.table("wide").row(f"k{n}") == {b"f:v": b"%d" % n, b"f:new%d" % n: b"x"}
        assert rows(reader, "SELECT count(*), max(v) FROM wide") == [(n, n)]
    b.execute("DELETE FROM wide WHERE v > 2")
    assert rows(a, "SELECT k FROM wide ORDER BY k") == [("k1",), ("k2",)]
    a.execute("TRUNCATE TABLE wide")
    b.table("wide").put("after", {"f:v": "7"})
    assert rows(a, "SELECT * FROM wide") == rows(b, "SELECT * FROM wide") == [("after", 7)]

    a.execute("CREATE TABLE facts (n int, s string) PARTITIONED BY (p int)")
    b.execute(f"INSERT INTO facts PARTITION (p=1) SELECT n, md5(string(n)) FROM ({numbers(5)}) x")
    a.execute("INSERT INTO facts PARTITION (p=2) VALUES (-1, 'small')")
    a.execute("DELETE FROM facts WHERE n % 10 = 3")
    assert rows(b, "SELECT p, count(*) FROM facts GROUP BY p ORDER BY p") == [(1, 4500), (2, 1)]
    b.execute("ALTER TABLE facts CHANGE n n string")
    assert rows(a, "SELECT max(n) FROM facts") == [("999",)]
    a.execute("ALTER TABLE facts RENAME TO renamed")
    assert rows(b, "SHOW PARTITIONS renamed") == [("p=1",), ("p=2",)]
    b.execute("DROP TABLE renamed")
    assert rows(a, "SHOW TABLES") == [("wide",)]


def test_a_put_that_fills_a_row_keeps_a_column_that_another_node_added(nodes):
    a, b = map(connect, nodes)
    mine = a.create_table("t", ["f"])
    mine.put("row", {"f:x": "1"})
    b.table("t").put("row", {"f:y": "2"})
    mine.put("row", {"f:x": "3"})
    assert mine.row("row") == {b"f:x": b"3", b"f:y": b"2"}


def test_a_family_that_one_node_adds_is_written_by_another(nodes, colonnade):
    table = connect(nodes[0]).create_table("t", ["f"])
    table.put("row", {"f:x": "1"})
    colonnade.hbase("alter 't', NAME => 'g', VERSIONS => 2\nput 't', 'row', 'g:y', 'first'")
    table.put("row", {"g:y": "second"})
    assert connect(nodes[1]).table("t").cells("row", "g:y", versions=5) == [b"second", b"first"]


def test_counters_and_definitions_are_atomic(nodes):
    connect(nodes[0]).create_table("t", ["f"])

    def race(node):
        connection = connect(node)
        counts = [connection.table("t").counter_inc("hot", "f:n") for _ in range(25)]
        try:
            connection.execute("CREATE TABLE once (n int)")
        except api.Error as error:
            assert "already exists" in str(error)
            return counts, False
        return counts, True

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(race, nodes * 3))
    assert sorted(n for counts, _ in outcomes for n in counts) == list(range(1, 151))
    assert sum(created for _, created in outcomes) == 1


def test_a_large_statement_outlives_its_node_whole(nodes, colonnade):
    a, b = map(connect, nodes)
    a.execute(MAPPED.format("wide"))
    table = b.table("wide")
    table.put("0", {"f:v": "-1"})
    fill = f"INSERT INTO wide SELECT string(n), n FROM ({numbers(60)}) x"
    with ThreadPoolExecutor(1) as pool, mongodb(colonnade) as database:
        loading = pool.submit(a.execute, fill)
        eventually(lambda: database.entries.estimated_document_count() > 10_000)
        nodes[0].stop(signal.SIGKILL)
        assert loading.exception()
    assert rows(b, "SELECT count(*), sum(v) FROM wide") == [(1, -1)]
    assert table.row("0") == {b"f:v": b"-1"}
    # A writer waits for the dead node's lease to end, and finishes its statement first.
    table.put("1", {"f:v": "0"})
    assert rows(b, "SELECT count(*), sum(v) FROM wide") == [(60_000, sum(range(60_000)) - 1)]


def test_a_frozen_node_holds_nobody_up_and_is_not_stale_afterwards(nodes):
    a, b = map(connect, nodes)
    a.execute(MAPPED.format("wide"))
    table = b.table("wide")
    table.put("old", {"f:v": "1"})
    assert rows(b, "SELECT k FROM wide") == [("old",)]
    nodes[1].process.send_signal(signal.SIGSTOP)
    try:
        a.execute("TRUNCATE TABLE wide")
        a.table("wide").put("new", {"f:v": "2"})
    finally:
        nodes[1].process.send_signal(signal.SIGCONT)
    assert table.row("old") == {}
    table.put("newer", {"f:v": "3"})
    assert rows(b, "SELECT sum(v) FROM wide") == rows(a, "SELECT sum(v) FROM wide") == [(5,)]


def test_users_and_saved_queries_are_shared(nodes, colonnade):
    colonnade.run("user add", "ann", "--grant=admin", stdin="secret")
    assert [request(node, "/queries")[0] for node in nodes] == [401, 401]
    connection = http.client.HTTPConnection(nodes[0].host, nodes[0].ports["http"])
    headers = {"Authorization": "Basic YW5uOnNlY3JldA==", "Content-Type": "application/json"}
    query = json.dumps({"language": "sql", "text": "SELECT 1"})
    connection.request("PUT", "/api/v1/saved-queries/one", query, headers)
    assert connection.getresponse().status == 200
    saved = json.loads(request(nodes[1], "/api/v1/saved-queries", login="ann:secret")[1])
    assert [each["text"] for each in saved] == ["SELECT 1"]
    colonnade.run("user password", "ann", stdin="another")
    assert request(nodes[1], "/queries", login="ann:secret")[0] == 401


def test_what_is_dropped_is_freed_and_nothing_else(serve, colonnade, tmp_path):
    connection = connect(serve("--tidy-seconds=1"))
    for name in ("kept", "dropped"):
        connection.execute(MAPPED.format(f"{name}_wide"))
        connection.execute(f"INSERT INTO {name}_wide SELECT string(n), n FROM ({numbers(1)}) x")
        connection.execute(f"CREATE TABLE {name} AS SELECT md5(string(n)) s FROM ({numbers(5)}) x")
    storage = Prefix(storage_of(colonnade.location))
    with mongodb(colonnade) as database:
        before = database.entries.count_documents({})
        assert len(storage.names("segments")) == 2
        connection.execute("DROP TABLE dropped")
        connection.execute("DROP TABLE dropped_wide")
        eventually(lambda: database.entries.count_documents({}) < before - 1000)
        eventually(lambda: len(storage.names("segments")) == 1)
    stranger = Colonnade(tmp_path / "other", colonnade.location)
    stranger.env["COLONNADE_NODE_CACHE"] = str(tmp_path / "empty")
    counts = stranger.sql("SELECT count(DISTINCT s) FROM kept; SELECT count(v) FROM kept_wide")
    assert counts == [["5000"], ["1000"]]


def test_no_table_is_kept_in_the_cache_of_a_node(serve):
    with pytest.raises(api.Error, match="outside the folders"):
        connect(serve()).execute("CREATE EXTERNAL TABLE files (n int) LOCATION 'files'")


def test_a_wrong_url_is_explained(colonnade, new_cluster_url, tmp_path):
    def refusal(url):
        return Colonnade(tmp_path / "db", url).fails("sql", "-e", "SELECT 1")

    address, _, options = colonnade.location.partition("?")
    assert "?storage=s3://" in refusal(address)
    assert "/DATABASE" in refusal(address.rpartition("/")[0])
    colonnade.env["AWS_SECRET_ACCESS_KEY"] += "wrong"
    assert "S3: " in colonnade.fails("sql", "-e", "SELECT 1")
    Colonnade(tmp_path / "db", colonnade.location).sql("SELECT 1")
    assert "storage of the database" in refusal(f"{new_cluster_url().partition('?')[0]}?{options}")
    assert ", not s3://colonnade/other" in refusal(f"{address}?storage=s3://colonnade/other")

    foreign = Colonnade(tmp_path / "db", new_cluster_url())
    with mongodb(foreign) as database:
        database.orders.insert_one({})
    assert "collection `orders`" in refusal(foreign.location)

    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        message = refusal(f"mongodb://ann:hunter2@127.0.0.1:{port}/x?serverSelectionTimeoutMS=200")
    assert "MongoDB" in message
    assert "hunter2" not in message
