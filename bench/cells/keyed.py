"""Puts, gets and scans, beside bare RocksDB in two layouts."""

import argparse
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.harness.engines import Driver
from bench.harness.measure import Timed, file_sizes, interleaved, progress
from bench.harness.report import Report

ENGINES = ["colonnade", "per-cell", "per-row"]
STORE_BYTES = 1 << 30
BATCH_ROWS = 1000
SHORT_SCAN_ROWS = 50


@dataclass(frozen=True)
class Shape:
    title: str
    row_share: float
    cells: int
    value_bytes: int
    # The least speed, as a multiple of that with one entry per cell.
    per_cell_target: float


SHAPES = {
    "narrow": Shape("8-cell rows", 1, 8, 10, 2),
    "large": Shape("1 KB values", 0.25, 1, 1024, 1),
}


class Table:
    """One engine's table, held by a process of its own: see driver.cc."""

    def __init__(self, engine: str, folder: Path, threads: int, shape: Shape, rows: int) -> None:
        self._driver = Driver(["cells_driver"])
        self._folder = folder
        self._settings = {
            "engine": engine,
            "folder": str(folder),
            "threads": threads,
            "store_bytes": STORE_BYTES,
            "rows": rows,
            "cells": shape.cells,
            "value_bytes": shape.value_bytes,
        }

    def time(self, action: str, **arguments: object) -> Timed:
        return Timed(**self._driver.ask(action, **arguments))

    def open(self, compact: bool = False) -> None:
        self.time("open", compact=compact, **self._settings)

    def fill(self) -> Timed:
        """Leaves the table closed, so that its compactions slow no other engine."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self.open()
        timed = self.time("put", batch=BATCH_ROWS)
        self.time("close")
        return timed

    def time_cold(self, action: str, **arguments: object) -> Timed:
        self.time("close")
        for path in file_sizes(self._folder):
            with path.open("rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        opened = self.time("open", compact=False, **self._settings)
        timed = self.time(action, **arguments)
        return Timed(opened.seconds + timed.seconds, timed.rows)

    def close(self) -> None:
        self._driver.close()


class Comparison:
    def __init__(
        self, tables: dict[str, Table], shape: Shape, repeats: int, report: Report
    ) -> None:
        self._tables, self._shape, self._repeats, self._report = tables, shape, repeats, report
        self.lines: list[list[str]] = []

    def rates(self, what: str, count: int, run: Callable[[Table], Timed]) -> list[float]:
        """Adds a line to the table, and returns each engine's rate."""
        progress(f"{self._shape.title}: {what}")
        runs = {name: partial(run, table) for name, table in self._tables.items()}
        times = interleaved(runs, self._repeats)
        self._report.compare(what, {name: timed.rows for name, timed in times.items()})
        ours, *peers = rates = [count / timed.seconds for timed in times.values()]
        ratios = [f"{ours / peer:.2f}x" for peer in peers]
        self.lines.append([what, *(f"{rate / 1000:,.1f}" for rate in rates), *ratios])
        return rates

    def judge(
        self, what: str, count: int, run: Callable[[Table], Timed], against_cells: bool = True
    ) -> None:
        ours, per_cell, per_row = self.rates(what, count, run)
        goals = [("per cell", self._shape.per_cell_target, ours / per_cell)] * against_cells
        for peer, target, ratio in [*goals, ("per row", 0.7, ours / per_row)]:
            measure = f"{self._shape.title}: {what}"
            self._report.target(measure, f"{target}x {peer}", f"{ratio:.2f}x", ratio >= target)


def measure(shape: Shape, args: argparse.Namespace, home: Path, report: Report) -> None:
    rows = int(args.rows * shape.row_share)
    some, few = max(args.rows // 10, 200), max(args.rows // 500, 2)

    def warm(action: str, **arguments: object) -> Callable[[Table], Timed]:
        return lambda table: table.time(action, **arguments)

    def cold(action: str, **arguments: object) -> Callable[[Table], Timed]:
        return lambda table: table.time_cold(action, **arguments)

    with ExitStack() as stack:
        tables = {
            name: stack.enter_context(closing(Table(name, home / name, args.threads, shape, rows)))
            for name in ENGINES
        }
        each = Comparison(tables, shape, args.repeats, report)
        each.judge("batched puts", rows, Table.fill)
        for table in tables.values():
            table.open(compact=True)
        each.judge("gets, evicted", few, cold("get", count=few))
        each.judge("short scans, evicted", few, cold("scan", count=few, length=SHORT_SCAN_ROWS))
        each.judge("full scan, evicted", rows, cold("scan", count=1, length=rows))
        each.judge("full scan", rows, warm("scan", count=1, length=rows))
        each.judge("gets", some, warm("get", count=some))
        scans = some // 5
        each.judge("short scans", scans, warm("scan", count=scans, length=SHORT_SCAN_ROWS))

        hot_gets = warm("get", count=some, zipfian=True)
        before = each.rates("hot gets", some, hot_gets)[0]
        for table in tables.values():
            table.time("update", count=rows, batch=BATCH_ROWS, zipfian=True)
        after = each.rates("hot gets, after updates", some, hot_gets)[0]
        slowdown = before / after
        report.target(
            f"{shape.title}: time of hot gets after updates",
            "1.5x at most",
            f"{slowdown:.2f}x",
            slowdown <= 1.5,
        )
        updates = rows // 20
        each.judge("single-cell updates", updates, warm("update", count=updates, batch=1), False)
        cells = {name: t.time("scan", count=1, length=rows).rows for name, t in tables.items()}
        report.compare("the table at the end", cells)

    report.table(
        f"{shape.title}: thousands a second",
        ["Measure", "Colonnade", "Per cell", "Per row", "Against per cell", "Against per row"],
        each.lines,
        f"{rows:,} rows, each with {shape.cells} x {shape.value_bytes} bytes. Puts and full scans "
        f"count rows. Puts are synced every {BATCH_ROWS:,} rows, and updates are logged but not "
        f"synced. A short scan reads {SHORT_SCAN_ROWS} rows. Reads follow a full compaction, and "
        f"evicted ones include opening. Hot gets are Zipfian, as are the {rows:,} updates between.",
    )
    for name in ENGINES:
        shutil.rmtree(home / name)
