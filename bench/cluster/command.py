"""Puts and gets beside MongoDB's bare driver, and SQL on a node beside the embedded store."""

import argparse
import os
import tempfile
from pathlib import Path

from local_cluster import Engines

from bench.cluster import keyed, queries
from bench.harness.options import add_names
from bench.harness.report import Report

PARTS = {"keyed": keyed.measure, "queries": queries.measure}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=20_000_000, help="in the queried table")
    parser.add_argument("--requests", type=int, default=8000, help="by key, behind each rate")
    parser.add_argument("--members", type=int, default=1, help="servers in each of two shards")
    parser.add_argument("--repeats", type=int, default=5, help="runs behind a query's median")
    add_names(parser, "--only", PARTS, "parts to run")


def run(args: argparse.Namespace, report: Report) -> None:
    home = Path(os.environ["COLONNADE_CACHE"], "bench")
    home.mkdir(exist_ok=True)
    print(f"MongoDB has two shards of {args.members}, and shares these cores.\n")
    with (
        tempfile.TemporaryDirectory(prefix="cluster-", dir=home) as folder,
        Engines(Path(folder), args.members, cache_gigabytes=4 / args.members) as engines,
    ):
        os.environ |= engines.environment | {"COLONNADE_NODE_CACHE": f"{folder}/nodes"}
        for part in args.only:
            PARTS[part](engines, args, report)
