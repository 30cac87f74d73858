"""happybase, with the Thrift definitions that it ships."""

import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from gateway_support import connect, new_table
from Hbase_thrift import (
    AlreadyExists,
    IllegalArgument,
    Mutation,
    TAppend,
    TIncrement,
    TScan,
)
from Hbase_thrift import IOError as HbaseError


def keys(rows):
    return [key for key, _ in rows]


def test_every_transport_protocol_and_compat_mode_on_one_port(server):
    new_table(connect(server))
    for transport in ("buffered", "framed"):
        for protocol in ("binary", "compact"):
            for compat in ("0.90", "0.92", "0.94", "0.96", "0.98"):
                mode = {"transport": transport, "protocol": protocol, "compat": compat}
                table = connect(server, **mode).table("t")
                row = {b"f:\x00\xff": str(mode).encode(), b"f:long": bytes(range(256)) * 1000}
                with table.batch() as batch:
                    batch.put(b"a", row)
                    batch.put(b"b", {b"f:": b""})
                assert table.row(b"a") == row
                assert list(table.scan()) == [(b"a", row), (b"b", {b"f:": b""})]
                table.delete(b"a")
                assert table.rows([b"b", b"a", b"b"]) == [(b"b", {b"f:": b""})] * 2


def test_versions_and_timestamps(server):
    table = new_table(connect(server), f={"max_versions": 3}, g={})
    for time in range(1, 6):
        table.put(b"k", {b"f:q": b"v%d" % time, b"g:q": b"w"}, timestamp=time)
    assert table.cells(b"k", b"f:q") == [b"v5", b"v4", b"v3"]
    assert table.cells(b"k", b"f:q", versions=1, timestamp=5, include_timestamp=True) == [
        (b"v4", 4)
    ]
    assert table.row(b"k", [b"f"], timestamp=4) == {b"f:q": b"v3"}
    table.delete(b"k", [b"f:q"], timestamp=4)
    assert table.cells(b"k", b"f:q") == [b"v5"]
    # A delete hides only what was written before it.
    table.put(b"k", {b"f:q": b"again"}, timestamp=2)
    assert table.cells(b"k", b"f:q") == [b"v5", b"again"]


def test_a_later_column_or_family_replaces_an_earlier_one(server):
    table = new_table(connect(server), f={}, g={})
    table.put(b"k", {b"f:": b"0", b"f:a": b"1", b"f:b": b"2", b"g:a": b"3"})
    assert list(table.row(b"k", [b"f", b"f:a", b"g"])) == [b"f:a", b"g:a"]
    assert list(table.row(b"k", [b"f:a", b"f"])) == [b"f:", b"f:a", b"f:b"]
    assert list(table.row(b"k", [b"f:"])) == [b"f:"]
    assert table.row(b"k", [b"f:none"]) == {}


def test_scans(server):
    table = new_table(connect(server))
    for key in (b"a", b"ab", b"b", b"c"):
        table.put(key, {b"f:1": key, b"f:2": b"x", b"f:3": b"y"})
    assert keys(table.scan(row_start=b"ab", row_stop=b"c", batch_size=1)) == [b"ab", b"b"]
    assert keys(table.scan(row_start=b"b", row_stop=b"b")) == [b"b"]
    assert keys(table.scan(row_prefix=b"a")) == [b"a", b"ab"]
    assert keys(table.scan(row_start=b"b", row_stop=b"a", reverse=True)) == [b"b", b"ab"]
    assert list(table.scan(filter="ValueFilter(=, 'binary:c')")) == [(b"c", {b"f:1": b"c"})]
    parts = table.scan(row_start=b"b", scan_batching=2, sorted_columns=True)
    assert [list(cells) for _, cells in parts] == [[b"f:1", b"f:2"], [b"f:3"]] * 2


def test_a_scanner_is_a_snapshot_and_works_on_any_connection(server):
    first, second = connect(server), connect(server)
    table = new_table(first)
    for key in (b"a", b"b"):
        table.put(key, {b"f:q": b"v"})
    scanner = first.client.scannerOpenWithScan(b"t", TScan(), {})
    assert [row.row for row in first.client.scannerGet(scanner)] == [b"a"]
    table.delete(b"b")
    first.close()
    assert [row.row for row in second.client.scannerGetList(scanner, 9)] == [b"b"]
    assert second.client.scannerGet(scanner) == []
    second.client.scannerClose(scanner)
    with pytest.raises(IllegalArgument, match="scanner ID is invalid"):
        second.client.scannerGetList(scanner, 1)


