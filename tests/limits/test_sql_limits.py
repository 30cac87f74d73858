"""HiveQL at each limit, just past it and far past it, and long statements that pass none."""

import pytest
from adbc_driver_flightsql import dbapi as flight
from limits_support import MEMORY, Limit, Refused, check_limit, listed, name_of, nested
from pyhive import hive

TABLE = """CREATE TEMPORARY TABLE t (a int, s string);
           INSERT INTO t VALUES (1, '1'), (7, '7'), (-1, 'x');"""
MANY = 1_000_000


def chained_with(count):
    later = "".join(f", w{i + 1} AS (SELECT a FROM w{i})" for i in range(count - 1))
    return f"WITH w0 AS (SELECT 1 a){later} SELECT a FROM w{count - 1}"


def doubling_macros(count):
    return (
        "CREATE TEMPORARY MACRO m0(x int) x;"
        + "".join(
            f"CREATE TEMPORARY MACRO m{i + 1}(x int) m{i}(x) + m{i}(x);" for i in range(count)
        )
        + f"SELECT m{count}(1)"
    )


HIVEQL = [
    Limit("name", lambda n: f"SELECT 1 AS {'a' * n}", 767, [[1]], "at most 767 bytes", MANY),
    Limit(
        "parentheses", lambda n: "SELECT " + nested("(", "1", ")", n), 499, [[1]], "500 lev", MANY
    ),
    Limit(
        "calls",
        lambda n: TABLE + f"SELECT sum({nested('abs(', 'a', ')', n)}) FROM t",
        498,
        [[9]],
        "500 levels",
        MANY,
    ),
    Limit(
        "subqueries",
        lambda n: nested("SELECT a FROM (", "SELECT 1 a", ") x", n),
        498,
        [[1]],
        "500 (levels|deep)",
        MANY,
    ),
    Limit(
        "subqueries in lists",
        lambda n: "SELECT " + nested("(SELECT ", "1", ")", n),
        16,
        [[1]],
        "at most 16 deep",
        MANY,
    ),
    Limit("chain of WITH", chained_with, 498, [[1]], "at most 500 deep", 20_000),
    Limit(
        "operators",
        lambda n: TABLE + f"SELECT a{' + a' * n} FROM t WHERE a = 1",
        1000,
        [[1001]],
        "at most 1000 operators",
        MANY,
    ),
    Limit("macros", doubling_macros, 15, [[2**15]], "at most 100000 times", 40),
    Limit(
        "grouping sets",
        lambda n: (
            TABLE
            + f"SELECT max(n) FROM (SELECT count(*) n FROM t GROUP BY CUBE ({listed('a', n)})) x"
        ),
        12,
        [[3]],
        "at most 4096 grouping sets",
        1000,
    ),
    Limit(
        "grouping keys",
        lambda n: (
            TABLE + f"SELECT count(*) FROM t WHERE a = 1 GROUP BY ROLLUP (({listed('a + {}', n)}))"
        ),
        64,
        [[1], [1]],
        "at most 64 keys",
        1000,
    ),
    Limit(
        "types",
        lambda n: (
            f"CREATE TEMPORARY TABLE u (a {nested('array<', 'int', '>', n)}); FROM u SELECT a"
        ),
        100,
        [],
        "at most 100 levels",
        MANY,
    ),
    Limit(
        "built string",
        lambda n: f"SELECT length(repeat('x', {n}))",
        64 << 20,
        [[64 << 20]],
        "at most 64 MiB",
        2**31 - 1,
    ),
    Limit(
        "JSON",
        lambda n: f"SELECT length(get_json_object('{nested('[', '1', ']', n)}', '$'))",
        1023,
        [[2047]],
        "at most 1023 levels",
        MANY,
    ),
    Limit(
        "XPath",
        lambda n: f"SELECT xpath_int('<a>7</a>', '{nested('(', 'a', ')', n)}')",
        1023,
        [[7]],
        "maximum allowed query depth",
        MANY,
    ),
]
HQL = [
    Limit("families", lambda n: f"CREATE TABLE t{n} ({listed('f{}', n)})", 255, [], "255", 20_000),
    Limit(
        "HQL parentheses",
        lambda n: (
            f"CREATE TABLE t{n} (f); SELECT * FROM t{n} WHERE " + nested("(", "f = 'v'", ")", n)
        ),
        32,
        [],
        "32 deep",
        MANY,
    ),
]


