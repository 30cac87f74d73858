import argparse
import os
import subprocess
import sys

from bench.cells import command as cells
from bench.cluster import command as cluster
from bench.grid import command as grid
from bench.harness.report import Report, describe_machine
from bench.live import command as live
from bench.python import command as python
from bench.server import command as server
from bench.serving import command as serving
from bench.sql import command as sql

BENCHMARKS = {
    "live": live,
    "cells": cells,
    "server": server,
    "sql": sql,
    "python": python,
    "serving": serving,
    "cluster": cluster,
    "grid": grid,
}


def run_all() -> int:
    """Runs every benchmark in turn, with its defaults."""
    # Each has a process of its own, since some change its environment and limits.
    failed = [
        name
        for name in BENCHMARKS
        if subprocess.run([sys.executable, "-m", "bench", name], check=False).returncode != 0
    ]
    if failed:
        print(f"These failed, or gave answers that differ: {', '.join(failed)}.")
    return 1 if failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench")
    subparsers = parser.add_subparsers(dest="name", required=True)
    for name, benchmark in BENCHMARKS.items():
        options = subparsers.add_parser(
            name,
            help=benchmark.__doc__,
            description=benchmark.__doc__,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        )
        options.add_argument(
            "--threads", type=int, default=len(os.sched_getaffinity(0)), help="for each engine"
        )
        benchmark.add_options(options)
    subparsers.add_parser("all", help=run_all.__doc__, description=run_all.__doc__)
    arguments = sys.argv[1:] or ["live"]
    args = parser.parse_args(arguments)
    if args.name == "all":
        return run_all()

    print(f"# ./dev bench {' '.join(arguments)}\n")
    print(f"{describe_machine()}; {args.threads} threads for each engine.\n")
    report = Report()
    BENCHMARKS[args.name].run(args, report)
    return 0 if report.finish() else 1


if __name__ == "__main__":
    sys.exit(main())
