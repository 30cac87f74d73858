"""The second Thrift gateway."""

import struct

import pytest
from gateway_support import http_client, thrift_client, wire
from thriftpy2.protocol import TBinaryProtocolFactory, TCompactProtocolFactory
from thriftpy2.transport import TFramedTransportFactory

W = wire(2)
NAME = W.TableName(None, b"t")
LESS, EQUAL, NOT_EQUAL, GREATER = 0, 2, 3, 5


@pytest.fixture
def client(server):
    client = thrift_client(server, 2)
    client.createTable(W.Table(NAME, [W.Family(b"f", versions=5), W.Family(b"g", versions=5)]))
    return client


def put(key, value, time=None, family=b"f", qualifier=b"q"):
    return W.Put(key, [W.Cell(family, qualifier, value, time)])


def values(result):
    return [cell.value for cell in result.cells]


def test_other_transports(server, client):
    framed = {"trans_factory": TFramedTransportFactory()}
    for encoding in (TBinaryProtocolFactory(), TCompactProtocolFactory()):
        for other in (
            thrift_client(server, 2, proto_factory=encoding, **framed),
            http_client(server, 2, proto_factory=encoding),
        ):
            other.put(b"t", put(b"k", repr(other).encode()))
            assert values(other.get(b"t", W.Get(b"k"))) == [repr(other).encode()]
        assert http_client(server, 1, proto_factory=encoding).getTableNames() == [b"t"]


def test_reads_by_version_time_and_filter(client):
    client.putMultiple(b"t", [put(b"k", b"%d" % time, time) for time in range(1, 5)])
    client.put(b"t", put(b"k", b"g", 1, family=b"g"))

    def get(**options):
        return values(client.get(b"t", W.Get(b"k", **options)))

    assert get() == [b"4", b"g"]
    assert get(versions=9, times=W.TimeRange(2, 4)) == [b"3", b"2"]
    assert get(timestamp=1, columns=[W.Column(b"f")]) == [b"1"]
    assert get(filter=b"ValueFilter(<, 'binary:3')") == [b"2"]
    assert get(versions=9, family_offset=1, cells_per_family=2) == [b"3", b"2"]
    gets = [W.Get(b"none"), W.Get(b"k")]
    assert [result.key for result in client.getMultiple(b"t", gets)] == [None, b"k"]
    assert client.existsAll(b"t", gets) == [False, True]
    scan = W.Scan(versions=2, times=W.TimeRange(3, 9), family_times={b"g": W.TimeRange(0, 2)})
    assert list(map(values, client.getScannerResults(b"t", scan, 9))) == [[b"4", b"3", b"g"]]


def test_scanners(client):
    client.putMultiple(b"t", [put(key, key) for key in (b"a", b"b", b"c", b"d")])
    scanner = client.openScanner(b"t", W.Scan(start=b"c", reversed=True, max_rows=2))
    pages = [[row.key for row in client.getScannerRows(scanner, 1)] for _ in range(3)]
    assert pages == [[b"c"], [b"b"], []]
    client.closeScanner(scanner)
    with pytest.raises(W.IllegalArgument):
        client.getScannerRows(scanner, 1)


def test_each_kind_of_delete(client):
    for kind, time, left in [
        (W.DeleteKind.kVersion, None, [b"2", b"1", b"r"]),
        (W.DeleteKind.kVersion, 2, [b"3", b"1", b"r"]),
        (W.DeleteKind.kColumn, 2, [b"3", b"r"]),
        (W.DeleteKind.kFamily, 2, [b"3"]),
        (W.DeleteKind.kFamilyVersion, 2, [b"3", b"1"]),
    ]:
        client.putMultiple(b"t", [put(b"k", b"%d" % each, each) for each in (1, 2, 3)])
        client.put(b"t", put(b"k", b"r", 2, qualifier=b"r"))
        client.deleteSingle(b"t", W.Delete(b"k", [W.Column(b"f", b"q", time)], kind=kind))
        assert values(client.get(b"t", W.Get(b"k", versions=9))) == left


def test_atomic_changes(client):
    def swap(comparison, operand, new):
        row = [W.Mutation(deletion=W.Delete(b"k")), W.Mutation(put=put(b"k", new))]
        change = W.RowMutations(b"k", row)
        return client.checkAndMutate(b"t", b"k", b"f", b"q", comparison, operand, change)

    assert not swap(NOT_EQUAL, None, b"0")
    assert not swap(LESS, b"1", b"0")
    assert swap(EQUAL, None, b"5")
    # HBase puts the operand on the left.
    assert not swap(GREATER, b"4", b"0")
    assert swap(LESS, b"4", b"6")
    assert values(client.append(b"t", W.Append(b"k", [W.Cell(b"f", b"q", b"!")]))) == [b"6!"]
    assert client.checkAndDelete(b"t", b"k", b"f", b"q", b"6!", W.Delete(b"k"))
    counted = client.increment(b"t", W.Increment(b"k", [W.Amount(b"f", b"q", -2)]))
    assert values(counted) == [struct.pack(">q", -2)]


def test_a_cells_own_ttl(client):
    expired = put(b"k", b"v", 1)
    expired.attributes = {b"_ttl": struct.pack(">q", 1000)}
    client.put(b"t", expired)
    assert not client.exists(b"t", W.Get(b"k"))


def test_what_cannot_be_honoured_is_refused(client):
    labelled = put(b"k", b"v")
    labelled.visibility = W.Visibility("secret")
    with pytest.raises(W.IoError, match="Visibility labels"):
        client.putMultiple(b"t", [put(b"k", b"v"), labelled])
    with pytest.raises(W.IoError, match="filterString"):
        client.get(b"t", W.Get(b"k", java_filter=b"\x01"))
    assert not client.exists(b"t", W.Get(b"k"))


def test_namespaces_and_families(client):
    name = W.TableName(b"space", b"u")
    client.createNamespace(W.Namespace("space"))
    client.createTable(W.Table(name, [W.Family(b"a"), W.Family(b"b")]))
    client.addColumnFamily(name, W.Family(b"c", ttl_seconds=60))
    client.modifyColumnFamily(name, W.Family(b"a", versions=4))
    client.deleteColumnFamily(name, b"b")
    (table,) = client.getTableDescriptorsByPattern("space:.*")
    described = [(each.name, each.versions, each.ttl_seconds) for each in table.families]
    assert described == [(b"a", 4, 2**31 - 1), (b"c", 1, 60)]
    client.put(b"space:u", put(b"k", b"v", family=b"a"))
    client.disableTable(name)
    client.truncateTable(name)
    assert not client.exists(b"space:u", W.Get(b"k"))
    with pytest.raises(W.IoError, match="has tables"):
        client.deleteNamespace("space")
    client.disableTable(name)
    client.deleteTable(name)
    client.deleteNamespace("space")
    assert client.listNamespaces() == ["default", "hbase"]
