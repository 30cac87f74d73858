"""Generate and serve a tablespace of hourly page counts, beside SQLite."""

import argparse
import os
import socket
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.harness.measure import Rows, Timed, bytes_in, progress, run_program
from bench.harness.options import add_names
from bench.harness.report import Report, mebibytes
from bench.server.servers import free_port, temporary_server

# With its share of the rare pages.
INPUT_BYTES_PER_POPULAR_PAGE = 83_000
# Each with its title, and how many times faster it should be.
SHAPES = {
    "by_date": ("GROUP BY date, over about 2,000 rows", 5),
    "by_hour": ("GROUP BY hour, over about 2,000 rows", 5),
    "row": ("One row by its key", 1),
    "prefix_names": ("10 distinct names with a prefix", 1),
    "prefix_rows": ("10 rows with a prefix", 1),
    "by_month": ("GROUP BY an expression, which goes through virtual tables", None),
}
ENGINES = {
    "colonnade": "Colonnade",
    "sqlite": "SQLite",
    "sqlite_unmapped": "SQLite, not memory-mapped",
    "colonnade_bound": "Colonnade, bound",
    "sqlite_bound": "SQLite, prepared",
    "server": "`colonnade serve`",
}


@dataclass(frozen=True)
class Workspace:
    folder: Path
    popular_pages: int

    def drive(self, part: str, *words: object) -> Timed:
        all_words = [part, self.folder, self.popular_pages, *words]
        return run_program(["serving_driver", *map(str, all_words)])


def medians(rows: Rows, figures: int) -> dict[str, list[float]]:
    """Of the figures that follow each row's first value, which is its engine."""
    rounds = defaultdict(list)
    for engine, *rest in rows:
        rounds[engine].append(map(float, rest[:figures]))
    return {
        engine: [statistics.median(column) for column in zip(*rounds[engine], strict=True)]
        for engine in ENGINES
        if engine in rounds
    }


def checksums(rows: Rows, *engines: str) -> dict[str, Rows]:
    return {engine: [row[-1:] for row in rows if row[0] == engine] for engine in engines}


def add_target(report: Report, measure: str, least: int, ratio: float) -> None:
    report.target(
        measure, f"{least}x" if least > 1 else "no worse", f"{ratio:.1f}x", ratio >= least
    )


def generate(space: Workspace, args: argparse.Namespace, report: Report) -> None:
    progress("Writing the input")
    (space.folder / "input").mkdir()
    space.drive("input", args.threads)
    progress("Generating")
    ours = run_program(
        [
            *["colonnade", "tablespace", "simple-generate", f"--threads={args.threads}"],
            *["--tablespace=pagecounts", "--table=pagecounts", f"--partitions={args.partitions}"],
            *[f"--input={space.folder / 'input'}", f"--output={space.folder}"],
            "--schema=date:string,hour:int,pagename:string,pageviews:int",
            *["--partitionby=pagename", "--index=pagename,date,hour"],
            "--insertionOrderBy=pagename:asc,date:asc,hour:asc",
        ]
    )
    os.sync()
    (space.folder / "sqlite").mkdir()
    theirs = space.drive("sqlite", args.threads)
    our_bytes, their_bytes = (bytes_in(space.folder / name) for name in ("pagecounts", "sqlite"))
    report.table(
        f"Generating from {mebibytes(bytes_in(space.folder / 'input'))} MiB of text",
        ["Engine", "Seconds", "MiB on disk"],
        [
            ["Colonnade", f"{ours.seconds:.1f}", mebibytes(our_bytes)],
            ["SQLite", f"{theirs.seconds:.1f}", mebibytes(their_bytes)],
        ],
        "SQLite's table is clustered by its key. Code written for this input sorts all the rows in "
        "memory for it, into Colonnade's partitions, so it only appends, with no journal.",
    )
    add_target(report, "Generation time", 2, theirs.seconds / ours.seconds)
    add_target(report, "Bytes on disk", 2, their_bytes / our_bytes)


