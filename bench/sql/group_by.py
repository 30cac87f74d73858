"""The ten group-by questions of H2O.ai's db-benchmark, on its table of 10M rows and 100 groups."""

from functools import partial
from pathlib import Path
from statistics import geometric_mean

from bench.harness.engines import Colonnade, DuckDB
from bench.harness.measure import interleaved, made_once, progress
from bench.harness.report import Report, milliseconds
from bench.sql.workspace import Workspace

ROWS = 10_000_000
FEW = 100
MANY = ROWS // FEW
ALL_IDS = "id1, id2, id3, id4, id5, id6"

# Each has its keys and its values.
QUESTIONS = {
    "G1": ("id1", ["sum(v1)"]),
    "G2": ("id1, id2", ["sum(v1)"]),
    "G3": ("id3", ["sum(v1)", "avg(v3)"]),
    "G4": ("id4", ["avg(v1)", "avg(v2)", "avg(v3)"]),
    "G5": ("id6", ["sum(v1)", "sum(v2)", "sum(v3)"]),
    "G6": ("id4, id5", ["percentile_cont(0.5) WITHIN GROUP (ORDER BY v3)", "stddev_samp(v3)"]),
    "G7": ("id3", ["max(v1) - min(v2)"]),
    "G8": ("id6", ["v3"]),
    "G9": ("id2, id4", ["pow(corr(v1, v2), 2)"]),
    "G10": (ALL_IDS, ["sum(v3)", "count(*)"]),
}
TOP_TWO = """(SELECT id6, v3, row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) AS place
    FROM x WHERE v3 IS NOT NULL) ranked WHERE place <= 2"""


def query_of(name: str) -> str:
    keys, values = QUESTIONS[name]
    outputs = ", ".join(f"{value} AS a{i}" for i, value in enumerate(values))
    return f"SELECT {keys}, {outputs} FROM " + (TOP_TWO if name == "G8" else f"x GROUP BY {keys}")


def digest_of(name: str) -> str:
    """A query whose one row depends on each row of the answer, and on which key has which value."""
    keys, values = QUESTIONS[name]
    weight = " + ".join(
        key if key >= "id4" else f"cast(substr({key}, 3) AS int)" for key in keys.split(", ")
    )
    sums = (f"sum(cast(a{i} AS double) * (({weight}) % 97 + 1))" for i in range(len(values)))
    return f"SELECT count(*), {', '.join(sums)} FROM ({query_of(name)}) answer"


def generate(workspace: Workspace) -> Path:
    folder = workspace.data / "group-by"
    with made_once(folder) as empty:
        if empty:

            def pick(column: int, count: int) -> str:
                return f"(hash(hash(i) // 2 + {column}) % {count} + 1)::INT"

            with DuckDB(workspace.scratch, workspace.threads) as duck:
                duck.run(f"""COPY (SELECT printf('id%03d', {pick(1, FEW)}) AS id1,
                    printf('id%03d', {pick(2, FEW)}) AS id2,
                    printf('id%010d', {pick(3, MANY)}) AS id3,
                    {pick(4, FEW)} AS id4, {pick(5, FEW)} AS id5, {pick(6, MANY)} AS id6,
                    {pick(7, 5)} AS v1, {pick(8, 15)} AS v2, {pick(9, 10**8)} / 1000000 AS v3
                    FROM range({ROWS}) t(i)) TO '{folder / "x.parquet"}'""")
    return folder / "x.parquet"


def measure(workspace: Workspace, report: Report) -> None:
    file = generate(workspace)
    managed, plain = workspace.both_engines("group-by", [file])

    # DuckDB's own entry in that benchmark declares the ids as enums.
    def fill_enums(folder: Path) -> None:
        with DuckDB(folder, workspace.threads) as duck:
            texts = ["id1", "id2", "id3"]
            for key in texts:
                duck.run(f"CREATE TYPE {key}s AS ENUM (SELECT DISTINCT {key} FROM '{file}')")
            casts = ", ".join(f"{key}::{key}s AS {key}" for key in texts)
            duck.run(f"CREATE TABLE x AS SELECT * REPLACE ({casts}) FROM '{file}'")

    enums = workspace.database("group-by-enums", fill_enums)
    rows, leads = [], []
    with (
        Colonnade(managed, workspace.threads) as ours,
        DuckDB(plain, workspace.threads) as duck,
        DuckDB(enums, workspace.threads) as duck_enums,
    ):
        for name, text in workspace.chosen({name: query_of(name) for name in QUESTIONS}).items():
            progress(name)
            engines: dict[str, Colonnade | DuckDB] = {
                "Colonnade": ours,
                "DuckDB": duck,
                "DuckDB, enums": duck_enums,
            }
            runs = {label: partial(engine.compute, text) for label, engine in engines.items()}
            mine, *theirs = (t.seconds for t in interleaved(runs, workspace.repeats).values())
            digest = digest_of(name)
            report.compare(
                name, {"Colonnade": ours.run(digest).rows, "DuckDB": duck.run(digest).rows}
            )
            leads.append(min(theirs) / mine)
            rows.append([name, *map(milliseconds, [mine, *theirs]), f"{leads[-1]:.2f}"])
    if rows:
        report.table(
            f"Group-by, {ROWS:,} rows, ms", ["Query", *engines, "Faster peer / ours"], rows
        )
        mean = geometric_mean(leads)
        report.target("Group-by, geometric mean", "2x faster", f"{mean:.2f}x", mean >= 2)
