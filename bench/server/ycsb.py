"""Throughput, latency, CPU time and memory, through the Thrift 1 gateway."""

import argparse
import statistics
import subprocess
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field

from bench.harness.engines import Driver
from bench.harness.measure import progress
from bench.harness.report import Report, mebibytes, milliseconds
from bench.server import servers

WORKLOADS = ["load", "A", "B", "C", "D", "E", "F"]
TABLE = "usertable"
IDLE_CONNECTIONS = 1000
CHECKED_OPERATIONS = 200
# Run by run, throughput varies by about this much.
NOISE = 0.05

MAPPING = f"""
CREATE EXTERNAL TABLE users (key STRING, a STRING, b STRING)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:field0,f:field1')
TBLPROPERTIES ('hbase.table.name' = '{TABLE}');
SELECT count(*) FROM users
"""
HEAVY_QUERY = "SELECT max(hash(x.a, y.b)) FROM users x CROSS JOIN users y"


@dataclass(frozen=True)
class Figures:
    per_second: float
    p99_seconds: float
    cpu_seconds: float  # The server's, for each operation.
    flushes_per_second: float


@dataclass
class Outcome:
    """Of one server at one durability."""

    start_seconds: float
    start_bytes: int
    end_bytes: int = 0
    digests: list[list[str]] = field(default_factory=list)
    runs: dict[tuple[str, int], Figures] = field(default_factory=dict)


class Generator(Driver):
    """Talks to driver.cc, which describes the requests."""

    def __init__(self, server: servers.Server, rows: int) -> None:
        super().__init__(["server_driver", str(server.ports["thrift"])])
        self._server = server
        self.ask("create", table=TABLE, rows=rows)
        self.ask("create", table="loaded", rows=0)

    def connect(self, connections: int, idle: int = 0) -> None:
        self.ask("connect", connections=connections, idle=idle)

    def run(self, workload: str, seconds: float) -> Figures:
        table = "loaded" if workload == "load" else TABLE
        before, flushed = self._server.cpu_seconds(), self._server.disk_flushes()
        run = self.ask("run", table=table, workload=workload, seconds=seconds)
        cpu = self._server.cpu_seconds() - before
        flushes = self._server.disk_flushes() - flushed
        count, took = run["operations"], run["seconds"]
        return Figures(count / took, run["p99_seconds"], cpu / count, flushes / took)


def run_workloads(server: servers.Server, args: argparse.Namespace, warm_up: float) -> Outcome:
    outcome = Outcome(server.start_seconds, server.resident_bytes())
    with closing(Generator(server, args.rows)) as generator:
        generator.ask("create", table="checked", rows=1000)
        for name in [*WORKLOADS, "E"]:
            digest = generator.ask(
                "check", table="checked", workload=name, count=CHECKED_OPERATIONS
            )
            outcome.digests.append([digest])
        generator.connect(16)
        for name in args.workloads:
            generator.run(name, warm_up / len(args.workloads))
        for connections in args.connections:
            progress(f"  {connections} connections")
            generator.connect(connections)
            for name in args.workloads:
                generator.run(name, args.seconds / 6)
                outcome.runs[name, connections] = generator.run(name, args.seconds)
        outcome.end_bytes = server.resident_bytes()
    return outcome


def report_workloads(durability: str, ours: Outcome, theirs: Outcome, report: Report) -> None:
    report.compare(f"YCSB, {durability}", {"HBase": theirs.digests, "Colonnade": ours.digests})
    pairs = {run: (ours.runs[run], theirs.runs[run]) for run in ours.runs}
    report.table(
        f"YCSB, {durability}",
        "Workload,Connections,Ops/s,HBase,Ratio,p99 ms,HBase,CPU µs,HBase,Flushes/s,HBase".split(
            ","
        ),
        (
            [
                *map(str, run),
                *(f"{each.per_second:,.0f}" for each in pair),
                f"{pair[0].per_second / pair[1].per_second:.1f}x",
                *(milliseconds(each.p99_seconds) for each in pair),
                *(f"{each.cpu_seconds * 1e6:,.0f}" for each in pair),
                *(f"{each.flushes_per_second:,.0f}" for each in pair),
            ]
            for run, pair in pairs.items()
        ),
        "CPU is the server's for each operation, with HBase's two processes summed. The disk's "
        "flushes show whether writes are really synced, and whether the disk sets the pace.",
    )
    ratios = {run: a.per_second / b.per_second for run, (a, b) in pairs.items()}
    workload, connections = min(ratios, key=ratios.__getitem__)
    least = ratios[workload, connections]
    figure = f"{least:.1f}x at least ({workload}, {connections})"
    report.target(f"YCSB throughput, {durability}", "2x HBase's", figure, least >= 2)
    lower = sum(a.p99_seconds < b.p99_seconds for a, b in pairs.values())
    figure = f"in {lower} of {len(pairs)} runs"
    report.target(f"YCSB p99, {durability}", "below HBase's", figure, lower == len(pairs))


