"""What Splout's users write, what must be refused, and the limits."""

import pytest
from serving_support import (
    THROUGH_SQLITE,
    Reader,
    connect,
    expected_rows,
    probe,
    write_partition,
)

SCRIPT = """
CREATE TABLE city(id INTEGER, name TEXT, code TEXT, date TEXT, count INTEGER, area REAL, key TEXT);
CREATE INDEX idx_city_codename ON city(code, name);
CREATE INDEX name_nocase ON city(name COLLATE NOCASE);
CREATE INDEX partial ON city(count) WHERE count > 5;
CREATE INDEX computed ON city(count + 1);
INSERT INTO city VALUES
  (1, 'Tokyo', 'JPN', '20120102', 9, 0.1, 'a'), (2, 'Osaka', 'JPN', '20120101', 4, 0.2, 'b'),
  (3, 'Évry', 'FRA', '20120101', 4, 1e100, 'c'), (4, 'toulouse', 'FRA', '9', 9, 1.0, NULL),
  (5, 'Tours', 'FRA', '20120103', NULL, -1e100, 'code'), (6, 'Köln', 'DEU', '10', 4, 9e999, 'x');
CREATE TABLE huge(n INTEGER);
INSERT INTO huge VALUES (9223372036854775807), (1), (-9223372036854775808);
CREATE TABLE "odd ""name"(a NOT NULL DEFAULT 3, b NUMERIC, c BLOB, d AS (b * 2),
                          e TEXT COLLATE RTRIM);
INSERT INTO "odd ""name" VALUES (1, '2', x'00', 'x '), ('1', 2.5, x'', 'x'), (1.5, 'b', 'c', 'y');
CREATE TABLE keyed(id INTEGER PRIMARY KEY AUTOINCREMENT, v TEXT UNIQUE);
INSERT INTO keyed VALUES (-5, 'z'), (10, 'y'), (9000000000, 'x');
CREATE TABLE bare(a TEXT, b INTEGER, PRIMARY KEY (b DESC, a)) WITHOUT ROWID;
INSERT INTO bare VALUES ('p', 1), ('q', 2), ('o', 1);
CREATE TABLE numbers(n INTEGER, text TEXT);
WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 30000)
INSERT INTO numbers SELECT n, 't' || (n * 7919 % 30000) FROM c;
CREATE VIEW french AS SELECT name FROM city WHERE code = 'FRA';
CREATE TRIGGER never AFTER DELETE ON city BEGIN SELECT 1; END;
"""
FOR_EVER = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "


@pytest.fixture(scope="module")
def database():
    made = connect()
    made.executescript(SCRIPT)
    return made


@pytest.fixture(scope="module")
def partition(database, tmp_path_factory):
    return write_partition(tmp_path_factory.mktemp("dialect"), 0, database)


