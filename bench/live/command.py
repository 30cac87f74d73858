"""Load, upsert and query a table of flights, beside DuckDB and ClickHouse."""

import argparse
import hashlib
import os
from importlib.metadata import version
from pathlib import Path

from bench.harness.folders import passing_folder
from bench.harness.options import add_names
from bench.harness.report import Report
from bench.live import bandwidth, data, reading, storing, writing
from bench.live.queries import QUERIES
from bench.live.workspace import ENGINES, OURS, Workspace

# In the order in which they run.
PARTS = {
    "load": storing.measure_load,
    "queries": reading.measure_queries,
    "bandwidth": bandwidth.measure_bandwidth,
    "first-query": reading.measure_first_query,
    "size": storing.measure_size,
    "memory": storing.measure_memory,
    "upsert": writing.measure_upsert_then_query,
    "soak": writing.measure_soak,
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=20_000_000, help="rows in the table")
    parser.add_argument("--skew", choices=data.SKEWS, default="mixed", help="of upserted keys")
    parser.add_argument("--soak-seconds", type=int, default=600, help="of queries during upserts")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs behind each median")
    add_names(parser, "--only", PARTS, "parts to run")
    add_names(parser, "--engines", ENGINES, "our two mappings, and the peers")
    add_names(parser, "--queries", QUERIES, "queries to run")
    parser.add_argument(
        "--keep",
        action="store_true",
        help="reuse the databases and peers' query times that an earlier --keep left, and leave "
        "them; the load part always loads ours again",
    )


def run(args: argparse.Namespace, report: Report) -> None:
    generator = hashlib.sha256(Path(data.__file__).read_bytes()).hexdigest()[:8]
    home = Path(os.environ["COLONNADE_CACHE"], "bench", f"live-{args.rows}-{args.skew}-{generator}")
    if not set(OURS) & set(args.engines):
        raise SystemExit(f"--engines needs at least one of {', '.join(OURS)}")
    print(f"{args.rows:,} rows, of which 5% were upserted with {args.skew} keys.", end=" ")
    print(f"DuckDB {version('duckdb')}; ClickHouse {version('chdb-core')} (chdb).\n")

    with passing_folder(home) as passing:
        workspace = Workspace(
            data=data.Dataset(home / "data", args.rows, args.skew),
            databases=home / "kept" if args.keep else passing / "databases",
            scratch_folder=passing / "scratch",
            engines=args.engines,
            queries=args.queries,
            threads=args.threads,
            repeats=args.repeats,
            soak_seconds=args.soak_seconds,
        )
        for part in args.only:
            PARTS[part](workspace, report)
