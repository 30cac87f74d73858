"""Parquet and ORC, with pyarrow as the other party."""

import datetime as dt
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.parametrize("kind", ["parquet", "orc"])

TIME = dt.datetime(1960, 2, 3, 4, 5, 6, 789012)
# The name, the SQL and Arrow types, a value, and how it prints.
COLUMNS = [
    ("b", "boolean", pa.bool_(), True, "true"),
    ("i8", "tinyint", pa.int8(), -128, "-128"),
    ("i16", "smallint", pa.int16(), -300, "-300"),
    ("i32", "int", pa.int32(), -70000, "-70000"),
    ("i64", "bigint", pa.int64(), 2**62, str(2**62)),
    ("f", "float", pa.float32(), 1.5, "1.5"),
    ("d", "double", pa.float64(), 0.1, "0.1"),
    ("narrow", "decimal(4,2)", pa.decimal128(4, 2), Decimal("-12.50"), "-12.50"),
    ("wide", "decimal(38,1)", pa.decimal128(38, 1), Decimal(f"-{10**25}.5"), f"-{10**25}.5"),
    ("s", "string", pa.string(), "é and more than twelve bytes", "é and more than twelve bytes"),
    ("bin", "binary", pa.binary(), b"ab", "ab"),
    ("day", "date", pa.date32(), dt.date(1900, 1, 2), "1900-01-02"),
    ("t", "timestamp", pa.timestamp("us"), TIME, "1960-02-03 04:05:06.789012"),
    (
        "a",
        "array<array<int>>",
        pa.list_(pa.list_(pa.int32())),
        [[1, None], None, []],
        "[[1,null],null,[]]",
    ),
    (
        "m",
        "map<string,double>",
        pa.map_(pa.string(), pa.float64()),
        [("j", None), ("k", 1.0)],
        '{"j":null,"k":1.0}',
    ),
    (
        "r",
        "struct<x:int,y:string>",
        pa.struct({"x": pa.int32(), "y": pa.string()}),
        {"x": 1, "y": None},
        '{"x":1,"y":null}',
    ),
]


def write(kind, path, columns):
    table = pa.table(columns)
    if kind == "parquet":
        pq.write_table(table, path, row_group_size=3000)
    else:
        orc.write_table(table, path, stripe_size=20_000, row_index_stride=1000)
    return table


def external(kind, path, columns, more=""):
    storage = f"STORED AS {kind} LOCATION '{path}' {more}"
    return f"DROP TABLE e; CREATE EXTERNAL TABLE e ({columns}) {storage};"


def test_every_type_is_read_and_written(colonnade, tmp_path, kind):
    arrays = {name: pa.array([value, None] * 1500, arrow) for name, _, arrow, value, _ in COLUMNS}
    table = write(kind, tmp_path / "in", arrays)
    declared = ", ".join(f"{name} {sql}" for name, sql, *_ in COLUMNS)
    expected = [[column[4] for column in COLUMNS], ["NULL"] * len(COLUMNS)] * 1500
    assert colonnade.sql(external(kind, tmp_path / "in", declared) + "SELECT * FROM e") == expected

    colonnade.run("import", tmp_path / "in", "--table", "m")
    assert [row[1] for row in colonnade.sql("DESCRIBE m")] == [column[1] for column in COLUMNS]
    assert colonnade.sql("SELECT * FROM m") == expected

    colonnade.sql(f"INSERT OVERWRITE DIRECTORY '{tmp_path}/out' STORED AS {kind} SELECT * FROM m")
    written = {"parquet": pq, "orc": orc}[kind].read_table(tmp_path / "out" / f"000000_0.{kind}")
    assert written.cast(table.schema).equals(table)