@pytest.fixture(scope="module")
def reader(partition):
    with Reader([partition]) as opened:
        yield opened


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT * FROM city WHERE code = "JPN";',
        "select `date`, SUM(count) t FROM City c where c.code='FRA' group by `date` order by t",
        "SELECT c.*, ROWID, oid FROM city AS c WHERE rowid = 3",
        "SELECT MAX(rowid) FROM city",
        "SELECT COUNT( * ), min(date), max(key) FROM city",
        "SELECT DISTINCT(code) FROM city",
        "SELECT DISTINCT count FROM city LIMIT 2",
        "SELECT name FROM city WHERE name LIKE 'to%'",
        "SELECT name FROM city WHERE name LIKE 'é%'",
        "SELECT id FROM city WHERE date = 9 AND id = '4'",
        "SELECT id FROM city WHERE date > 10 LIMIT 1, 2",
        "SELECT id AS count FROM city ORDER BY count DESC",
        "SELECT *, id AS name FROM city ORDER BY name",
        "SELECT count(*) AS code FROM city GROUP BY code ORDER BY code",
        "SELECT date, sum(count) FROM city WHERE count = 4 GROUP BY date ORDER BY count(*) DESC",
        "SELECT count, count(key) FROM city GROUP BY 1 ORDER BY 2 DESC",
        "SELECT id FROM city ORDER BY count DESC LIMIT 3",
        "SELECT sum(area), avg(area), total(area) FROM city WHERE id < 6",
        "SELECT sum(area), max(area) FROM city",
        "SELECT sum(count), total(count), avg(count), min(name), count(*) FROM city WHERE id = 0",
        "SELECT id, name AS id FROM city",
        'SELECT * FROM "odd ""name" ORDER BY b DESC',
        "SELECT * FROM keyed WHERE rowid > 0",
        "SELECT * FROM keyed WHERE id = 10",
        "SELECT * FROM bare",
    ],
)
def test_simple_queries_skip_sqlite_and_give_its_rows_in_its_order(database, reader, sql):
    assert reader.ask(sql)["direct"]
    for text in (sql, THROUGH_SQLITE + sql):
        actual = [sorted(row.items()) for row in reader.rows(text)]
        assert repr(actual) == repr([sorted(row.items()) for row in expected_rows(database, sql)])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1",
        'SELECT id FROM city WHERE key = "code" OR code = "key"',
        'SELECT id FROM city WHERE key = "key"',
        'SELECT id AS "FRA" FROM city WHERE code = "FRA"',
        "SELECT name, max(count) FROM city",
        "SELECT name || '!', count(distinct code) FROM city GROUP BY count",
        "SELECT a.name, b.name AS other FROM city a, city b WHERE a.date = b.date AND a.id < b.id",
        "SELECT * FROM (SELECT code FROM city GROUP BY code HAVING count(*) > 1)",
        "SELECT id FROM city WHERE date = CAST('009' AS INTEGER)",
        "SELECT id FROM city WHERE id = ' 4.0' OR id = 0x2",
        "SELECT id FROM city WHERE id = - -1",
        "SELECT name FROM city ORDER BY name COLLATE NOCASE",
        "SELECT id, rank() OVER (ORDER BY count) FROM city",
        "SELECT * FROM french",
        "SELECT avg(n), total(n) FROM huge",
        'SELECT typeof(a), typeof(b), typeof(c), d FROM "odd ""name"',
        'SELECT count(*) FROM "odd ""name" WHERE e = \'x\' GROUP BY a',
        'SELECT sum(b) FROM "odd ""name" WHERE a = 1',
        "SELECT name FROM city WHERE id IN (SELECT value FROM json_each('[1, 3]'))",
        "SELECT count(*) FROM numbers a, numbers b WHERE a.text = 't' || b.n",
        "SELECT type, name, tbl_name, sql FROM sqlite_master",
        "SELECT count(*) FROM SQLITE_SCHEMA",
        "SELECT m.name, i.name AS i FROM sqlite_master m, pragma_index_list(m.name) i",
        "PRAGMA table_info(city)",
        'PRAGMA table_info("odd ""name")',
        "PRAGMA index_list(city);",
        "PRAGMA index_info(name_nocase)",
    ],
)
def test_other_queries_are_answered_by_sqlite(database, reader, sql):
    reply = reader.ask(sql)
    assert reply.get("error") is None
    assert not reply["direct"]
    assert repr(reply["result"]) == repr(expected_rows(database, sql))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM city",
        "SELECT * FROM city WHERE rowid = 2",
        "SELECT * FROM city c WHERE code = 'FRA' AND name > 'T' ORDER BY id",
        "SELECT name FROM city WHERE name LIKE 'to%'",
        "SELECT code, count(*) FROM city GROUP BY code",
    ],
)
def test_query_plans_read_as_sqlites(database, reader, sql):
    explain = "EXPLAIN QUERY PLAN " + sql
    expected = [row["detail"] for row in expected_rows(database, explain)]
    assert [row["detail"] for row in reader.rows(explain)] == expected


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT sum(n) FROM huge", "integer overflow"),
        ("SELECT nothing_here FROM city", "no such column"),
        ("SELECT * FROM nowhere", "no such table"),
        ("SELECT id FROM city ORDER BY sum(id)", "misuse of aggregate"),
        ("SELECT id FROM city GROUP BY 2", "out of range"),
        ("SELECT id FROM city c WHERE city.id = 1", "no such column"),
        ("SELECT id FROM city WHERE", "incomplete input"),
        ("SELECT id FROM city WHERE name = 'x", "unrecognized token"),
        (" ; -- nothing", "no SQL"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT * FROM city, sqlite_master", "both the schema"),
        ("SELECT * FROM city WHERE id = ?", "has 1 parameters, and was given 0"),
        ("SELECT zeroblob(40000000)", "too big"),
        ("SELECT '" + "x" * 2**18 + "'", "text passed the limit"),
        ("DELETE FROM city", "read-only"),
        ("UPDATE city SET id = 1", "read-only"),
        ("INSERT INTO city(id) VALUES (1) RETURNING id", "read-only"),
        ("DROP TABLE city", "read-only"),
        ("DROP TABLE IF EXISTS nowhere", "read-only"),
        ("CREATE TEMP VIEW city AS SELECT 1", "read-only"),
        ("CREATE TEMP TABLE t(x)", "read-only"),
        ("ATTACH ':memory:' AS other", "read-only"),
        ("VACUUM", "read-only"),
        ("ANALYZE", "read-only"),
        ("BEGIN", "read-only"),
        ("SELECT 1; PRAGMA case_sensitive_like = true", "init statements"),
        ("PRAGMA case_sensitive_like = true", "init statements"),
        ("SELECT * FROM pragma_database_list", "pragmas"),
        ("SELECT load_extension('x')", "not authorized"),
        ("SELECT * FROM sqlite_stmt", "no such table"),
    ],
    ids=lambda text: text[:40],
)
def test_errors_leave_nothing_behind(reader, sql, message):
    assert message in reader.error(sql)
    assert reader.rows("SELECT count(*) n, 'a' LIKE 'A' l FROM city") == [{"n": 6, "l": 1}]


