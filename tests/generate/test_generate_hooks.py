"""Indexes and the statement hooks."""

import pytest

ROWS = "b\t2\na\t1\nd\t4\nc\t3\n"


def test_indexes_and_tuning(gen):
    table = gen.table(
        ROWS,
        indexes=["k", "v,k", "k"],
        initialStatements=["PRAGMA page_size=8192;", "pragma synchronous=OFF; PRAGMA cache_size=9"],
        finalStatements=["CREATE INDEX loose ON t(k COLLATE NOCASE);", "ANALYZE; VACUUM; -- done"],
    )
    space = gen.run(table)
    assert space.rows("SELECT sql FROM sqlite_master") == [
        ("CREATE TABLE t (k TEXT, v INTEGER)",),
        ("CREATE INDEX idx_t_k ON t(k)",),
        ("CREATE INDEX idx_t_vk ON t(v, k)",),
        ("CREATE INDEX loose ON t(k COLLATE NOCASE)",),
    ]
    assert space.rows("SELECT rowid FROM t WHERE k = 'D' COLLATE NOCASE") == [(3,)]


def test_each_step_runs_for_all_tables_before_the_next(gen):
    def hooks(name):
        note = "INSERT INTO log SELECT '{} {}', count(*) FROM {}"
        indexes = "sqlite_master WHERE type = 'index'"
        return {
            "initialStatements": [
                "CREATE TABLE IF NOT EXISTS log (step, n)",
                note.format("initial", name, "sqlite_master"),
            ],
            "preInsertStatements": [note.format("pre", name, "u")],
            "postInsertStatements": [
                note.format("post", name, f"u, (SELECT count(*) FROM {indexes})")
            ],
            "finalStatements": [note.format("final", name, indexes)],
            "indexes": ["k"],
        }

    space = gen.run(gen.table(ROWS, **hooks("t")), gen.table(ROWS, name="u", **hooks("u")))
    steps = [("initial", 1), ("pre", 0), ("post", 4), ("final", 2)]
    assert space.rows("SELECT * FROM log") == [(f"{s} {t}", n) for s, n in steps for t in "tu"]


@pytest.mark.parametrize(
    ("hook", "sql", "rows"),
    [
        ("postInsertStatements", "DELETE FROM t WHERE v < 4", [(4, "d", 4)]),
        ("finalStatements", "DELETE FROM t WHERE v < 4; VACUUM", [(1, "d", 4)]),
        (
            "finalStatements",
            "BEGIN; DELETE FROM t WHERE v > 1; UPDATE t SET v = 'x'",
            [(1, "a", "x")],
        ),
        (
            "preInsertStatements",
            "CREATE TRIGGER x BEFORE INSERT ON t WHEN new.v != 2 BEGIN SELECT raise(IGNORE); END",
            [(1, "b", 2)],
        ),
        (
            "preInsertStatements",
            "ALTER TABLE t ADD COLUMN w DEFAULT 9; ALTER TABLE t RENAME TO old;"
            "ALTER TABLE old RENAME TO t",
            [(n, k, n, 9) for n, k in enumerate("abcd", 1)],
        ),
        ("finalStatements", "ALTER TABLE t DROP COLUMN k", [(n, n) for n in range(1, 5)]),
    ],
)
def test_hooks_that_change_rows(gen, hook, sql, rows):
    space = gen.run(gen.table(ROWS, insertionOrderBy="k:asc", **{hook: [sql]}))
    assert space.rows("SELECT rowid, * FROM t ORDER BY rowid") == rows


def test_a_query_of_all_partitions_counts_copied_rows_once(gen):
    statements = [
        "CREATE TABLE total (n NOT NULL); INSERT INTO total SELECT sum(v) FROM t",
        "CREATE TABLE mirror (k TEXT, v INTEGER); INSERT INTO mirror SELECT * FROM t",
        "CREATE TEMP TABLE via AS SELECT k FROM t; CREATE TABLE passed AS SELECT * FROM via",
        "CREATE TABLE constant AS SELECT * FROM r; CREATE VIEW few AS SELECT * FROM t WHERE v < 4",
        "DELETE FROM trimmed WHERE k NOT IN (SELECT k FROM t)",
        "ALTER TABLE t RENAME TO moved",
    ]
    copies = [gen.table(ROWS, name=name, key=None) for name in ("r", "trimmed")]
    table = gen.table(ROWS, finalStatements=statements)
    space = gen.run(table, replicateAllTables=copies, partitions=2)
    assert space.rows("SELECT n FROM total ORDER BY n") == [(3,), (7,)]
    assert space.rows("SELECT count(*) FROM few") == [(3,)]
    for name in ("mirror", "passed", "constant", "r", "trimmed", "moved"):
        assert space.rows(f"SELECT k FROM {name} ORDER BY k") == [(k,) for k in "abcd"], name


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE UNIQUE INDEX u ON t(v)", "partition 0: table t: finalStatements[1]: UNIQUE"),
        ("DELETE FROM nowhere", "table t: finalStatements[1]: no such table: nowhere"),
        ("ATTACH '{}' AS other", "not authorized"),
        ("VACUUM INTO '{}'", "auth"),
    ],
)
def test_failing_hooks(gen, sql, message):
    other = gen.folder / "other.db"
    table = gen.table("a\t1\nb\t1\n", finalStatements=["ANALYZE", sql.format(other)])
    assert message in gen.fails(table)
    assert list(gen.output.iterdir()) == []
    assert not other.exists()
