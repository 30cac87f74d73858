import sqlite3
from datetime import UTC, date, datetime
from decimal import Decimal

import colonnade
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from colonnade import HeldResult
from python_support import make_numbers

TYPES = {
    "id": "tinyint",
    "big": "bigint",
    "flag": "boolean",
    "ratio": "double",
    "price": "decimal(20,2)",
    "name": "string",
    "blob": "binary",
    "day": "date",
    "at": "timestamp",
    "instant": "timestamp with local time zone",
    "counts": "array<bigint>",
    "point": "struct<x:int,label:string>",
}
ROWS = [
    (
        1,
        2**62 + 1,
        True,
        0.1,
        Decimal("12.50"),
        "日本",
        b"\xff",
        date(2024, 1, 31),
        datetime(9999, 12, 31, 1, 2, 3, 4),
        datetime(2024, 7, 1, tzinfo=UTC),
        [2**62 + 1, None],
        {"x": 1, "label": None},
    ),
    (2, *[None] * 11),
]


@pytest.mark.parametrize("convert", ["to_arrow", "to_arrow_reader", "to_polars", "hold"])
def test_round_trip(db, convert):
    assert db.ingest("t", HeldResult.from_rows(TYPES, ROWS)) == 2
    db.ingest("copy", getattr(db.duplicate().execute("SELECT * FROM t"), convert)())
    copy = db.execute("SELECT * FROM copy ORDER BY id")
    assert dict(column[:2] for column in copy.description) == TYPES
    assert copy.fetchall() == ROWS


def test_pandas_stays_exact(local):
    held = HeldResult.from_rows(TYPES, ROWS)
    frame = held.to_pandas()
    assert list(map(str, frame.dtypes[:4])) == ["int8", "Int64", "boolean", "float64"]
    assert (frame.big[0], frame.counts[0], frame.price[0]) == (2**62 + 1, ROWS[0][10], ROWS[0][4])
    assert frame.day[0] == pd.Timestamp("2024-01-31")
    local.ingest("t", frame.drop(columns="day"))
    rows = local.execute("SELECT * FROM t ORDER BY id").fetchall()
    assert rows == [row[:7] + row[8:] for row in ROWS]


def test_frames_can_be_changed(local):
    frame = local.execute("SELECT 1L AS n, 0.5D AS x, current_timestamp AS at").to_pandas()
    frame.loc[0] = [2, 1.5, pd.Timestamp(0)]
    assert list(frame.loc[0]) == [2, 1.5, pd.Timestamp(0)]


def test_only_a_named_index_is_kept(local):
    frame = pd.DataFrame({"k": ["a", "b"], "n": [1, 2], "c": pd.Categorical(["x", None])})
    local.ingest("filtered", frame[frame.n > 1])
    local.ingest("indexed", frame.set_index("k"))
    assert local.execute("SELECT * FROM filtered").fetchall() == [("b", 2, None)]
    assert local.execute("SELECT * FROM indexed").columns == ["k", "n", "c"]


def test_no_rows_and_repeated_names(local):
    result = local.execute("SELECT 1 AS a, 2 AS a, 3 AS a_1 WHERE false").hold()
    assert list(result.to_pandas().columns) == ["a", "a", "a_1"]
    assert result.to_polars().columns == ["a", "a_2", "a_1"]


def test_other_libraries_read_a_result(db):
    make_numbers(db, 300_000)
    query, total = "SELECT n FROM numbers", sum(range(300_000))
    assert pl.DataFrame(db.execute(query))["n"].cast(pl.Int64).sum() == total
    assert sum(pa.table(db.execute(query))["n"].to_pylist()) == total
    assert duckdb.from_arrow(db.execute(query)).sum("n").fetchall() == [(total,)]


def test_rows_are_read_once_unless_held(local):
    make_numbers(local, 5)
    result = local.execute("SELECT n FROM numbers ORDER BY n")
    result.fetchone()
    held = result.hold()
    with pytest.raises(colonnade.ProgrammingError, match="already been read"):
        result.to_pandas()
    local.close()
    assert (len(held), held.read().fetchone()) == (4, (1,))
    assert [n for (n,) in held] == held.to_arrow()["n"].to_pylist() == [1, 2, 3, 4]


def test_a_stream_leaves_no_part_to_pass_for_the_whole(local):
    make_numbers(local, 300_000)
    result = local.execute("SELECT n FROM numbers")
    reader = result.to_arrow_reader()
    first = reader.read_next_batch()
    for read in result.fetchall, result.to_polars:
        with pytest.raises(colonnade.ProgrammingError, match="already been read"):
            read()
    assert repr(result) == "<Already read>"
    assert len(first) + len(reader.read_all()) == 300_000


