"""LOAD DATA INFILE, beside SQLite's import into a clustered table."""

import argparse
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from bench.harness.engines import Colonnade, Driver
from bench.harness.measure import Rows, Timed, bytes_in, progress, run_program
from bench.harness.report import Report, mebibytes

# The rows that both engines are asked for afterwards.
FIRST, LAST = "www.example.com/city-7/", "www.example.com/city-70"


def load_ours(log: Path, folder: Path, threads: int) -> Timed:
    def run(script: str) -> Timed:
        return run_program(Colonnade.command("hql", folder, threads, "--silent", "-e", script))

    loaded = run(f"""CREATE TABLE log (date, "refer-url", "http-code");
        LOAD DATA INFILE "{log}" INTO TABLE log;""")
    cells = run(f"SELECT * FROM log WHERE '{FIRST}' <= ROW < '{LAST}';")
    return Timed(loaded.seconds, cells.rows)


def load_sqlite(log: Path, folder: Path, threads: int) -> Timed:
    folder.mkdir()
    path = str(folder / "log.db")
    with closing(Driver(["cells_driver"])) as driver:
        reply = driver.ask("sqlite", file=str(log), database=path, threads=threads)
    columns = {"date": "date", "refer-url": "referrer", "http-code": "status"}
    cells = " UNION ALL ".join(
        f"SELECT url, '{family}', {column}, {place}, date FROM log WHERE url >= ?1 AND url < ?2"
        for place, (family, column) in enumerate(columns.items())
    )
    with closing(sqlite3.connect(path)) as database:
        found = database.execute(f"{cells} ORDER BY 1, 4, 5 DESC", (FIRST, LAST))
        return Timed(reply["seconds"], [list(row[:3]) for row in found])


def measure(args: argparse.Namespace, home: Path, report: Report) -> None:
    log = home / "access.tsv"
    with closing(Driver(["cells_driver"])) as driver:
        driver.ask("make_log", file=str(log), lines=args.lines)
    loaders = {"Colonnade": load_ours, "SQLite": load_sqlite}
    loads: dict[str, Timed] = {}
    lines: Rows = []
    for name, load in loaders.items():
        progress(f"load: {name}")
        os.sync()
        folder = home / name
        loads[name] = load(log, folder, args.threads)
        lines.append([name, f"{loads[name].seconds:.1f}", mebibytes(bytes_in(folder))])
    report.compare("loaded cells", {name: timed.rows for name, timed in loads.items()})
    report.table(
        "LOAD DATA INFILE",
        ["Engine", "Seconds", "MiB"],
        lines,
        f"{args.lines:,} unsorted lines ({mebibytes(log.stat().st_size)} MiB), loaded once, "
        f"atomically and synced. SQLite {sqlite3.sqlite_version} is fed by a prepared statement "
        "in C++, and sorts first. Colonnade's time is that of the whole `colonnade hql` process.",
    )
    ratio = loads["SQLite"].seconds / loads["Colonnade"].seconds
    report.target("LOAD DATA INFILE", "2x SQLite", f"{ratio:.2f}x", ratio >= 2)
