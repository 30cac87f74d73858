"""PyHive, SQLAlchemy, pandas and impyla against HiveServer2's port."""

import datetime
from decimal import Decimal

import happybase
import pandas
import pytest
import sqlalchemy
from impala.error import HiveServer2Error
from pyhive.exc import OperationalError
from server_support import impyla, numbers, pyhive, rows, status_of

EVERY_TYPE = """
    SELECT true, 1Y, 2S, 3, 4L, cast(0.1 AS float), 0.25D, 12.34BD, 'é', cast('v' AS varchar(3)),
           cast('c' AS char(2)), unhex('00ff'), date '2020-01-31',
           timestamp '2020-01-31 08:05:00.5', array(1, 2), map(1, 'a'), named_struct('a', 1),
           interval '1-2' year to month, NULL, cast(NULL AS int)
"""
MOMENT = datetime.datetime(2020, 1, 31, 8, 5, 0, 500000)


def every_value(date, array):
    numeric = True, 1, 2, 3, 4, 0.1, 0.25, Decimal("12.34")
    nested = array, '{1:"a"}', '{"a":1}'
    return (*numeric, "é", "v", "c ", b"\0\xff", date, MOMENT, *nested, "1-2", None, None)


@pytest.mark.parametrize("auth", ["NONE", "NOSASL"])
def test_pyhive_reads_every_type(server, auth):
    assert rows(pyhive(server, auth=auth), EVERY_TYPE) == [every_value("2020-01-31", "[1,2]")]


@pytest.mark.parametrize(
    "transport",
    [
        {},
        {"auth_mechanism": "PLAIN", "user": "ann", "password": "any"},
        {"use_http_transport": True, "http_path": "cliservice"},
    ],
)
def test_impyla_in_each_transport(server, transport):
    cursor = impyla(server, **transport).cursor()
    assert cursor.ping()
    cursor.execute(EVERY_TYPE)
    assert cursor.description[7] == ("_c7", "DECIMAL", None, None, 4, 2, None)
    assert cursor.fetchall() == [every_value(datetime.date(2020, 1, 31), b"[1,2]")]

    cursor.execute("CREATE TABLE t (k int, v string)")
    cursor.executemany("INSERT INTO t VALUES (%s, %s)", [(1, "it's"), (2, None)])
    cursor.execute("SELECT * FROM t ORDER BY k")
    assert cursor.fetchall() == [(1, "it's"), (2, None)]
    assert cursor.table_exists("t")
    assert cursor.get_table_schema("t") == [("k", "INT"), ("v", "STRING")]
    with pytest.raises(HiveServer2Error, match="Table not found nowhere"):
        cursor.execute("INSERT INTO nowhere VALUES (1)")
    cursor.close()


def test_a_long_result_arrives_whole_with_its_nulls(server):
    query = f"SELECT n, if(n % 7 = 0, NULL, n) FROM ({numbers(25)}) t ORDER BY n"
    assert rows(pyhive(server), query) == [(n, n if n % 7 else None) for n in range(25_000)]


def test_text_that_is_not_utf8_is_mended(server):
    table = happybase.Connection(server.host, server.ports["hbase"])
    connection = pyhive(server)
    rows(
        connection,
        """CREATE TABLE t (k string, v string)
           STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
           WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v')""",
    )
    table.table("t").put(b"a", {b"f:v": b"\xc3\xa9\xff\xe0\x80\x80z\xf0"})
    assert rows(connection, "SELECT v FROM t") == [("é" + "\ufffd" * 4 + "z\ufffd",)]


def test_columns_are_named_as_in_hive(server):
    cursor = pyhive(server).cursor()

    def names(query):
        cursor.execute(query)
        return [column[0] for column in cursor.description]

    cursor.execute("CREATE TABLE t (a int)")
    assert names("SELECT *, a + 1, a AS Big FROM t") == ["t.a", "_c1", "big"]
    cursor.execute("SET hive.resultset.use.unique.column.names=false")
    assert names("SELECT * FROM t") == ["a"]


def test_a_session_keeps_its_own_state(server):
    first = pyhive(server, configuration={"set:hivevar:x": "7", "any.tuning": "1"})
    rows(first, "CREATE DATABASE d", "USE d", "CREATE TEMPORARY TABLE t AS SELECT ${x} AS x")
    rows(first, "CREATE TEMPORARY MACRO twice(n int) n * 2")
    assert rows(first, "SELECT twice(x), current_database() FROM t;") == [(14, "d")]
    assert rows(pyhive(server, database="d"), "SHOW TABLES") == []


@pytest.mark.parametrize(
    ("statement", "code", "state", "text"),
    [
        ("SELECT 1 +", 40000, "42000", "ParseException line 1:10 "),
        ("DESCRIBE default.No", 10001, "42S02", "[Error 10001]: Table not found default.No"),
        ("SELECT b FROM (SELECT 1 a) t", 10004, "42000", "Invalid table alias or column reference"),
        ("USE nowhere", 10072, "42000", "[Error 10072]: Database does not exist: nowhere"),
    ],
)
def test_errors_have_hives_words_and_codes(server, statement, code, state, text):
    with pytest.raises(OperationalError) as error:
        rows(pyhive(server), statement)
    status = status_of(error)
    assert (status.errorCode, status.sqlState) == (code, state)
    assert status.errorMessage.startswith("Error while compiling statement: FAILED: ")
    assert text in status.errorMessage


@pytest.fixture
def engine(server):
    return sqlalchemy.create_engine(f"hive://{server.host}:{server.ports['hive']}/default")


def test_sqlalchemy_reflects_tables(server, engine):
    rows(pyhive(server), "CREATE TABLE t (a int, b decimal(5,2)) PARTITIONED BY (p string)")
    inspector = sqlalchemy.inspect(engine)
    assert inspector.get_schema_names() == ["default"]
    assert inspector.get_table_names() == ["t"]
    assert [column["name"] for column in inspector.get_columns("t")] == ["a", "b", "p"]
    assert inspector.get_indexes("t")[0]["column_names"] == ["p"]
    assert not inspector.has_table("Other")


@pytest.mark.parametrize("method", [None, "multi"])
def test_pandas_writes_and_reads_a_frame(engine, method):
    frame = pandas.DataFrame({"k": [1, 2, 3], "x": [0.5, None, 2.0], "s": ["a", "it's\n", "\\"]})
    frame.to_sql("frame", engine, index=False, method=method)
    read = pandas.read_sql("SELECT * FROM frame ORDER BY k", engine)
    pandas.testing.assert_frame_equal(read, frame)
