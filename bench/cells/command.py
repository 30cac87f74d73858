"""Put, get, scan and load cells, beside RocksDB and SQLite."""

import argparse
import os
import tempfile
from pathlib import Path

from bench.cells import keyed, loading
from bench.harness.report import Report

PARTS = [*keyed.SHAPES, "load"]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=500_000, help="of 8 cells")
    parser.add_argument("--lines", type=int, default=10_000_000, help="in the loaded log")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs behind each median")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="parts to run")


def run(args: argparse.Namespace, report: Report) -> None:
    with tempfile.TemporaryDirectory(prefix="cells-", dir=os.environ["COLONNADE_CACHE"]) as home:
        for part in args.only:
            if part == "load":
                loading.measure(args, Path(home), report)
            else:
                keyed.measure(keyed.SHAPES[part], args, Path(home), report)