@pytest.mark.parametrize("value", ["create_union(0, 1, 'a')", "array(INTERVAL 3 MONTHS)"])
def test_types_that_polars_lacks(local, value):
    with pytest.raises(colonnade.NotSupportedError, match="column 'c'"):
        local.execute(f"SELECT {value} AS c").to_polars()


def test_time_unit(local):
    fine = local.execute("SELECT array(TIMESTAMP '2024-01-01 00:00:00.000000001') AS at").hold()
    assert fine.to_arrow()["at"].type.value_type == pa.timestamp("ns")
    with pytest.raises(colonnade.DataError, match="column 'at'"):
        fine.to_polars("us")


@pytest.mark.parametrize(
    "read",
    [
        lambda result: result.to_pandas(),
        lambda result: result.to_polars(),
        lambda result: list(result.to_arrow_reader()),
    ],
)
def test_a_stream_raises_our_errors(local, read):
    with pytest.raises(colonnade.DataError, match="not UTF-8"):
        read(local.execute("SELECT ?", ["\udcff"]))
    make_numbers(local, 300_000)
    with pytest.raises(colonnade.DatabaseError):
        read(local.execute("SELECT n, assert_true(n < 299999) IS NULL FROM numbers"))


def test_modes(db):
    first, second = pl.DataFrame({"k": ["a"], "n": [1]}), pl.DataFrame({"n": [2], "k": ["a"]})
    with pytest.raises(colonnade.NotFoundError):
        db.ingest("t", first, "append")
    db.ingest("t", first)
    with pytest.raises(colonnade.AlreadyExistsError):
        db.ingest("t", first)
    db.ingest("t", second, "append")
    db.ingest("t", db.execute("SELECT k, sum(n) AS total FROM t GROUP BY k"), "replace")
    assert db.execute("SELECT * FROM t").fetchall() == [("a", 3)]
    for frame in first, second:
        db.ingest("keyed", frame, "create_append", key="k")
    assert db.execute("SELECT * FROM keyed").fetchall() == [("a", 2)]


def test_parts_are_read_on_the_calling_thread(db):
    # sqlite3 refuses any other.
    source = sqlite3.connect(":memory:")
    parts = (HeldResult.from_rows({"n": "int"}, source.execute("SELECT ?", [n])) for n in range(3))
    assert db.ingest("t", parts) == 3
    source.close()


def test_a_failing_part_writes_nothing(db):
    def parts(second):
        yield pa.table({"n": [1]})
        yield second()

    for second, error, message in [
        (lambda: 1 / 0, ZeroDivisionError, "zero"),
        (lambda: [1], TypeError, "not list"),
        (lambda: pa.table({"n": ["a"]}), colonnade.ProgrammingError, "Part 2"),
        (lambda: db.execute("SELECT 1L AS n"), colonnade.ProgrammingError, "duplicate"),
    ]:
        with pytest.raises(error, match=message):
            db.ingest("t", parts(second))
    assert db.execute("SHOW TABLES").fetchall() == []


@pytest.mark.parametrize(
    ("sql_type", "value"),
    [("tinyint", 128), ("int", "1"), ("int", 1.5), ("date", 3), ("array<int>", "ab")],
)
def test_from_rows_refuses_a_wrong_value(sql_type, value):
    with pytest.raises(colonnade.DataError, match="column 'c'"):
        HeldResult.from_rows({"c": sql_type}, [(value,)])


def test_strings_of_every_length_and_repeated_ones_arrive_whole(local):
    texts = [None if n % 7 == 3 else "é" * (n % 2) + "x" * (n % 23) for n in range(5000)]
    parts = [["p", "a partition's long name", None][n * 3 // len(texts)] for n in range(len(texts))]
    source = pa.table({"n": range(len(texts)), "s": texts, "part": parts})
    local.ingest("t", source, partition_by=["part"])
    query = """SELECT n, s, part, 'the same long constant' AS c, CAST(NULL AS string) AS blank,
        CAST(s AS binary) AS b, array(s, part) AS pair FROM t"""
    expected = [
        (n, s, part, "the same long constant", None, None if s is None else s.encode(), [s, part])
        for n, (s, part) in enumerate(zip(texts, parts, strict=True))
    ]
    table = local.execute(query).to_arrow()
    table.validate(full=True)
    assert [tuple(row.values()) for row in table.sort_by("n").to_pylist()] == expected
    assert local.execute(query).to_polars().sort("n").rows() == expected