def test_the_methods_that_happybase_does_not_wrap(server):
    connection = connect(server)
    table, client = new_table(connection), connection.client
    put = Mutation(column=b"f:q", value=b"a")
    assert client.checkAndPut(b"t", b"k", b"f:q", None, put, {})
    assert not client.checkAndPut(b"t", b"k", b"f:q", b"b", put, {})
    appended = client.append(TAppend(b"t", b"k", [b"f:r", b"f:q"], [b"x", b"y"]))
    assert [cell.value for cell in appended] == [b"ay", b"x"]
    client.incrementRows([TIncrement(b"t", b"n", b"f:c", 2)] * 2)
    assert table.row(b"n") == {b"f:c": struct.pack(">q", 4)}
    assert [cell.value for cell in client.getRowOrBefore(b"t", b"m", b"f")] == [b"ay", b"x"]
    scanner = client.scannerOpenWithPrefix(b"t", b"k", [b"f:r"], {})
    assert [list(row.columns) for row in client.scannerGetList(scanner, 5)] == [[b"f:r"]]
    client.deleteAll(b"t", b"k", b"f:q", {})
    client.deleteAllRow(b"t", b"n", {})
    client.majorCompact(table.regions()[0]["name"])
    assert list(table.scan()) == [(b"k", {b"f:r": b"x"})]
    assert client.getRegionInfo(b"t,k,99999999999999").name == table.regions()[0]["name"]


def test_failures_carry_hbases_names(server):
    connection = connect(server)
    table = new_table(connection)
    table.put(b"k", {b"f:q": b"text"})
    for kind, words, call in [
        (HbaseError, "TableNotFoundException", lambda: connection.table("none").row(b"k")),
        (HbaseError, "NoSuchColumnFamilyException", lambda: table.row(b"k", [b"g"])),
        (HbaseError, "NoSuchColumnFamilyException", lambda: table.put(b"k", {b"g:q": b""})),
        (HbaseError, "TableNotDisabledException", lambda: connection.delete_table("t")),
        (HbaseError, "4 bytes wide", lambda: table.counter_inc(b"k", b"f:q")),
        (HbaseError, "there is no filter", lambda: list(table.scan(filter="Other()"))),
        (HbaseError, "Illegal table name", lambda: new_table(connection, "a b")),
        (IllegalArgument, "Row length is 0", lambda: table.put(b"", {b"f:q": b""})),
        (IllegalArgument, "Write 'f:'", lambda: table.put(b"k", {b"f": b""})),
        (IllegalArgument, "VERSIONS", lambda: new_table(connection, "u", f={"max_versions": 0})),
        (AlreadyExists, "already in use", lambda: new_table(connection)),
    ]:
        with pytest.raises(kind) as raised:
            call()
        assert words in str(raised.value.message)
    connection.disable_table("t")
    with pytest.raises(HbaseError, match="TableNotEnabledException"):
        table.row(b"k")


def test_an_old_connection_finds_a_recreated_table(server):
    old, admin = connect(server), connect(server)
    table = new_table(old)
    table.put(b"k", {b"f:q": b"before"})
    scanner = old.client.scannerOpen(b"t", b"", [], {})
    admin.delete_table("t", disable=True)
    new_table(admin, g={})
    table.put(b"k", {b"g:q": b"after"})
    assert admin.table("t").row(b"k") == {b"g:q": b"after"}
    with pytest.raises(HbaseError, match="replaced during the scan"):
        old.client.scannerGetList(scanner, 1)


def test_concurrent_increments_lose_nothing(server):
    table = new_table(connect(server))

    def count(_):
        own = connect(server).table("t")
        return [own.counter_inc(b"k", b"f:n") for _ in range(20)]

    with ThreadPoolExecutor(16) as pool:
        seen = sorted(value for values in pool.map(count, range(16)) for value in values)
    assert seen == list(range(1, 321))
    table.counter_set(b"k", b"f:n", 7)
    assert table.counter_get(b"k", b"f:n") == 7


def test_a_table_in_nanoseconds_is_seen_in_milliseconds(colonnade, serve):
    cell = "('1970-01-01 00:00:00.005000123', 'k', 'f:q', 'a')"
    colonnade.run("hql", "-e", f"CREATE TABLE n (f); INSERT INTO n VALUES {cell};")
    table = connect(serve()).table("n")
    assert table.cells(b"k", b"f:q", include_timestamp=True) == [(b"a", 5)]
    table.put(b"k", {b"f:q": b"b"}, timestamp=5)
    table.put(b"k", {b"f:q": b"c"}, timestamp=6)
    assert table.cells(b"k", b"f:q") == [b"c", b"b"]
    assert table.row(b"k", timestamp=6) == {b"f:q": b"b"}
    table.delete(b"k", timestamp=5)
    assert table.cells(b"k", b"f:q") == [b"c"]
