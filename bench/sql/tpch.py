"""TPC-H on managed tables, on mapped wide tables, and on DuckDB's own tables."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from bench.harness.engines import Colonnade, DuckDB, Engine
from bench.harness.measure import interleaved, progress
from bench.harness.report import Report, milliseconds
from bench.sql.tpch_queries import tpch_queries
from bench.sql.workspace import TPCH_TABLES, Workspace

# Hive gives an average or a quotient of decimals six places, and DuckDB a double.
DECIMAL_PLACES = 6


def fill_mapped(workspace: Workspace, scale: int, folder: Path) -> None:
    """Loads wide tables, and then puts a random 5% of their rows again through the cells API."""
    files = workspace.tpch_files(scale)
    for table, key in TPCH_TABLES.items():
        keyed = workspace.scratch / f"{table}.parquet"
        upserts = workspace.scratch / "upserts.txt"
        # As is usual in a wide table, a key is padded so that it sorts as its numbers do.
        row_key = " || ".join(f"lpad({column}::VARCHAR, 9, '0')" for column in key)
        with DuckDB(workspace.scratch, workspace.threads) as duck:
            rows = f"SELECT {row_key} AS row_key, * FROM '{files / table}.parquet'"
            duck.run(f"COPY ({rows}) TO '{keyed}'")
            some = f"FROM '{keyed}' WHERE hash(row_key) % 20 = 0 ORDER BY hash(row_key)"
            duck.run(f"COPY ({some}) TO '{upserts}' (DELIMITER '|', QUOTE '')")
        workspace.import_file(folder, keyed, "--key=row_key")
        keyed.unlink()
        with Colonnade(folder, workspace.threads) as ours:
            ours.settle()
            ours.upsert(table, upserts, batch_rows=1000, separator="|")
            ours.settle()


def measure_scale(workspace: Workspace, scale: int, report: Report) -> None:
    files = [workspace.tpch_files(scale) / f"{table}.parquet" for table in TPCH_TABLES]
    managed, duckdb = workspace.both_engines(f"tpch-{scale}", files)
    with ExitStack() as stack:
        engines: dict[str, Engine] = {}
        if scale in workspace.mapped_scales:
            fill = partial(fill_mapped, workspace, scale)
            mapped = workspace.database(f"tpch-{scale}-mapped", fill)
            engines["Mapped"] = stack.enter_context(Colonnade(mapped, workspace.threads))
        engines["Managed"] = stack.enter_context(Colonnade(managed, workspace.threads))
        engines["DuckDB"] = stack.enter_context(DuckDB(duckdb, workspace.threads))
        seconds: dict[str, dict[str, float]] = {}
        for name, text in workspace.chosen(tpch_queries(scale)).items():
            progress(f"Scale {scale}, {name}")
            runs = {engine: partial(engines[engine].run, text) for engine in engines}
            timed = interleaved(runs, workspace.repeats)
            answers = {engine: result.rows for engine, result in timed.items()}
            report.compare(f"{name} at scale {scale}", answers, DECIMAL_PLACES)
            seconds[name] = {engine: result.seconds for engine, result in timed.items()}
    if not seconds:
        return

    leads = {name: row["DuckDB"] / row["Managed"] for name, row in seconds.items()}
    report.table(
        f"TPC-H at scale {scale}, ms",
        ["Query", *engines, "DuckDB / managed"],
        [[q, *map(milliseconds, row.values()), f"{leads[q]:.2f}"] for q, row in seconds.items()],
    )
    mean, least = geometric_mean(leads.values()), min(leads, key=leads.__getitem__)
    measure = f"TPC-H at scale {scale}"
    report.target(f"{measure}, geometric mean", "1.2x faster", f"{mean:.2f}x", mean >= 1.2)
    worst = f"{leads[least]:.2f}x ({least})"
    report.target(f"{measure}, worst query", "0.67x or more", worst, leads[least] >= 1 / 1.5)
    if "Mapped" in engines:
        cost = geometric_mean(row["Mapped"] / row["Managed"] for row in seconds.values())
        report.target(f"{measure}, mapped / managed", "1.2x or less", f"{cost:.2f}x", cost <= 1.2)


def measure(workspace: Workspace, report: Report) -> None:
    for scale in workspace.scales:
        measure_scale(workspace, scale, report)