@pytest.mark.parametrize(
    ("links", "step"), [(2, "~" * 460), (20, "~" * 900), (900, "")], ids=["short", "long", "linked"]
)
def test_deep_queries_fit_the_stack(reader, links, step):
    chain = ",".join(f"t{i + 1} AS(SELECT {step}x x FROM t{i})" for i in range(links))
    sql = f"WITH t0 AS(SELECT id x FROM city),{chain} SELECT max(x) m FROM t{links}"
    assert reader.rows(sql) == [{"m": 6}]


def test_long_patterns_fit_the_stack(reader):
    sql = "SELECT printf('%.20000c', 'a') LIKE ? AS matches"
    assert reader.rows(sql, ["%a" * 2000]) == [{"matches": 1}]
    assert "too complex" in reader.error(sql, ["%a" * 20000])


def test_only_ascii_letters_have_case(reader):
    assert reader.rows(
        "SELECT upper('évry') u, lower('KÖLN') l, 'É' LIKE 'é' m, upper(NULL) n"
    ) == [{"u": "éVRY", "l": "kÖln", "m": 0, "n": None}]


def test_json_is_valid_whatever_the_bytes(reader):
    sql = """SELECT CAST(x'41e9c3a9eda080c0af0a22' AS TEXT) `a"`,
             x'ff00' b, 1e22 c, -9e999 d, 2.0 e"""
    assert repr(reader.rows(sql)) == repr(
        [
            {
                'a"': 'A\ufffdé\ufffd\ufffd\ufffd\ufffd\ufffd\n"',
                "b": "/wA=",
                "c": 1e22,
                "d": "-Infinity",
                "e": 2.0,
            }
        ]
    )


@pytest.mark.parametrize("start", ["", THROUGH_SQLITE])
def test_parameters(reader, start):
    by_name = start + "SELECT id FROM city WHERE code = :code AND id > @id"
    for code, expected in [("JPN", [2]), ("DEU", [6]), ("' OR ''='", [])]:
        assert [row["id"] for row in reader.rows(by_name, {"code": code, "@id": 1})] == expected
    assert ":code was given no value" in reader.error(by_name, {"id": 1})
    assert reader.rows(start + "SELECT id FROM city WHERE id = ?2 LIMIT ?1", [5, 3]) == [{"id": 3}]
    assert "given 2" in reader.error(start + "SELECT id FROM city WHERE id = ?", [1, 2])


@pytest.mark.parametrize("start", ["", THROUGH_SQLITE])
@pytest.mark.parametrize("end", ["", "ORDER BY name DESC", "GROUP BY id", "LIMIT 7"])
def test_too_many_rows_are_an_error(reader, start, end):
    assert len(reader.rows(f"{start}SELECT id FROM city {end}", rows=6)) == 6
    assert "limit of 5 rows" in reader.error(f"{start}SELECT id FROM city {end}", rows=5)


def test_limits_of_time_and_memory(reader):
    assert "time limit" in reader.error(FOR_EVER + "SELECT count(*) FROM c", millis=20)
    assert "time limit" in reader.error("SELECT max(text) FROM numbers", millis=0)
    assert reader.error("SELECT 1", millis=-1) == "Cancelled"
    assert "memory limit" in reader.error("SELECT length(randomblob(2000000))", memory=2**20)
    many = ", ".join(f"(SELECT max(id) + {i} FROM city)" for i in range(200))
    assert "memory limit" in reader.error(f"SELECT {many}", memory=2**22)
    assert "result passed" in reader.error("SELECT * FROM numbers", memory=2**16)
    assert "no partition 1" in reader.error("SELECT 1", shard=1)


def test_sqlite_takes_over_groups_that_outgrow_memory(database, reader):
    sql = "SELECT text, sum(n) FROM numbers GROUP BY text ORDER BY 2 LIMIT 2"
    reply = reader.ask(sql, memory=6 << 20)
    assert not reply["direct"]
    assert reply["result"] == expected_rows(database, sql)


def test_init_statements(partition):
    init = """PRAGMA cache_size = 20; PRAGMA case_sensitive_like = true; SELECT * FROM city;
              CREATE TEMP VIEW small AS SELECT name FROM city WHERE name LIKE 'to%'"""
    with Reader([partition], init) as reader:
        assert reader.rows("SELECT * FROM small") == [{"name": "toulouse"}]
        assert reader.rows("SELECT id FROM city WHERE name LIKE 'To%'") == [{"id": 1}, {"id": 5}]
        assert reader.rows("SELECT 1 FROM sqlite_master WHERE name LIKE 'CITY'") == []
    for refused in [
        "DELETE FROM city",
        "PRAGMA writable_schema = 1",
        "CREATE TEMP VIEW city AS SELECT 1",
        "nonsense",
    ]:
        assert f"`{refused}` failed" in probe("query", refused, partition)
