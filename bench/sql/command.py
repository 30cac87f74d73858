"""TPC-H, group-by queries, loading and spilling, beside DuckDB."""

import argparse
import os
import re
from importlib.metadata import version
from pathlib import Path

from bench.harness.folders import passing_folder
from bench.harness.options import add_names
from bench.harness.report import Report
from bench.sql import group_by, loading, tpch
from bench.sql.workspace import Workspace

PARTS = {
    "tpch": tpch.measure,
    "group-by": group_by.measure,
    "load": loading.measure_load,
    "spill": loading.measure_spilling,
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "--only", PARTS, "parts to run")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10], help="of TPC-H")
    parser.add_argument(
        "--mapped", type=int, nargs="*", default=[1, 10], help="scales to run on wide tables too"
    )
    parser.add_argument("--queries", nargs="+", default=[], help="such as Q5 G3; by default all")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs behind each median")
    parser.add_argument("--keep", action="store_true", help="reuse and leave the databases")


def run(args: argparse.Namespace, report: Report) -> None:
    pins = (Path(__file__).parents[2] / "environment.yml").read_text()
    embedded = re.findall(r"libduckdb=(\S+)", pins)[0]
    print(f"The peer is DuckDB {version('duckdb')}. Colonnade embeds DuckDB {embedded}.\n")
    home = Path(os.environ["COLONNADE_CACHE"], "bench", "sql")
    with passing_folder(home) as passing:
        (passing / "scratch").mkdir(parents=True)
        workspace = Workspace(
            data=home / "data",
            databases=home / "kept" if args.keep else passing / "databases",
            scratch=passing / "scratch",
            scales=args.scales,
            mapped_scales=args.mapped,
            queries=args.queries,
            threads=args.threads,
            repeats=args.repeats,
        )
        for part in args.only:
            PARTS[part](workspace, report)