def test_columns_match_by_name_and_convert(colonnade, tmp_path, kind):
    point = {"X": 1, "y": 2}
    columns = {"Big": [1, 300], "real": [2.9, 1e30], "text": ["7", "x"], "point": [point, None]}
    write(kind, tmp_path / "in", columns)
    declared = "text int, absent date, big tinyint, `real` bigint, point struct<z:int,x:string>"
    assert colonnade.sql(external(kind, tmp_path / "in", declared) + "SELECT * FROM e") == [
        ["7", "NULL", "1", "2", '{"z":null,"x":"1"}'],
        ["NULL"] * 5,
    ]
    name = {"parquet": "parquet.column.index.access", "orc": "orc.force.positional.evolution"}[kind]
    by_place = external(kind, tmp_path / "in", "a string", f"TBLPROPERTIES ('{name}'='true')")
    assert colonnade.sql(by_place + "SELECT * FROM e") == [["1"], ["300"]]
    for declared, message in [
        ("a string", "none of the"),
        ("point int", "does not convert to int"),
    ]:
        script = external(kind, tmp_path / "in", declared) + "SELECT * FROM e"
        assert message in colonnade.fails("sql", stdin=script)


def test_skipping_by_statistics_changes_no_answer(colonnade, tmp_path, kind):
    rng = random.Random(1)
    numbers = [None if rng.random() < 0.01 else n + rng.randrange(500) for n in range(20_000)]

    def column(convert, arrow):
        return pa.array([None if n is None else convert(n) for n in numbers], arrow)

    columns = {
        "n": column(int, pa.int16()),
        "s": column(lambda n: f"{n:05}", pa.string()),
        "d": column(lambda n: Decimal(n) / 100, pa.decimal128(9, 2)),
        "day": column(int, pa.date32()),
        "t": column(lambda n: n * 10**6, pa.timestamp("us")),
        "a": column(lambda n: [n] * (n % 3), pa.list_(pa.int32())),
    }
    write(kind, tmp_path / "in", columns)
    declared = "n bigint, s string, d decimal(12,2), day date, t timestamp, a array<int>"
    colonnade.sql(external(kind, tmp_path / "in", declared))

    def term():
        n = rng.choice([-70_000, 0, 70_000, *rng.sample(range(21_000), 5)])
        time = dt.datetime(1970, 1, 1) + dt.timedelta(seconds=n)
        name, value = rng.choice(
            [
                ("n", n),
                ("s", f"'{n:05}'"),
                ("d", f"{n / 100:.2f}"),
                ("day", f"DATE '{dt.date(1970, 1, 1) + dt.timedelta(n)}'"),
                ("t", f"TIMESTAMP '{time}{rng.choice(['', '.0000001'])}'"),
            ]
        )
        return f"{name} {rng.choice(['=', '<', '<=', '>', '>='])} {value}"

    conditions = [f"{term()} {rng.choice(['AND', 'OR'])} {term()}" for _ in range(60)]
    conditions += ["n IN (5, 9000, 9001, 19000)", "s LIKE '123%'", "n IS NULL", "n = 1 AND n = 2"]
    script = "".join(f"SELECT count(*), sum(n), sum(a[1]) FROM e WHERE {c};" for c in conditions)
    # With DuckDB forced, no condition reaches the scan.
    assert colonnade.sql(script) == colonnade.sql("SET colonnade.engine=duckdb;" + script)


def test_only_what_a_query_needs_is_read(colonnade, tmp_path, kind):
    days = pa.array([1] * 10_000 + [5_000_000], pa.date32())
    write(kind, tmp_path / "in", {"n": range(len(days)), "day": days})
    colonnade.sql(external(kind, tmp_path / "in", "n bigint, day date"))
    assert "a year is outside" in colonnade.fails("sql", stdin="SELECT max(day) FROM e")
    queries = "SELECT count(*) FROM e; SELECT max(n) FROM e; SELECT max(day) FROM e WHERE n < 5000"
    assert colonnade.sql(queries) == [["10001"], ["10000"], ["1970-01-02"]]


def test_nanoseconds_are_kept_or_refused(colonnade, tmp_path, kind):
    time = "2024-01-31 10:00:00.123456789"
    insert = f"INSERT INTO e VALUES ('{time}'); SELECT * FROM e"
    if kind == "parquet":
        script = external(kind, tmp_path / "e", "t timestamp") + insert
        assert "has nanoseconds" in colonnade.fails("sql", stdin=script)
    nanos = "TBLPROPERTIES ('hive.parquet.timestamp.time.unit'='nanos')"
    assert colonnade.sql(external(kind, tmp_path / "e", "t timestamp", nanos) + insert) == [[time]]
