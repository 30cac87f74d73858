"""Session::Ingest and ExecuteMany, embedded and through a server, with pyarrow as the producer."""

import datetime as dt
import random
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from colonnade import AlreadyExistsError, CancelledError, Error, NotFoundError, connect

LONG = "a string that is too long to lie within its view, é"
EARLY, LATE = dt.datetime(1, 1, 1), dt.datetime(9999, 12, 31, 23, 59, 59)
NOON = dt.datetime(2024, 2, 29, 12, tzinfo=dt.UTC)
LISTS = [[1, None], [], [3, 4, 5]]

# Each Arrow type, the SQL type that it becomes, and values.
TYPES = [
    (pa.bool_(), "boolean", [True, False]),
    (pa.int8(), "tinyint", [-128, 127]),
    (pa.int16(), "smallint", [-(2**15), 2**15 - 1]),
    (pa.int32(), "int", [-(2**31), 2**31 - 1]),
    (pa.int64(), "bigint", [-(2**63), 2**63 - 1]),
    (pa.uint8(), "smallint", [0, 255]),
    (pa.uint16(), "int", [0, 2**16 - 1]),
    (pa.uint32(), "bigint", [0, 2**32 - 1]),
    (pa.uint64(), "decimal(20,0)", [0, 2**64 - 1]),
    (pa.float16(), "float", list(np.float16([-1.5, 65504, 6e-8, np.inf]))),
    (pa.float32(), "float", [0.1, -np.inf]),
    (pa.float64(), "double", [0.1, 5e-324, 1e308]),
    (pa.decimal32(5, 2), "decimal(5,2)", [Decimal("-999.99")]),
    (pa.decimal64(18, 0), "decimal(18,0)", [10**18 - 1]),
    (pa.decimal128(10, 3), "decimal(10,3)", [Decimal("-1.5"), 7]),
    (pa.decimal128(38, 0), "decimal(38,0)", [10**38 - 1, 1 - 10**38]),
    (pa.decimal256(30, 1), "decimal(30,1)", [-(10**28), 1]),
    *((t, "string", ["", "abc", LONG]) for t in (pa.utf8(), pa.large_utf8(), pa.string_view())),
    *((t, "binary", [b"", b"\0\xff" * 9]) for t in (pa.binary(), pa.binary_view())),
    (pa.binary(2), "binary", [b"ab", b"\0\1"]),
    (pa.date32(), "date", [EARLY.date(), LATE.date()]),
    (pa.date64(), "date", [EARLY.date(), LATE.date()]),
    *((pa.timestamp(unit), "timestamp", [EARLY, LATE]) for unit in ("s", "ms", "us")),
    (pa.timestamp("ns"), "timestamp", [dt.datetime(1969, 12, 31, 23, 59, 59, 999_999)]),
    (pa.timestamp("ms", "Asia/Tokyo"), "timestamp with local time zone", [NOON]),
    (pa.duration("s"), "interval_day_time", [dt.timedelta(days=-3, seconds=5)]),
    (pa.month_day_nano_interval(), "interval_year_month", [pa.MonthDayNano([-14, 0, 0])]),
    (pa.dictionary(pa.int8(), pa.utf8()), "string", ["x", LONG]),
    (pa.dictionary(pa.uint32(), pa.int64()), "bigint", [7, -7]),
    (pa.null(), "string", []),
    *(
        (kind(pa.int32()), "array<int>", LISTS)
        for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    ),
    (pa.list_(pa.float64(), 2), "array<double>", [[1.5, None], [0.25, 2]]),
    (pa.map_(pa.utf8(), pa.list_(pa.int8())), "map<string,array<tinyint>>", [[("k", [1])], []]),
    (
        pa.struct({"a": pa.utf8(), "b": pa.struct({"c": pa.date32()})}),
        "struct<a:string,b:struct<c:date>>",
        [{"a": "\0\1", "b": {"c": LATE.date()}}, {"a": None, "b": None}],
    ),
]


@pytest.fixture(params=["folder", "url"])
def db(request, tmp_path):
    location = tmp_path / "embedded"
    if request.param == "url":
        server = request.getfixturevalue("server")
        location = f"colonnade://{server.host}:{server.ports['http']}"
    with connect(location) as connection:
        yield connection


def rows(db, table):
    return db.execute(f"SELECT * FROM {table} ORDER BY 1").fetchall()


def stream(schema, batches):
    return pa.RecordBatchReader.from_batches(schema, batches)


def test_every_type_comes_back_from_sliced_arrays(db):
    chance = random.Random(1)
    count = 2500
    table = pa.table(
        {
            f"c{i}": pa.array(chance.choices([*values, None], k=count), kind)
            for i, (kind, _, values) in enumerate(TYPES)
        }
    )
    given = pa.concat_tables([table.slice(3, 2200), table.slice(2400, 0), table.slice(2411)])
    assert db.ingest("t", given) == len(given)
    assert [row[1] for row in db.execute("DESCRIBE t")] == [sql for _, sql, _ in TYPES]
    stored = db.execute("SELECT * FROM t").to_arrow("us")
    stored.validate(full=True)
    for name, (kind, _, _) in zip(given.column_names, TYPES, strict=True):
        assert stored[name].to_pylist() == given[name].to_pylist(), kind