def measure_queries(space: Workspace, args: argparse.Namespace, report: Report) -> None:
    printed = space.drive("warm", args.rounds).rows
    engines = ["colonnade", "sqlite", "colonnade_bound", "sqlite_bound"]
    table = []
    for shape, (title, least) in SHAPES.items():
        rows = [row[1:] for row in printed if row[0] == shape]
        report.compare(title, checksums(rows, *engines[:2]))
        report.compare(title, checksums(rows, *engines[2:]))
        micros = medians(rows, 1)
        table.append([title, *(f"{micros[engine][0]:.1f}" for engine in engines)])
        if least:
            add_target(report, title, least, micros["sqlite"][0] / micros["colonnade"][0])
    report.table(
        "From SQL text to JSON, µs",
        ["Query", *(ENGINES[engine] for engine in engines)],
        table,
        "One thread, random keys, and files in the page cache. SQLite's are memory-mapped.",
    )


def measure_cold(space: Workspace, args: argparse.Namespace, report: Report) -> None:
    rows = space.drive("cold", args.rounds).rows
    figures = medians(rows, 3)
    report.compare("Cold", checksums(rows, *figures))
    report.table(
        "Both GROUP BYs with a cold page cache",
        ["Engine", "µs a query", "KiB read a query", "ms to open"],
        [
            [ENGINES[engine], f"{micros:,.0f}", f"{read / 1024:,.0f}", f"{opening / 1000:.1f}"]
            for engine, (opening, micros, read) in figures.items()
        ],
        "The files leave the cache and are opened again after four queries for each partition.",
    )
    best = min(figures["sqlite"][1], figures["sqlite_unmapped"][1])
    add_target(report, "GROUP BY, cold", 2, best / figures["colonnade"][1])


@contextmanager
def deployed(folder: Path) -> Iterator[int]:
    """Yields the HTTP port of a server that has the tablespace."""
    with temporary_server() as server:
        database, port = f"--db={server.folder / 'db'}", free_port()
        root = [f"--root={folder}", "--tablespaces=pagecounts"]
        run_program(["colonnade", "tablespace", "deploy", database, *root])
        off = [f"--{name}-port=off" for name in ("hbase", "thrift2", "rest", "hive", "flight")]
        server.launch("serve", ["colonnade", "serve", database, f"--http-port={port}", *off])
        server.wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close(), 0.02)
        yield port


def measure_http(space: Workspace, args: argparse.Namespace, report: Report) -> None:
    with deployed(space.folder) as port:
        figures = medians(space.drive("http", args.clients, args.seconds, port).rows, 3)
    report.table(
        f"Both GROUP BYs over HTTP, {args.clients} clients",
        ["Engine", "Requests/s", "Median µs", "p99 µs"],
        [[ENGINES[engine], *(f"{x:,.0f}" for x in row)] for engine, row in figures.items()],
        "The clients share the cores. All but the last have the same HTTP code in one program. "
        "The server adds its routing, rights and metrics.",
    )
    ours, theirs = figures["server"], figures["sqlite"]
    add_target(report, "GROUP BY over HTTP, throughput", 3, ours[0] / theirs[0])
    add_target(report, "GROUP BY over HTTP, p99", 1, theirs[2] / ours[2])


PARTS = {"cold": measure_cold, "queries": measure_queries, "http": measure_http}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--gigabytes", type=float, default=3, help="of input; four times as much disk is needed")
    add("--partitions", type=int, default=16, help="of the tablespace")
    add("--rounds", type=int, default=7, help="behind each median")
    add("--clients", type=int, default=10, help="over HTTP")
    add("--seconds", type=float, default=6, help="of HTTP requests to each engine")
    add_names(parser, "--only", PARTS, "what to measure after generating")


def run(args: argparse.Namespace, report: Report) -> None:
    with tempfile.TemporaryDirectory(prefix="serving-", dir=os.environ["COLONNADE_CACHE"]) as home:
        space = Workspace(Path(home), int(args.gigabytes * 1e9 / INPUT_BYTES_PER_POPULAR_PAGE))
        generate(space, args, report)
        for part in args.only:
            progress(f"Measuring {part}")
            PARTS[part](space, args, report)
