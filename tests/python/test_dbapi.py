import pickle
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import colonnade
import numpy as np
import pandas as pd
import pytest
from colonnade import connect, hustle
from python_support import make_numbers
from reach import url_of

VALUES = [
    None,
    True,
    -(2**63),
    2**63 - 1,
    0.1,
    float("inf"),
    Decimal("-12.05"),
    Decimal("1234567890123456789012345678.0123456789"),
    "",
    "it's ? \\ \0 ${x} 日本",
    "not UTF-8: \udcff",
    b"\x00\xff",
    date(1, 1, 1),
    datetime(9999, 12, 31, 23, 59, 59, 999999),
    datetime(1969, 12, 31, 23, 59, 59, 1),
    datetime(2024, 7, 1, 12, tzinfo=UTC),
    timedelta(days=-3, microseconds=7),
]


def value_of(db, expression, *parameters):
    ((value,),) = db.execute(f"SELECT {expression}", parameters)
    return value


def test_every_exported_name_exists():
    names = {name: getattr(colonnade, name) for name in colonnade.__all__}
    assert all(names[name] is getattr(hustle, name) for name in hustle.__all__)
    assert (names["apilevel"], names["paramstyle"]) == ("2.0", "qmark")


def test_parameters_come_back_exactly(db):
    for value in VALUES:
        assert repr(value_of(db, "?", value)) == repr(value)


def test_parameters_of_other_classes(local):
    tokyo = datetime(2024, 1, 1, 9, tzinfo=timezone(timedelta(hours=9)))
    for given, expected in [
        (2**70, Decimal(2**70)),
        (tokyo, datetime(2024, 1, 1, tzinfo=UTC)),
        (bytearray(b"a"), b"a"),
        (np.int16(3), 3),
        (np.float32(0.5), 0.5),
        (np.True_, True),
        (pd.NA, None),
        (pd.NaT, None),
    ]:
        assert repr(value_of(local, "?", given)) == repr(expected)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("a", "tuple or a list"),
        ({"a": 1}, "tuple or a list"),
        ([object()], "parameter 1, a value of type object"),
        ([np.datetime64(1, "ns")], "datetime64"),
        ([Decimal("NaN")], "NaN"),
        ([1, 2], "parameter"),
        ([], "parameter"),
    ],
)
def test_bad_parameters(local, parameters, message):
    with pytest.raises(colonnade.ProgrammingError, match=message):
        local.execute("SELECT ?", parameters)


def test_nested_values(db):
    nested = "array(named_struct('d', DATE '2024-01-31', 'm', map('a\\001', 1.50)), NULL)"
    expected = [{"d": date(2024, 1, 31), "m": {"a\x01": Decimal("1.50")}}, None]
    assert value_of(db, nested) == expected
    assert value_of(db, "create_union(1, 5, 'a')") == {1: "a"}
    assert value_of(db, "INTERVAL '1-6' YEAR TO MONTH") == 18


def test_nanoseconds_are_kept(local):
    text = "1969-12-31 23:59:59.000000001"
    time = pickle.loads(pickle.dumps(value_of(local, f"TIMESTAMP '{text}'")))
    assert (str(time), time.nanosecond) == (text, 1)
    for parameter in time, pd.Timestamp(text):
        assert value_of(local, "CAST(? AS string)", parameter) == text
    span = pickle.loads(pickle.dumps(value_of(local, "?", pd.Timedelta(-1))))
    assert (span, span.nanoseconds) == (timedelta(microseconds=-1), 999)


