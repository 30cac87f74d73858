"""The cells that read and write a wide table's rows by key, beside SQLite."""

import random
import shutil
import statistics
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from bench.grid import row_clients
from bench.grid.cell import Cell, Side
from bench.grid.clients import round_trip_seconds
from bench.grid.dataset import Dataset
from bench.grid.row_clients import Record, RowClient
from bench.grid.shapes import FIRST_ID
from bench.grid.sql_clients import FEW_VALUES, serve
from bench.harness.engines import SQLITE_SETTINGS, Colonnade, Driver
from bench.harness.measure import Timed, run_program

FEATURES = ["get", "scan-rows", "filter-rows", "put", "put-batches", "delete-rows", "import"]
INTERFACES = ["cpp", "python", "shell", "thrift", "http"]
# These interfaces write a cell or a row in each request, and so are not given batches.
UNBATCHED = {"shell": {"put-batches", "delete-rows"}, "http": {"delete-rows"}}
GETS = 1000
PUTS = 50
BATCHES = 5
BATCH_VALUES = 8000


def _load_sqlite(data: Dataset, folder: Path) -> Timed:
    with closing(Driver(["grid_driver"])) as driver:
        file = str(folder / "rows.db")
        return Timed(**driver.ask("load_sqlite", file=file, csv=str(data.file("csv"))))


def _open(stack: ExitStack, data: Dataset, interface: str) -> tuple[RowClient, RowClient]:
    file = data.copy_of("sqlite", lambda folder: _load_sqlite(data, folder)) / "rows.db"
    if interface in ("cpp", "shell"):
        peer = row_clients.CppRows(
            stack, data, "open_sqlite", file=str(file), settings=SQLITE_SETTINGS
        )
        if interface == "shell":
            return row_clients.ShellRows(data), peer
        place = {"folder": str(data.ours()), "threads": data.threads}
        return row_clients.CppRows(stack, data, "open", **place), peer
    module = row_clients.SqliteRows(stack, file)
    if interface == "python":
        return row_clients.PythonRows(stack, data), module
    ports = stack.enter_context(serve(data)).ports
    if interface == "thrift":
        return row_clients.ThriftRows(stack, data, ports["thrift"]), module
    return row_clients.RestRows(stack, data, ports["rest"]), module


class _Requests:
    """Makes each feature's side for a client, which is charged `toll` of so many requests."""

    def __init__(self, data: Dataset, interface: str) -> None:
        self._data = data
        self._one_cell = interface == "shell"
        self._scanned = data.rows if interface == "cpp" else data.share_of(FEW_VALUES // 4)
        self._filtered = data.rows if interface == "cpp" else data.share_of(FEW_VALUES * 10)
        with data.file("csv").open() as file:
            lines = islice(file, 1, data.share_of(BATCH_VALUES) + 1)
            self._records = [line.rstrip().split(",") for line in lines]

    def _keys(self, count: int, seed: int) -> list[str]:
        rows = random.Random(seed).choices(range(self._data.rows), k=count)
        return [str(FIRST_ID + row) for row in rows]

    def _batches(self, count: int, rows: int, n: int) -> list[list[Record]]:
        """New rows, scattered among the table's."""
        beside = self._keys(count * rows, n)
        keys = (f"{key}-{rows}-{n}-{place}" for place, key in enumerate(beside))
        records = self._records[:rows]
        if self._one_cell:
            records = [[*record[:2], *[""] * (len(record) - 2)] for record in records]
        return [[[next(keys), *record[1:]] for record in records] for _ in range(count)]

    def side(self, feature: str, client: RowClient, toll: Callable[[int], float]) -> Side:
        def charged(requests: int, run: Callable[[int], Timed]) -> Callable[[int], Timed]:
            return lambda n: replace(timed := run(n), seconds=timed.seconds + toll(requests))

        def puts(count: int, rows: int) -> Side:
            keys = [record[0] for batch in self._batches(count, rows, 0) for record in batch]
            run = charged(count, lambda n: client.put(self._batches(count, rows, n)))
            return Side(run, lambda: client.get(keys[:100]).rows)

        def scan(rows: int, k: str) -> Side:
            return Side(charged(1, lambda _: client.scan(str(FIRST_ID + rows), k)))

        deleted = self._data.rows // 100 if self._data.rows < 100_000 else 1000
        return {
            "get": lambda: Side(charged(GETS, lambda n: client.get(self._keys(GETS, n)))),
            "scan-rows": lambda: scan(self._scanned, ""),
            "filter-rows": lambda: scan(self._filtered, "7"),
            "put": lambda: puts(PUTS, 1),
            "put-batches": lambda: puts(BATCHES, len(self._records)),
            "delete-rows": lambda: Side(
                charged(1, lambda n: client.delete(self._keys(deleted, n))),
                lambda: client.get(self._keys(deleted + 100, 0)[-200:]).rows,
            ),
        }[feature]()


def _import(data: Dataset) -> Cell:
    """Ours also infers the types, and builds the mirror."""

    def emptied(name: str) -> Path:
        shutil.rmtree(data.scratch / name, ignore_errors=True)
        (data.scratch / name).mkdir()
        return data.scratch / name

    def ours(_: int) -> Timed:
        options = [data.file("csv"), "--table=t", "--key=id"]
        return run_program(
            Colonnade.command("import", emptied("colonnade"), data.threads, *options)
        )

    query = "SELECT count(*) FROM t"
    count = Colonnade.command("sql", data.scratch / "colonnade", data.threads, "-e", query)
    return Cell(
        "import",
        Side(ours, lambda: run_program(count).rows),
        Side(lambda _: _load_sqlite(data, emptied("sqlite")), lambda: [[str(data.rows)]]),
    )


def cells(data: Dataset, interface: str, features: Collection[str]) -> Iterator[Cell]:
    if not data.shape.mapped or interface not in INTERFACES:
        return
    if interface == "shell" and "import" in features:
        yield _import(data)
    left_out = {"import", *UNBATCHED.get(interface, ())}
    chosen = [name for name in FEATURES if name in features and name not in left_out]
    if not chosen or (interface != "cpp" and data.name != "mapped"):
        return
    requests = _Requests(data, interface)
    with ExitStack() as stack:
        ours, peer = _open(stack, data, interface)
        trip = round_trip_seconds() if interface in ("thrift", "http") else 0
        start = 0.0
        if isinstance(ours, row_clients.ShellRows):
            start = statistics.median(ours.run([]).seconds for _ in range(3))
        for name in chosen:
            theirs = requests.side(name, peer, lambda count: start + count * trip)
            yield Cell(name, requests.side(name, ours, lambda _: 0), theirs)
