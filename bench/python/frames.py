"""Whole tables to and from data frames, beside DuckDB, and over Flight SQL."""

import os
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from time import perf_counter
from typing import Any

import colonnade
import numpy as np
import polars as pl
import pyarrow as pa

from bench.harness.engines import DuckDB
from bench.harness.measure import Rows, Timed, interleaved, progress
from bench.harness.report import Report, milliseconds

FULL_ROWS = 10_000_000
QUERY = "SELECT * FROM impressions"
OTHER_PORTS = ("hbase", "thrift2", "hive", "rest", "http")
NOTE = (
    "Seven columns: two integers, a double, a boolean, a timestamp and two strings. Both engines "
    "keep the table on disk, and have synced it when a write returns."
)


def make_impressions(rows: int) -> pa.Table:
    chance = np.random.default_rng(1)

    def texts(pattern: str, distinct: int) -> pa.Array:
        words = pa.array([pattern.format(n) for n in range(distinct)], pa.large_string())
        return words.take(chance.integers(distinct, size=rows))

    return pa.table(
        {
            "id": np.arange(rows),
            "ad_id": chance.integers(30_000, size=rows, dtype=np.int32),
            "price": chance.integers(10_000, size=rows) / 100,
            "click": chance.random(rows) < 0.01,
            "shown": np.datetime64("2014-01-01", "us") + np.arange(rows) * 250_000,
            "site": texts("site{}.example.com", 2000),
            "country": texts("C{}", 200),
        }
    )


def summary_of(frame: Any) -> Rows:
    """Reads every column."""
    polars = pl.DataFrame(frame).cast({"shown": pl.Datetime("us")})
    totals = polars.select(
        pl.col("id", "ad_id", "click", "shown").cast(pl.Int64).mod(1_000_003).sum(),
        pl.col("price").sum(),
        pl.col("site", "country").hash().mod(1_000_003).sum(),
    )
    return [[str(total) for total in totals.row(0)]]


def median_seconds(runs: Mapping[str, Callable[[], object]], repeats: int) -> list[float]:
    def timed(work: Callable[[], object]) -> Timed:
        start = perf_counter()
        kept = work()
        seconds = perf_counter() - start
        del kept
        return Timed(seconds, [])

    medians = interleaved({name: partial(timed, work) for name, work in runs.items()}, repeats)
    return [median.seconds for median in medians.values()]


def measure_frames(
    report: Report, db: colonnade.Connection, duck: Any, rows: int, repeats: int
) -> None:
    lines = []

    def measure(what: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
        progress(what)
        mine, peer = median_seconds({"Colonnade": ours, "DuckDB": theirs}, repeats)
        lines.append([what, milliseconds(mine), milliseconds(peer), f"{peer / mine:.2f}x"])
        report.target(
            f"{rows:,} rows: {what}", "no slower than DuckDB", lines[-1][-1], mine <= peer
        )

    def into_duckdb(frame: object) -> None:
        duck.register("frame", frame)
        duck.execute("CREATE OR REPLACE TABLE impressions AS SELECT * FROM frame")
        duck.unregister("frame")

    table = make_impressions(rows)
    expected = summary_of(table)
    for library, convert in ("pandas", pa.Table.to_pandas), ("Polars", pl.DataFrame):
        frame = convert(table)
        ingest = partial(db.ingest, "impressions", frame, "replace")
        measure(f"from {library}", ingest, partial(into_duckdb, frame))
    del table, frame, ingest

    def read(run: Callable[[str], Any], method: str) -> Any:
        return getattr(run(QUERY), method)()

    for library, our_method, their_method in [
        ("pandas", "to_pandas", "df"),
        ("Polars", "to_polars", "pl"),
        ("Arrow", "to_arrow", "to_arrow_table"),
    ]:
        ours, theirs = partial(read, db.execute, our_method), partial(read, duck.sql, their_method)
        measure(f"to {library}", ours, theirs)
        answers = {"Colonnade": summary_of(ours()), "DuckDB": summary_of(theirs())}
        report.compare(f"The table in {library}", {"The input": expected, **answers})
    header = ["Measure", "Colonnade", "DuckDB", "Speed-up"]
    report.table(f"{rows:,} rows to and from data frames, in ms", header, lines, NOTE)


@contextmanager
def flight_server(folder: Path) -> Iterator[str]:
    """Serves `folder` on loopback, and yields its Flight SQL address."""
    ports = [f"--{name}-port=0" for name in (*OTHER_PORTS, "flight")]
    command = ["colonnade", "serve", f"--db={folder}", *ports]
    with (
        folder.with_name("server.log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            assert server.stdout
            lines = iter(server.stdout.readline, "")
            addresses = dict(line.split()[:2] for line in takewhile("ready\n".__ne__, lines))
            yield f"grpc://127.0.0.1:{addresses['flight'].rpartition(':')[2]}"
        finally:
            server.terminate()


def measure_flight(report: Report, folder: Path, rows: int, repeats: int) -> None:
    from adbc_driver_flightsql import dbapi

    progress("Over Flight SQL")
    with colonnade.connect(folder) as db:
        (embedded,) = median_seconds({"Embedded": lambda: db.execute(QUERY).to_arrow()}, repeats)
        expected = summary_of(db.execute(QUERY))
    with (
        flight_server(folder) as address,
        dbapi.connect(address, autocommit=True) as client,
        client.cursor() as cursor,
    ):

        def fetch() -> pa.Table:
            cursor.execute(QUERY)
            return cursor.fetch_arrow_table()

        (flight,) = median_seconds({"Flight SQL": fetch}, repeats)
        report.compare("Flight SQL", {"Embedded": expected, "Flight SQL": summary_of(fetch())})
    ways = {"Embedded": embedded, "Flight SQL, by the ADBC driver on loopback": flight}
    lines = [
        [way, milliseconds(seconds), f"{rows / seconds:,.0f}"] for way, seconds in ways.items()
    ]
    report.table(f"{rows:,} rows as an Arrow table", ["Way", "ms", "Rows a second"], lines)
    share = embedded / flight
    target = "half the embedded throughput"
    report.target(f"{rows:,} rows over Flight SQL", target, f"{share:.2f}", share >= 0.5)


def run(report: Report, folder: Path, scale: float, repeats: int) -> None:
    rows, threads = max(1, int(FULL_ROWS * scale)), len(os.sched_getaffinity(0))
    with colonnade.connect(folder / "db", threads=threads) as db, DuckDB(folder, threads) as duck:
        measure_frames(report, db, duck.connection, rows, repeats)
    measure_flight(report, folder / "db", rows, repeats)