@pytest.mark.parametrize("limit", HIVEQL, ids=name_of)
def test_hiveql(watched, limit):
    check_limit(limit, watched.rows)


@pytest.mark.parametrize("limit", HQL, ids=name_of)
def test_hql(watched, limit):
    check_limit(limit, lambda script: watched.rows(script, "hql"))


@pytest.mark.parametrize(
    ("start", "part", "end"),
    [
        ("SELECT 1 IN (1", ",1", ")"),
        ("VALUES (1)", ",(1)", ""),
        ("SELECT 1", " UNION SELECT 1", ""),
        ("SELECT 1 FROM t", ",t", ""),
    ],
    ids=["list", "values", "union", "tables"],
)
def test_a_statement_may_not_outgrow_the_memory_setting(watched, start, part, end):
    with pytest.raises(Refused, match=f"memory setting of {MEMORY >> 20} MiB"):
        watched.rows(start + part * (10_000_000 // len(part)) + end)


def test_grouping_sets_do_not_multiply_a_long_list(watched):
    with pytest.raises(Refused, match="at most 4000000 keys in all"):
        watched.rows(f"SELECT 1 GROUP BY CUBE ({listed('a', 12)}), {listed('a', 100_000)}")


@pytest.mark.parametrize("language", ["sql", "hql"])
def test_a_request_has_a_bounded_number_of_statements(watched, language):
    for statement in "a;", "a;\n":
        with pytest.raises(Refused, match="at most 500000 statements"):
            watched.rows(statement * 10 * MANY, language)


def test_prints_in_an_hql_request_do_not_copy_the_statement(watched):
    with pytest.raises(Refused, match="only `colonnade hql` has this command"):
        watched.rows("SELECT " + "a" * MANY + "\nprint" * 100_000, "hql")


def test_xml_may_nest_to_any_depth(watched):
    xml = nested("<a>", "7", "</a>", 200_000)
    query = f"SELECT xpath_int('{xml}', 'count(//a)'), xpath_string('{xml}', '/a')"
    assert watched.rows(query) == [[200_000, "7"]]


COUNT = TABLE + "SELECT count(*) FROM "
LONG = {
    "or": (lambda: COUNT + "t WHERE " + listed("a = {}", 10_000, " OR "), [[2]]),
    "and": (lambda: COUNT + "t WHERE " + listed("a <> {}", 10_000, " AND "), [[1]]),
    "in": (lambda: COUNT + f"t WHERE a IN ({listed('{}', 100_000)})", [[2]]),
    "values": (lambda: COUNT + f"(VALUES {listed('({}, NULL)', 200_000)}) v (a, b)", [[200_000]]),
    "union": (lambda: COUNT + f"({listed('SELECT {} a', 2000, ' UNION ALL ')}) u", [[2000]]),
    "columns": (
        lambda: TABLE + f"SELECT {listed('a + {0} AS c{0}', 10_000)} FROM t WHERE a = 1",
        [list(range(1, 10_001))],
    ),
}


@pytest.mark.parametrize("shape", LONG)
def test_long_flat_statements_work(watched, shape):
    make, answer = LONG[shape]
    assert watched.rows(make()) == answer


def through_hive(watched, statement):
    cursor = hive.connect(watched.server.host, watched.server.ports["hive"]).cursor()
    cursor.execute(statement)
    return cursor.fetchone()[0]


def through_flight(watched, statement):
    address = f"grpc://{watched.server.host}:{watched.server.ports['flight']}"
    with flight.connect(address, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone()[0]


def through_shell(watched, statement):
    return int(watched.shell("sql", stdin=statement))


@pytest.mark.parametrize("run", [through_hive, through_flight, through_shell])
def test_each_protocol_has_the_stack_for_the_deepest_statements(watched, run):
    for statement in (
        "SELECT " + nested("abs(", "1", ")", 498),
        "SELECT " + nested("CASE WHEN true THEN ", "1", " END", 498),
        nested("SELECT a FROM (", "SELECT 1 a", ") x", 498),
        "SELECT 1" + " * 1" * 1000,
    ):
        assert run(watched, statement) == 1
