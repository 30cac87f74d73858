"""Loading a file, and queries that need more memory than they may have."""

import shutil
from pathlib import Path

from bench.harness.engines import Colonnade, DuckDB
from bench.harness.measure import Timed, interleaved, run_sampling_memory
from bench.harness.report import Report, mebibytes
from bench.sql.workspace import TPCH_TABLES, Workspace

CHECK = "SELECT count(*), sum(l_partkey), max(l_comment), min(l_shipdate) FROM lineitem"
SPILL_MEMORY = 256 << 20
# Each must hold nearly all of lineitem's bytes at once.
SPILLING = {
    "Join": """SELECT count(*), max(a.l_comment < b.l_comment), min(concat(a.l_shipinstruct,
        b.l_shipinstruct, a.l_shipmode, b.l_shipmode)), sum(a.l_extendedprice + b.l_tax),
        sum(a.l_partkey - b.l_suppkey), max(a.l_shipdate), max(b.l_shipdate)
        FROM lineitem a JOIN lineitem b
        ON a.l_orderkey = b.l_orderkey AND a.l_linenumber = b.l_linenumber""",
    "Sort": """SELECT * FROM lineitem ORDER BY l_comment, l_orderkey, l_linenumber
        LIMIT 5 OFFSET 5900000""",
}


def measure_load(workspace: Workspace, report: Report) -> None:
    rows = []
    for kind in ("csv", "parquet"):
        file = workspace.tpch_files(1, kind) / f"lineitem.{kind}"

        def emptied() -> Path:
            folder = workspace.scratch / "load"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            return folder

        def load_ours(file: Path = file) -> Timed:
            folder = emptied()
            seconds = workspace.import_file(folder, file)
            with Colonnade(folder, workspace.threads) as ours:
                return Timed(seconds, ours.run(CHECK).rows)

        def load_duckdb(file: Path = file) -> Timed:
            with DuckDB(emptied(), workspace.threads) as duck:
                seconds = duck.run(f"CREATE TABLE lineitem AS FROM '{file}'; CHECKPOINT").seconds
                return Timed(seconds, duck.run(CHECK).rows)

        timed = interleaved({"Colonnade": load_ours, "DuckDB": load_duckdb}, repeats=1)
        report.compare(f"Load of {kind}", {name: result.rows for name, result in timed.items()})
        lead = timed["DuckDB"].seconds / timed["Colonnade"].seconds
        rows.append([kind, *(f"{result.seconds:.2f}" for result in timed.values()), f"{lead:.2f}"])
        report.target(f"Load of {kind}", "no slower", f"{lead:.2f}x", lead >= 1)
    header = ["File", "Colonnade", "DuckDB", "DuckDB / ours"]
    report.table("Loading lineitem at scale 1, s", header, rows)


def measure_spilling(workspace: Workspace, report: Report) -> None:
    files = [workspace.tpch_files(1) / f"{table}.parquet" for table in TPCH_TABLES]
    managed, _ = workspace.both_engines("tpch-1", files)
    rows = []
    for name, text in SPILLING.items():
        command = Colonnade.command("sql", managed, workspace.threads, "-e", text)
        ample, needed = run_sampling_memory(command)
        tight, peak = run_sampling_memory([*command, f"--memory={SPILL_MEMORY}"])
        report.compare(f"Spilled {name}", {"in memory": ample.rows, "spilled": tight.rows})
        times = [f"{ample.seconds:.2f}", f"{tight.seconds:.2f}"]
        rows.append([name, *times, mebibytes(needed), mebibytes(peak)])
        figure = f"{needed / SPILL_MEMORY:.1f}x the setting, in {mebibytes(peak)} MiB"
        report.target(f"{name} beyond memory", "completes", figure, bool(tight.rows))
    report.table(
        f"With ample memory, and with {mebibytes(SPILL_MEMORY)} MiB",
        ["Query", "Ample, s", "Limited, s", "Ample, MiB", "Limited, MiB"],
        rows,
    )
