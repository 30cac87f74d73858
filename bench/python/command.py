"""Hustle's DSL, data frames, rows and Flight SQL, beside DuckDB, Polars and sqlite3."""

import argparse
import os
from importlib.metadata import version
from pathlib import Path

from bench.harness.folders import passing_folder
from bench.harness.options import add_names
from bench.harness.report import Report

FULL_ROWS = 50_000_000


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "--only", ["guide", "indexes", "frames", "rows"], "parts to run")
    parser.add_argument(
        "--rows", type=int, default=FULL_ROWS, help="impressions; the other parts shrink with it"
    )
    parser.add_argument("--queries", nargs="+", default=[], help="parts of names; by default all")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs behind each median")
    parser.add_argument("--keep", action="store_true", help="reuse and leave the databases")


def run(args: argparse.Namespace, report: Report) -> None:
    # Polars reads this when it is imported. Other benchmarks also start sooner without these.
    os.environ["POLARS_MAX_THREADS"] = str(args.threads)
    from bench.python import dsl, frames, rows

    print(f"The peers are DuckDB {version('duckdb')} and Polars {version('polars')}.\n")
    home = Path(os.environ["COLONNADE_CACHE"], "bench", "python")
    with passing_folder(home) as passing:
        if {"guide", "indexes"} & set(args.only):
            folder = home / "kept" if args.keep else passing
            with dsl.open_engines(
                folder, args.rows, args.threads, args.queries, args.repeats
            ) as engines:
                if "guide" in args.only:
                    dsl.measure_guide(engines, report)
                if "indexes" in args.only:
                    dsl.measure_indexes(engines, report)
        for name, part in ("frames", frames), ("rows", rows):
            if name in args.only:
                (passing / name).mkdir(parents=True)
                part.run(report, passing / name, args.rows / FULL_ROWS, args.repeats)
