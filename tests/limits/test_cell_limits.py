"""Cells, filters and the HBase shell's language, through clients of the server."""

import happybase
import pytest
from limits_support import MEMORY, MIB, Limit, Refused, check_limit, name_of, nested
from thriftpy2.thrift import TException

ONE_ROW = "1 row(s)"
FIRST_ROW = "PrefixFilter('a')"


def put(key="b", qualifier=""):
    """A put, and a scan that must find its cell."""
    wanted = "KeyOnlyFilter() AND PrefixFilter('b')"
    return f"put 't', '{key}', 'f:{qualifier}', 'v'\n" + scan(wanted)


def scan(wanted):
    return f"scan 't', FILTER => \"{wanted}\""


LIMITS = [
    Limit("key", lambda n: put(key="b" * n), 32_767, ONE_ROW, "limit of 32767", 10 * MIB),
    Limit("qualifier", lambda n: put(qualifier="q" * n), 65_535, ONE_ROW, "limit of 65535", MIB),
    Limit(
        "filter levels",
        lambda n: scan("SKIP " * n + FIRST_ROW),
        100,
        ONE_ROW,
        "more than 100 levels",
        500_000,
    ),
    Limit(
        "filter bytes",
        lambda n: scan(" OR ".join([FIRST_ROW] * (n // 21)).ljust(n)),
        4 * MIB,
        ONE_ROW,
        "at most 4 MiB",
        10 * MIB,
    ),
    Limit(
        "brackets",
        lambda n: f"a = {nested('[', '1', ']', n)}\nscan 't'",
        32,
        ONE_ROW,
        "limit of 32",
        400_000,
    ),
    Limit(
        "tokens",
        lambda n: f"a = [{'1,' * (n // 2 - 2)}]\nscan 't'",
        1_000_001,
        ONE_ROW,
        "at most 1000000 values",
        20_000_000,
    ),
    Limit(
        "variables in a command",
        lambda n: f"a = '{'v' * MIB}'\nb = [{'a,' * n}]\nscan 't'",
        62,
        ONE_ROW,
        "at most 64 MiB",
        100_000,
    ),
    Limit(
        "variables in a shell",
        lambda n: f"a = '{'v' * MIB}'\n" + "".join(f"b{i} = a\n" for i in range(n)) + "scan 't'",
        62,
        ONE_ROW,
        "at most 64 MiB",
        10_000,
    ),
]


@pytest.fixture
def run(watched):
    """Returns the count of rows that a script prints last."""
    watched.shell("hbase", stdin="create 't', 'f'; put 't', 'a', 'f:', 'v'")
    return lambda script: watched.shell("hbase", stdin=script).splitlines()[-2]


@pytest.mark.parametrize("limit", LIMITS, ids=name_of)
def test_shell(run, limit):
    check_limit(limit, run)


def test_the_largest_value(watched):
    client = happybase.Connection(watched.server.host, watched.server.ports["hbase"])
    client.create_table("t", {"f": {}})
    table, cell = client.table("t"), {b"f:": b"v" * (64 * MIB)}
    watched.cap = MEMORY + 8 * 64 * MIB
    table.put(b"k", cell)
    with pytest.raises(TException, match="may have 67108864 bytes"):
        table.put(b"k", {b"f:": bytes(64 * MIB + 1)})
    assert table.row(b"k") == cell


def test_regular_expressions_share_a_limit_and_give_it_back(run):
    def with_patterns(count):
        return scan(" OR ".join([FIRST_ROW] + [r"RowFilter(=, 'regexstring:\\pL{100}')"] * count))

    with pytest.raises(Refused, match="at most 10000000 instructions"):
        run(with_patterns(50_000))
    assert run(with_patterns(10)) == ONE_ROW


def test_a_line_has_a_bounded_number_of_commands(run):
    with pytest.raises(Refused, match="at most 500000 statements"):
        run("a;" * 10_000_000)