def report_footprint(outcomes: Mapping[str, Outcome], report: Report) -> None:
    rows = []
    for measure, attribute, show in [
        ("Start to first answer, ms", "start_seconds", milliseconds),
        ("Resident at the start, MiB", "start_bytes", mebibytes),
        ("Resident after the workloads, MiB", "end_bytes", mebibytes),
    ]:
        ours, theirs = (getattr(outcome, attribute) for outcome in outcomes.values())
        rows.append([measure, show(ours), show(theirs)])
        report.target(measure, "a tenth of HBase's", f"1/{theirs / ours:.1f}", ours * 10 <= theirs)
    report.table("Footprint", ["Measure", *outcomes], rows)


def measure_workloads(args: argparse.Namespace, report: Report) -> None:
    for durability in args.durability:
        synced = durability == "synced"
        progress(f"Colonnade, {durability}")
        with servers.colonnade(synced, args.threads) as server:
            ours = run_workloads(server, args, args.seconds)
        progress(f"HBase, {durability}")
        with servers.hbase(synced, args.hbase_server_type) as server:
            theirs = run_workloads(server, args, args.warm_up)
        report_workloads(durability, ours, theirs, report)
    report_footprint({"Colonnade": ours, "HBase": theirs}, report)


def measure_isolation(args: argparse.Namespace, report: Report) -> None:
    progress("Colonnade, beside idle connections and a heavy query")
    with (
        servers.colonnade(True, args.threads) as server,
        closing(Generator(server, args.rows)) as generator,
    ):
        speeds: dict[int, list[float]] = {0: [], IDLE_CONNECTIONS: []}
        for idle in [*speeds] * 5:
            generator.connect(16, idle)
            speeds[idle].append(generator.run("C", args.seconds / 3).per_second)
        alone, crowded = map(statistics.median, speeds.values())

        sql = ["colonnade", "sql", f"--db={server.folder / 'db'}", "-e"]
        subprocess.run([*sql, MAPPING], check=True, capture_output=True)
        generator.connect(1)
        quiet = generator.run("C", args.seconds)
        # The table is too small for one query to keep every core busy.
        queries = [subprocess.Popen([*sql, HEAVY_QUERY]) for _ in range(args.threads)]
        try:
            generator.run("C", 1)
            busy = generator.run("C", args.seconds)
            if any(query.poll() is not None for query in queries):
                raise RuntimeError("A heavy query ended too soon. Use more --rows")
        finally:
            for query in queries:
                query.kill()
                query.wait()

    report.table(
        "Gets beside other work",
        ["Measure", "Alone", "Beside it"],
        [
            [f"Ops/s, {IDLE_CONNECTIONS:,} idle connections", f"{alone:,.0f}", f"{crowded:,.0f}"],
            ["p99 µs, a heavy query", *(f"{x.p99_seconds * 1e6:,.0f}" for x in (quiet, busy))],
            ["Ops/s, a heavy query", *(f"{x.per_second:,.0f}" for x in (quiet, busy))],
            ["Cores that the server used"]
            + [f"{x.cpu_seconds * x.per_second:.1f}" for x in (quiet, busy)],
        ],
    )
    slowing = busy.p99_seconds / quiet.p99_seconds
    report.target("Get p99 beside a heavy query", "within 5x", f"{slowing:.1f}x", slowing <= 5)
    change = crowded / alone - 1
    measure = f"Throughput beside {IDLE_CONNECTIONS:,} idle connections"
    report.target(measure, f"within {NOISE:.0%}", f"{change:+.1%}", change >= -NOISE)
