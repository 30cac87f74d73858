"""A partition's file: its size, and what happens when it is wrong."""

import random

import pytest
from serving_support import Reader, connect, expected_rows, probe, write_partition


def counts(indexes=""):
    database = connect()
    database.executescript(f"""
        CREATE TABLE t(page TEXT, hour INTEGER, views INTEGER); {indexes};
        WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c LIMIT 40000)
        INSERT INTO t SELECT printf('Page_%05d', n / 500), n % 500, n * 7919 % 101 FROM c""")
    return database


def test_an_index_in_the_order_of_insertion_takes_no_space(tmp_path):
    plain = write_partition(tmp_path, 0, counts(), how="append")
    indexed = write_partition(tmp_path, 1, counts("CREATE INDEX i ON t(page, hour)"), how="append")
    assert indexed.stat().st_size < plain.stat().st_size + 200
    assert plain.stat().st_size < (tmp_path / "0.sqlite").stat().st_size / 4


def test_long_values_and_many_columns(tmp_path):
    database = connect()
    database.executescript(f"""
        CREATE TABLE t({", ".join(f"c{i} INTEGER" for i in range(70))}, body TEXT);
        CREATE INDEX i ON t(c69 DESC, body);
        WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c LIMIT 700)
        INSERT INTO t(c0, c68, c69, body) SELECT n, -n, n % 50, printf('%30000d', n) FROM c""")
    with Reader([write_partition(tmp_path, 0, database, how="append")]) as reader:
        for sql in [
            "SELECT c68, body FROM t WHERE c69 = 7",
            "SELECT c68, rowid, trim(body) FROM t WHERE c69 > 47 ORDER BY c69, body DESC",
            "SELECT c0, length(body) FROM t WHERE rowid BETWEEN 250 AND 520",
        ]:
            assert reader.rows(sql) == expected_rows(database, sql)


def test_any_damage_is_found(tmp_path):
    path = write_partition(tmp_path, 0, counts(), how="append")
    whole = path.read_bytes()
    assert probe("verify", path) == ""
    rng = random.Random(1)
    for place in [0, *rng.sample(range(len(whole)), 6), *range(len(whole) - 48, len(whole), 4)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 2]) + whole[place + 1 :])
        expected = "newer Colonnade" if place == len(whole) - 8 else "damaged"
        assert expected in probe("verify", path)
    for length in [0, 10, len(whole) // 2, len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert "damaged" in probe("verify", path)


@pytest.mark.parametrize("sql", ["SELECT max(page) FROM t", "SELECT max(page || '') FROM t"])
def test_a_query_reports_damage_that_it_meets(tmp_path, sql):
    path = write_partition(tmp_path, 0, counts(), how="append")
    path.write_bytes(path.read_bytes().replace(b"Page_00040", b"Page_99999"))
    with Reader([path]) as reader:
        assert "damaged" in reader.error(sql)
        assert reader.rows("SELECT page FROM t WHERE rowid = 1") == [{"page": "Page_00000"}]


def test_what_is_not_a_tablespace_is_named(tmp_path):
    first = write_partition(tmp_path, 0, counts())
    other = write_partition(tmp_path, 1, counts("CREATE INDEX i ON t(views)"))
    assert "is a SQLite file" in probe("verify", tmp_path / "0.sqlite")
    assert "Partitions 0 and 1 differ" in probe("query", "", first, other)
    connect(tmp_path / "0.sqlite").execute("CREATE VIRTUAL TABLE words USING fts5(body)")
    assert "virtual table words" in probe("copy", tmp_path / "0.sqlite", tmp_path / "2.db")
    assert not (tmp_path / "2.db").exists()
