"""Serve HBase's clients, beside a standalone HBase. Needs Maven, and Java 11 or 17."""

import argparse
import resource

from bench.harness.report import Report
from bench.server import answers, ycsb

PARTS = {
    "answers": answers.compare,
    "ycsb": ycsb.measure_workloads,
    "isolation": ycsb.measure_isolation,
}
DURABILITIES = ["synced", "relaxed"]


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=list(PARTS), default=list(PARTS), help="parts to run")
    add("--steps", type=int, default=600, help="random operations through each gateway")
    add("--seed", type=int, default=1, help="of those operations")
    add("--rows", type=int, default=100_000, help="of 1 KB, in YCSB's table")
    add("--seconds", type=float, default=3, help="of each timed run")
    add("--warm-up", type=float, default=60, help="seconds of work for HBase's compiler")
    add("--workloads", nargs="+", choices=ycsb.WORKLOADS, default=ycsb.WORKLOADS, help="of YCSB")
    add("--connections", nargs="+", type=int, default=[1, 16, 256], help="that are busy at once")
    add("--durability", nargs="+", choices=DURABILITIES, default=DURABILITIES, help="of writes")
    add(
        "--hbase-server-type",
        choices=["threadpool", "hsha", "threadedselector"],
        default="threadpool",
        help="of HBase's Thrift gateway",
    )


def run(args: argparse.Namespace, report: Report) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for part in args.only:
        PARTS[part](args, report)
