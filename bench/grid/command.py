"""Every feature through every interface, on many shapes of data, beside DuckDB or SQLite."""

import argparse
import gc
import os
from collections.abc import Callable, Iterator
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.grid import folder_cells, row_cells, sql_cells, statements, tables
from bench.grid.cell import Cell, Result, Side
from bench.grid.dataset import Dataset
from bench.grid.shapes import FULL_ROWS, SHAPES
from bench.harness.measure import Timed, interleaved, progress
from bench.harness.options import add_names
from bench.harness.report import Report

FEATURES = [*statements.FEATURES, *row_cells.FEATURES, *folder_cells.FEATURES]
INTERFACES = ["cpp", "python", "shell", "thrift", "hive", "flight", "http"]


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    sizes = [1000, FULL_ROWS // 10, FULL_ROWS]
    add("--rows", type=int, nargs="+", default=sizes, help="sizes; a heavy shape has fewer rows")
    add_names(parser, "--only", FEATURES, "features to run")
    add_names(parser, "--interfaces", INTERFACES, "to run them through")
    add_names(parser, "--shapes", SHAPES, "of data")
    add("--repeats", type=int, default=5, help="the most timed runs behind each median")
    add("--seconds", type=float, default=1, help="past which a cell is timed only three times")
    add("--keep", action="store_true", help="reuse and leave the files and databases")


def _counted(side: Side) -> Callable[[], Timed]:
    runs = count()
    return lambda: side.run(next(runs))


def _measure(cell: Cell, what: str, args: argparse.Namespace, report: Report) -> list[Timed]:
    sides = {"Colonnade": cell.ours, "The peer": cell.peer}
    # Or the collector's passes over fetched rows would be timed.
    gc.disable()
    timed = interleaved(
        {n: _counted(side) for n, side in sides.items()}, args.repeats, args.seconds
    )
    gc.enable()
    answers = {n: side.check() if side.check else timed[n].rows for n, side in sides.items()}
    report.compare(what, answers)
    return list(timed.values())


def _results(data: Dataset, args: argparse.Namespace, report: Report) -> Iterator[Result]:
    for interface, kind in product(args.interfaces, (sql_cells, row_cells, folder_cells)):
        for cell in kind.cells(data, interface, args.only):
            what = f"{cell.feature} on {data.name} at {data.size:,} through {interface}"
            times = _measure(cell, what, args, report)
            result = Result(data.name, interface, cell.feature, data.size, *times)
            progress(f"{what}: {' '.join(filter(None, tables.times(result)))}")
            yield result


def run(args: argparse.Namespace, report: Report) -> None:
    home = Path(os.environ["COLONNADE_CACHE"], "bench", "grid")
    home.mkdir(parents=True, exist_ok=True)
    results: list[Result] = []
    for size, shape in product(args.rows, args.shapes):
        with TemporaryDirectory(dir=home) as passing:
            kept = home / f"{shape}-{size}" if args.keep else Path(passing, "kept")
            data = Dataset(shape, size, args.threads, kept, Path(passing, "scratch"))
            data.exports.mkdir(parents=True)
            results += _results(data, args, report)
    tables.show(report, results)