def test_every_type_survives_a_restart(tmp_path):
    given = pa.table({f"c{i}": pa.array([[*v, None][0]], t) for i, (t, _, v) in enumerate(TYPES)})
    with connect(tmp_path) as db:
        db.ingest("t", given)
    with connect(tmp_path) as db:
        assert db.execute("SELECT * FROM t").to_arrow("us").to_pylist() == given.to_pylist()


def test_what_sql_cannot_hold_is_refused(db):
    duplicate_keys = pa.array([[("k", 1), ("k", 2)]], pa.map_(pa.utf8(), pa.int8()))
    for values, message in [
        (pa.array([dt.time(1)]), "time of day"),
        (pa.array([1], pa.decimal256(50, 0)), r"decimal\(50,0"),
        (pa.array([1], pa.int8()).cast(pa.bool8()), "extension type arrow.bool8"),
        (pa.RunEndEncodedArray.from_arrays([1], [5]), "run-end"),
        (pa.array([{"a": 1, "A": 2}]), "repeated name"),
        (pa.array([10**7], pa.date32()), "years 1 to 9999"),
        (pa.array([2**62], pa.timestamp("s")), "years 1 to 9999"),
        (pa.array([1]).view(pa.date64()), "time of day"),
        (pa.array([pa.MonthDayNano([1, 1, 0])]), "has days"),
        (duplicate_keys, "one key twice"),
    ]:
        with pytest.raises(Error, match=f"In column 'x'.*{message}"):
            db.ingest("t", pa.table({"x": values}))
    with pytest.raises(Error, match="two columns named 'a'"):
        db.ingest("t", pa.table({"a": [1], "A": [2]}))
    assert db.execute("SHOW TABLES").fetchall() == []


def test_appending_converts_only_what_fits_exactly(db):
    cases = [  # The column's type, a value that fits, what it becomes, and values that do not.
        ("tinyint", 127, 127, [128, 1.5, "1.5", "x", float("nan")]),
        ("bigint", 2.0**53, 2**53, [2.0**63, Decimal("0.5")]),
        ("double", 2**53, 2.0**53, [2**53 + 1, 2**63 - 1]),
        ("float", 0.1, pytest.approx(0.1), [0.123456789, 1e300]),
        ("decimal(4,2)", 0.1, Decimal("0.10"), [0.125, 100, "1.001"]),
        ("boolean", 1, True, [2, "yes"]),
        ("varchar(2)", 12, "12", ["abc", 123]),
        ("date", "2024-02-29", NOON.date(), ["2023-02-29", dt.datetime(2024, 1, 1, 1), 5]),
        ("array<tinyint>", [1], [1], [[300], "1"]),
        ("struct<a:int,b:int>", {"B": 1}, {"a": None, "b": 1}, [{"c": 1}]),
    ]
    for i, (kind, given, expected, misfits) in enumerate(cases):
        db.execute(f"CREATE TABLE t{i} (x {kind})")
        db.ingest(f"t{i}", pa.table({"X": [given, None]}), "append")
        for misfit in misfits:
            with pytest.raises(Error, match=r"In column 'x'.*(does not fit|cannot become)"):
                db.ingest(f"t{i}", pa.table({"x": [None, misfit]}), "append")
        assert db.execute(f"SELECT x FROM t{i}").fetchall() == [(expected,), (None,)], kind


def test_modes(db):
    one, two = pa.table({"a": [1], "b": ["x"]}), pa.table({"b": ["y"], "a": [2]})
    with pytest.raises(NotFoundError):
        db.ingest("t", one, "append")
    db.ingest("t", one, "create_append")
    db.ingest("default.T", two, "create_append")
    with pytest.raises(AlreadyExistsError):
        db.ingest("t", one)
    with pytest.raises(NotFoundError, match="no column 'c'"):
        db.ingest("t", pa.table({"c": [1]}), "append")
    assert rows(db, "t") == [(1, "x"), (2, "y")]

    db.ingest("t", two, temporary=True)
    assert rows(db, "t") == [("y", 2)]
    with db.duplicate() as other:
        assert len(rows(other, "t")) == 2
    db.execute("DROP TABLE t")

    for n, key in enumerate([None, "a", "a", None]):
        db.ingest("t", pa.table({"a": [n], f"v{n}": [True]}), "replace", key=key)
        assert rows(db, "t") == [(n, True)]
        assert db.tables() == (["t"] if key else [])
    assert db.ingest("t", one.slice(0, 0), "replace") == 0
    assert db.execute("SELECT * FROM t").columns == ["a", "b"]
    db.execute("CREATE VIEW v AS SELECT 1 a")
    with pytest.raises(Error, match="neither a managed nor a mapped"):
        db.ingest("v", one, "replace")