def test_cursor(db):
    cursor = db.cursor()
    assert (cursor.description, cursor.rowcount, cursor.connection) == (None, -1, db)
    cursor.execute("CREATE TABLE t (id int, price decimal(5,2), name varchar(9), at timestamp)")
    with pytest.raises(colonnade.ProgrammingError, match="no rows to read"):
        cursor.fetchone()
    cursor.executemany("INSERT INTO t VALUES (?, ?, 'a', NULL)", ((n, n) for n in range(5)))
    assert cursor.rowcount == 5
    assert cursor.execute("DELETE FROM t WHERE id = ?", [4]).rowcount == 1

    cursor.execute("SELECT * FROM t ORDER BY id")
    assert cursor.description[1] == ("price", "decimal(5,2)", None, None, 5, 2, None)
    kinds = [colonnade.NUMBER, colonnade.NUMBER, colonnade.STRING, colonnade.DATETIME]
    assert [column[1] for column in cursor.description] == kinds
    assert cursor.description[0][1] != colonnade.STRING
    assert cursor.fetchone() == (0, Decimal(0), "a", None)
    assert [row[0] for row in [*cursor.fetchmany(), next(cursor), *cursor.fetchmany(9)]] == [
        1,
        2,
        3,
    ]
    assert (cursor.fetchone(), cursor.fetchall(), cursor.rowcount) == (None, [], 4)

    with pytest.raises(colonnade.ProgrammingError, match="line 1, column"):
        cursor.execute("SELEKT")
    assert cursor.description is None
    cursor.close()
    with pytest.raises(colonnade.InterfaceError, match="closed"):
        cursor.execute("SELECT 1")


def test_results_interleave(db):
    make_numbers(db, 200_000)
    up, down = (db.execute(f"SELECT n FROM numbers ORDER BY n {way}") for way in ("ASC", "DESC"))
    assert [a + b for (a,), (b,) in zip(up, down, strict=True)] == [199_999] * 200_000


def test_errors_have_classes(db):
    db.execute("CREATE TABLE t (id bigint NOT NULL)")
    for statement, error in [
        ("SELECT * FROM missing", colonnade.NotFoundError),
        ("CREATE TABLE t (id int)", colonnade.AlreadyExistsError),
        ("INSERT INTO t VALUES (NULL)", colonnade.IntegrityError),
        ("SELECT * FROM t NATURAL JOIN t", colonnade.NotSupportedError),
        ("SELECT `\udcff`", colonnade.ProgrammingError),
    ]:
        with pytest.raises(error):
            db.execute(statement)


def test_executemany_is_atomic(db):
    db.execute("CREATE TABLE t (id int NOT NULL)")
    with pytest.raises(colonnade.IntegrityError):
        db.executemany("INSERT INTO t VALUES (?)", [(1,), (None,)])
    assert db.executemany("INSERT INTO t VALUES (?)", []).rowcount == 0
    assert value_of(db, "count(*) FROM t") == 0


def test_a_late_failure_is_not_taken_for_the_end(local):
    make_numbers(local, 300_000)
    result = local.execute("SELECT assert_true(n < 299999) FROM numbers")
    for _ in range(2):
        with pytest.raises(colonnade.DatabaseError):
            result.fetchall()


def test_rollback_does_not_pretend(local):
    local.execute("SET colonnade.threads=1")
    local.execute("SELECT 1")
    local.rollback()
    local.execute("CREATE TABLE t (id int)")
    with pytest.raises(colonnade.NotSupportedError, match="cannot be rolled back"):
        local.rollback()
    local.execute("INSERT INTO t VALUES (1)")
    local.commit()
    local.rollback()


@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")
def test_read_sql(local):
    frame = pd.read_sql("SELECT ? AS n, 'a' AS s", local, params=(7,))
    assert frame.to_dict("records") == [{"n": 7, "s": "a"}]


def test_logging_in(serve):
    server = serve(users={"ann": ("secret", "read:default")})
    with pytest.raises(colonnade.OperationalError):
        connect(url_of(server, "ann"), password="wrong")
    with connect(url_of(server, "ann:secret")) as db:
        assert "secret" not in repr(db)
        with pytest.raises(colonnade.OperationalError, match="ann"):
            db.duplicate().execute("CREATE TABLE t (id int)")


def test_showing_takes_no_rows(db):
    make_numbers(db, 100)
    result = db.execute("SELECT n, ? AS `<b>` FROM numbers ORDER BY n", ["<script>\x1b\udcff"])
    assert repr(result).splitlines()[:4] == [
        "  n  <b>",
        "int  string",
        "---  ----------------",
        "  0  <script>\\x1b\\xff",
    ]
    html = result._repr_html_()
    assert (html.count("&lt;script&gt;"), "<b>" in html, "first 20" in html) == (20, False, True)
    assert len(result.fetchall()) == 100
    assert "after 100 already read" in repr(result)
    assert repr(db.execute("INSERT INTO numbers VALUES (1)")) == "<1 row written>"
