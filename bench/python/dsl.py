"""Queries through Hustle's DSL, beside DuckDB and Polars."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import colonnade
import polars as pl
import pyarrow as pa

from bench.harness.engines import DuckDB
from bench.harness.measure import Rows, Timed, interleaved, made_once, progress
from bench.harness.report import Report, milliseconds
from bench.python.impressions import COLUMNS, TEXTS, Impressions
from bench.python.queries import Query, guide_queries, nested_query, selective_queries

Runs = Mapping[str, Callable[[], Any]]

GUIDE_NOTE = (
    "Each engine gives an Arrow table with text as strings. In the guide, the queries marked * "
    "return the whole table, and here one day. Nest makes a table: Colonnade's on disk and "
    "indexed, and the peers' in memory."
)


@dataclass(frozen=True)
class Engines:
    data: Impressions
    tables: dict[str, Any]
    duck: Any
    queries: list[str]  # If empty, all.
    repeats: int

    def is_chosen(self, name: str) -> bool:
        return not self.queries or any(part.lower() in name.lower() for part in self.queries)

    def duckdb_run(self, query: Query) -> Callable[[], pa.Table]:
        """Its enums become strings."""
        columns = self.duck.execute(f"DESCRIBE {query.sql}").fetchall()
        texts = [f"{name}::VARCHAR AS {name}" for name, *_ in columns if name in TEXTS]
        sql = f"SELECT * REPLACE ({', '.join(texts)}) FROM ({query.sql})" if texts else query.sql
        return lambda: self.duck.sql(sql).to_arrow_table()

    def allow_index(self, allowed: bool) -> None:
        """DuckDB then uses its index wherever it can, or nowhere."""
        self.duck.execute(f"SET index_scan_percentage = {int(allowed)}")
        self.duck.execute("SET index_scan_max_count = 0")


@contextmanager
def open_engines(
    home: Path, rows: int, threads: int, queries: list[str], repeats: int
) -> Iterator[Engines]:
    data = Impressions(rows)
    ours, theirs = home / f"colonnade-{rows}", home / f"duckdb-{rows}"
    with made_once(ours) as empty:
        if empty:
            progress("Loading Colonnade")
            data.fill_colonnade(ours, threads)
    with made_once(theirs) as empty:
        if empty:
            progress("Loading DuckDB")
            with DuckDB(theirs, threads) as duck:
                data.fill_duckdb(duck.connection)
    with colonnade.connect(ours, threads=threads), DuckDB(theirs, threads) as duck:
        tables = {name: colonnade.Table.from_tag(name, server=ours) for name in COLUMNS}
        try:
            yield Engines(data, tables, duck.connection, queries, repeats)
        finally:
            colonnade.disconnect()


def measure_guide(engines: Engines, report: Report) -> None:
    progress("Loading Polars")
    frames, tables = engines.data.in_polars(), dict(engines.tables)
    engines.allow_index(False)
    nested = nested_query(tables["imps"], frames["imps"])
    assert nested.polars is not None
    nest: Runs = {
        "Colonnade": nested.ours,
        "DuckDB": partial(
            engines.duck.execute, f"CREATE OR REPLACE TEMP TABLE late AS {nested.sql}"
        ),
        "Polars": nested.polars.collect,
    }
    seconds = {}
    if engines.is_chosen("Nest"):
        seconds["Nest"] = _medians(
            {k: partial(_timed, v) for k, v in nest.items()}, engines.repeats
        )
    tables["late"], _, late = (run() for run in nest.values())
    frames["late"] = late.lazy()

    for name, query in guide_queries(tables, frames).items():
        if not engines.is_chosen(name):
            continue
        progress(name)
        assert query.polars is not None
        as_text = query.polars.cast({pl.selectors.enum(): pl.String})
        runs: Runs = {
            "Colonnade": partial(_run_ours, query),
            "DuckDB": engines.duckdb_run(query),
            "Polars": partial(_run_polars, as_text),
        }
        report.compare(name, {engine: _digest(run(), query) for engine, run in runs.items()})
        seconds[name] = _medians({k: partial(_timed, v) for k, v in runs.items()}, engines.repeats)
    title = f"The guide's queries, {engines.data.rows['imps']:,} rows, ms"
    _publish(report, title, GUIDE_NOTE, seconds, "The guide's queries", 2)


def measure_indexes(engines: Engines, report: Report) -> None:
    def timed_with(use_index: bool, run: Callable[[], Any]) -> Timed:
        engines.allow_index(use_index)
        return _timed(run)

    seconds = {}
    for name, query in selective_queries(engines.tables["imps"], engines.data).items():
        if not engines.is_chosen(name):
            continue
        progress(name)
        ours, duck = partial(_run_ours, query), engines.duckdb_run(query)
        report.compare(
            name, {"Colonnade": _digest(ours(), query), "DuckDB": _digest(duck(), query)}
        )
        runs = {
            "Colonnade": partial(_timed, ours),
            "DuckDB": partial(timed_with, False, duck),
            "DuckDB, ART": partial(timed_with, True, duck),
        }
        seconds[name] = _medians(runs, engines.repeats)
    title = f"Selective filters on indexed columns, {engines.data.rows['imps']:,} rows, ms"
    _publish(report, title, "", seconds, "Selective filters", 5)


def _run_ours(query: Query) -> pa.Table:
    return query.ours().to_arrow()


def _run_polars(query: pl.LazyFrame) -> pa.Table:
    return query.collect().to_arrow(compat_level=pl.CompatLevel.newest())


def _timed(run: Callable[[], Any]) -> Timed:
    start = time.perf_counter()
    answer = run()
    seconds = time.perf_counter() - start
    if isinstance(answer, colonnade.Table):
        answer.purge()
    return Timed(seconds, [])


def _medians(runs: Mapping[str, Callable[[], Timed]], repeats: int) -> dict[str, float]:
    """Times the second of two runs, or only an engine with two variants would find caches warm."""

    def second_of(run: Callable[[], Timed]) -> Timed:
        run()
        return run()

    doubled = {engine: partial(second_of, run) for engine, run in runs.items()}
    return {engine: timed.seconds for engine, timed in interleaved(doubled, repeats).items()}


def _digest(answer: pa.Table, query: Query) -> Rows:
    """The number of rows, and a sum of their hashes."""
    frame = pl.DataFrame(answer.rename_columns(list(map(str, range(answer.num_columns)))))
    frame = frame.cast({pl.selectors.numeric(): pl.Int64})
    hashes = (frame.with_row_index() if query.is_sorted else frame).hash_rows()
    return [[str(len(frame)), "" if query.any_rows else str(hashes.sum())]]


def _publish(
    report: Report,
    title: str,
    note: str,
    seconds: dict[str, dict[str, float]],
    measure: str,
    target: int,
) -> None:
    rows, leads = [], []
    for name, by_engine in seconds.items():
        mine, *theirs = by_engine.values()
        leads.append(min(theirs) / mine)
        rows.append([name, *map(milliseconds, by_engine.values()), f"{leads[-1]:.2f}"])
    if rows:
        report.table(title, ["Query", *by_engine, "Faster peer / ours"], rows, note)
        mean = geometric_mean(leads)
        report.target(
            f"{measure}, geometric mean", f"{target}x faster", f"{mean:.2f}x", mean >= target
        )