def test_partitions_defaults_and_constraints(db):
    db.ingest("p", pa.table({"day": ["mon", None, "mon"], "n": [1, 2, 3]}), partition_by=["day"])
    assert rows(db, "p") == [(1, "mon"), (2, None), (3, "mon")]
    assert len(db.execute("SHOW PARTITIONS p").fetchall()) == 2
    with pytest.raises(Error, match="empty string"):
        db.ingest("p", pa.table({"day": [""], "n": [4]}), "append")
    with pytest.raises(Error, match="not partitioned by n"):
        db.ingest("p", pa.table({"n": [4]}), "append", partition_by=["n"])

    db.execute("CREATE TABLE c (a int CHECK (a > 0), b string DEFAULT 'none')")
    db.ingest("c", pa.table({"a": [1]}), "append")
    with pytest.raises(Error, match="CHECK"):
        db.ingest("c", pa.table({"a": [2, 0]}), "append")
    assert rows(db, "c") == [(1, "none")]


def test_a_key_makes_a_wide_table_that_takes_upserts(db):
    first = pa.table({"v": [1, 2, 3], "k": ["a", "b", "a"], "s": ["x", "", "\\N"]})
    db.ingest("w", first, key="k")
    assert rows(db, "w") == [(2, "b", ""), (3, "a", "\\N")]
    db.ingest("w", pa.table({"k": ["a", "c"], "v": [None, 4]}), "append")
    assert rows(db, "w") == [(2, "b", ""), (4, "c", None), (None, "a", "\\N")]
    for data, message in [
        ({"k": [None], "v": [1]}, "row key"),
        ({"k": ["d"]}, "beside its key"),
        ({"k": ["d"], "v": [None], "s": [None]}, "only NULLs"),
    ]:
        with pytest.raises(Error, match=message):
            db.ingest("w", pa.table(data), "append")
    with pytest.raises(Error, match="would change when it is stored"):
        db.ingest("n", pa.table({"k": ["a"], "list": [["\\N"]]}), key="k")
    db.create_table("taken", ["d"])
    with pytest.raises(AlreadyExistsError, match="wide table"):
        db.ingest("taken", first, key="k")


@pytest.mark.parametrize("key", [None, "n"])
def test_a_stream_that_fails_or_is_cancelled_changes_nothing(db, key):
    batch = pa.record_batch({"n": np.arange(10_000), "v": np.ones(10_000)})
    db.ingest("t", pa.table(batch).slice(0, 1), key=key)

    def batches(end):
        yield from [batch] * 3
        end()

    for mode in "append", "replace":
        with pytest.raises((Error, ZeroDivisionError), match="division by zero"):
            db.ingest("t", stream(batch.schema, batches(lambda: 1 / 0)), mode, key=key)
        with pytest.raises(CancelledError):
            db.ingest("t", stream(batch.schema, batches(db.interrupt)), mode, key=key)
        assert rows(db, "t") == [(0, 1.0)]


def test_a_large_table_keeps_its_order(db):
    numbers = np.arange(1_200_000)
    given = pa.table({"n": numbers, "text": pa.array(numbers % 1000).cast(pa.large_utf8())})
    db.ingest("t", stream(given.schema, given.to_batches(70_001)))
    assert db.execute("SELECT * FROM t").to_arrow() == given


def test_many_rows_of_parameters_are_one_write(db):
    db.execute("CREATE TABLE t (n int NOT NULL, s string, c string) PARTITIONED BY (p int)")
    insert = "INSERT INTO t PARTITION (p = ?) VALUES (? + 1, ?, 'a\\tb')"
    given = [(n // 3000, n, str(n) if n % 7 else None) for n in range(5000)]
    with pytest.raises(Error, match="NOT NULL"):
        db.executemany(insert, [*given, (0, None, "")])
    with pytest.raises(Error, match="Row 2 of the parameters has 1"):
        db.executemany(insert, [given[0], (1,)])
    assert db.executemany(insert, given).rowcount == 5000
    assert rows(db, "t") == [(n + 1, s, "a\tb", p) for p, n, s in given]


@pytest.mark.parametrize("key", [None, "k"])
def test_repeated_changes(db, key):
    db.ingest("t", pa.table({"k": [1, 2, 3], "v": [10, 20, 30]}), key=key)
    update = "UPDATE t SET v = v + ? WHERE k = ?"
    with pytest.raises(Error, match="change the same row"):
        db.executemany(update, [(1, 2), (1, 1), (1, 1)])
    assert db.executemany(update, [(1, 1), (2, 2), (9, 9)]).rowcount == 2
    assert db.executemany("DELETE FROM t WHERE k = ?", [(3,), (4,)]).rowcount == 1
    assert db.executemany("INSERT INTO t SELECT k + ?, v FROM t", [(10,), (20,)]).rowcount == 4
    assert rows(db, "t") == [(base + k, 11 * k) for base in (0, 10, 20) for k in (1, 2)]
