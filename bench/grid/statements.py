"""The features that are SQL. {n} counts a cell's runs, so that each changes other rows."""

from dataclasses import dataclass

from bench.grid.shapes import FIRST_ID

# One text for both engines, or ours and then DuckDB's. Statements are separated by semicolons.
Text = str | tuple[str, str]


@dataclass(frozen=True)
class Feature:
    text: Text
    # Neither of these is timed. The answer of a write is that of its check.
    prepare: Text = ""
    check: Text = ""
    # A variation runs only through C++, since an interface adds nothing to it that is new.
    variation: bool = False
    # Its rows are fetched in the client's best form, and only counted.
    bulk: bool = False
    # What DuckDB writes there is synced within its time, as our files are.
    output: str = ""


def _variation(text: Text) -> Feature:
    return Feature(text, variation=True)


def _totals(table: str) -> str:
    return f"SELECT count(*), sum(id), sum(v), count(s), max(d) FROM {table}"


def _load(kind: str, variation: bool = False) -> Feature:
    create = "DROP TABLE IF EXISTS loaded; CREATE TABLE loaded "
    return Feature(
        f"INSERT INTO loaded SELECT * FROM in_{kind}",
        prepare=(create + "{our_layout}", create + "({columns}{primary_key})"),
        check=_totals("loaded"),
        variation=variation,
    )


def _export(kind: str, variation: bool = False) -> Feature:
    rows, folder, file = "SELECT * FROM t", f"{{exports}}/{kind}", f"{{exports}}/out.{kind}"
    table = f"CREATE EXTERNAL TABLE IF NOT EXISTS out_{kind} ({{columns}}) STORED AS {kind}"
    return Feature(
        (
            f"INSERT OVERWRITE DIRECTORY '{folder}' STORED AS {kind} {rows}",
            f"COPY ({rows}) TO '{file}'",
        ),
        check=(f"{table} LOCATION '{folder}'; {_totals(f'out_{kind}')}", _totals(f"'{file}'")),
        variation=variation,
        output=file,
    )


_GROUPS = "SELECT k, count(*), sum(v), avg(x), max(d) FROM {} GROUP BY k ORDER BY k NULLS FIRST"
_DATES = """SELECT year(d) AS y, month(d) AS m, max({}), sum({}) FROM t WHERE d IS NOT NULL
    GROUP BY year(d), month(d) ORDER BY y, m"""
_INSERT = "INSERT INTO t (id, k, v, s, p) VALUES (5{{n:04}}0000{0}, {0}, {{n}}, 'new', 0)"

# Reads come first, and so see the table as it was loaded.
FEATURES = {
    "lookup": Feature(f"SELECT id, v, s FROM t WHERE id = {FIRST_ID} + {{rows}} - 7 * {{n}} - 1"),
    "scan": Feature(f"SELECT * FROM t WHERE id < {FIRST_ID} + {{moved}}", bulk=True),
    "filter": Feature("SELECT count(*), sum(v) FROM t WHERE v < 500000 AND s LIKE '%a1%'"),
    "aggregate": Feature(_GROUPS.format("t")),
    "aggregate-strings": _variation(
        "SELECT s, count(*) AS n FROM t GROUP BY s ORDER BY n DESC, s NULLS FIRST LIMIT 10"
    ),
    "distinct": _variation("SELECT count(DISTINCT s), count(DISTINCT v) FROM t"),
    "top": _variation("SELECT id, s FROM t ORDER BY s DESC NULLS LAST, id LIMIT 10"),
    "sort": Feature("SELECT id, s FROM t ORDER BY s, v", variation=True, bulk=True),
    "join": Feature(
        "SELECT w, count(*), sum(t.v + u.v) FROM t JOIN u ON t.g = u.g GROUP BY w ORDER BY w"
    ),
    "join-strings": _variation("""SELECT count(*), sum(v) FROM t
        JOIN (SELECT DISTINCT s FROM t WHERE id % 100 = 0) few ON t.s = few.s"""),
    "join-or": _variation("""SELECT count(*), count(b.g), sum(b.v)
        FROM (SELECT * FROM u WHERE w < 5) a LEFT JOIN (SELECT * FROM u WHERE w > 44) b
        ON a.g = b.g - 45 OR a.v = b.g"""),
    "window": Feature("""SELECT count(running), sum(running)
        FROM (SELECT sum(v) OVER (PARTITION BY g ORDER BY id) AS running FROM t) w"""),
    "window-top": _variation("""SELECT count(*), sum(v) FROM (SELECT v,
        row_number() OVER (PARTITION BY g ORDER BY v DESC NULLS LAST) AS place FROM t) w
        WHERE place <= 2"""),
    "strings": Feature("""SELECT sum(length(replace(s, 'a', 'bb'))),
        max(upper(substr(s, 2, 8)) || '-' || lower(s)) FROM t"""),
    "regexp": _variation("SELECT sum(length(regexp_extract(s, '[a-f]([0-9]+)', 1))) FROM t"),
    "dates": Feature(
        (
            _DATES.format("date_add(d, k)", "datediff(d, DATE '2000-01-01')"),
            _DATES.format("d + k", "d - DATE '2000-01-01'"),
        )
    ),
    "parquet-query": _variation(_GROUPS.format("in_parquet")),
    "csv-query": _variation(_GROUPS.format("in_csv")),
    "list-tables": _variation("SHOW TABLES"),
    "export": _export("parquet"),
    "export-csv": _export("csv", variation=True),
    "insert": Feature("; ".join(map(_INSERT.format, range(10))), check=_totals("t")),
    "update": Feature("UPDATE t SET v = v + 1 WHERE id % 100 = {n}", check=_totals("t")),
    "merge": Feature(
        """MERGE INTO t USING (SELECT id + {n} AS id, v FROM changes) c ON t.id = c.id
        WHEN MATCHED THEN UPDATE SET v = c.v
        WHEN NOT MATCHED THEN INSERT (id, k, v, p) VALUES (c.id, 0, c.v, 0)""",
        check=_totals("t"),
    ),
    "delete": Feature("DELETE FROM t WHERE id % 100 = {n}", check=_totals("t")),
    "ddl": Feature(
        (
            "CREATE TABLE a ({columns}); ALTER TABLE a ADD COLUMNS (z int); DROP TABLE a",
            "CREATE TABLE a ({columns}); ALTER TABLE a ADD COLUMN z int; DROP TABLE a",
        )
    ),
    "load": _load("parquet"),
    "load-csv": _load("csv", variation=True),
}
