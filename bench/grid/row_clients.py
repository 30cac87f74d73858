"""A client for each interface that reads and writes rows by key, and two of SQLite."""

import base64
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, ClassVar, Protocol
from urllib.parse import urlencode

from bench.grid.clients import timed, timed_remotely
from bench.grid.dataset import Dataset
from bench.harness.engines import SQLITE_SETTINGS, Colonnade, Driver
from bench.harness.measure import Rows, Timed, run_program
from bench.server.clients import Rest, Thrift, wire

# A key, and then a value for each column. An empty one is no cell.
Record = list[str]
PAGE_ROWS = 1000


class RowClient(Protocol):
    """Reads give a digest of the values. Each batch is atomic and synced, where it can be."""

    def put(self, batches: Sequence[list[Record]]) -> Timed: ...
    def delete(self, keys: list[str]) -> Timed: ...
    def get(self, keys: list[str]) -> Timed: ...
    def scan(self, end: str, k: str) -> Timed:
        """The rows before `end`. Unless `k` is empty, only those with it in the column k."""


def _digest(values: Iterable[bytes]) -> Rows:
    """As ValueDigest in row_store.h."""
    terms = [len(value) + value[-1] for value in values]
    return [[str(len(terms)), str(sum(terms))]]


def _filter(k: str) -> str | None:
    return f"SingleColumnValueFilter('d','k',=,'binary:{k}',true,true)" if k else None


def _cells(data: Dataset, record: Record) -> dict[str, str]:
    pairs = list(zip(data.shape.columns, record, strict=True))[1:]
    return {f"d:{name}": value for name, value in pairs if value}


class CppRows:
    """Talks to bench/grid/driver.cc, which has either engine open."""

    def __init__(self, stack: ExitStack, data: Dataset, action: str, **place: object) -> None:
        self._driver = stack.enter_context(closing(Driver(["grid_driver"])))
        self._driver.ask(action, columns=list(data.shape.columns)[1:], **place)

    def put(self, batches: Sequence[list[Record]]) -> Timed:
        return Timed(**self._driver.ask("put", batches=batches))

    def delete(self, keys: list[str]) -> Timed:
        return Timed(**self._driver.ask("delete", keys=keys))

    def get(self, keys: list[str]) -> Timed:
        return Timed(**self._driver.ask("get", keys=keys))

    def scan(self, end: str, k: str) -> Timed:
        return Timed(**self._driver.ask("scan", end=end, k=k))


class ShellRows:
    """Each call is one run of `colonnade hbase`, whose commands each write one cell or row."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._script = data.scratch / "script.hbase"
        self._command = Colonnade.command("hbase", data.ours(), data.threads, "-f", self._script)

    def run(self, commands: Iterable[str]) -> Timed:
        self._script.write_text("\n".join(commands))
        printed = run_program(self._command)
        values = (line[0].partition(", value=")[2].encode() for line in printed.rows)
        return Timed(printed.seconds, _digest(filter(None, values)))

    def put(self, batches: Sequence[list[Record]]) -> Timed:
        return self.run(
            f"put 't', '{record[0]}', '{column}', '{value}'"
            for batch in batches
            for record in batch
            for column, value in _cells(self._data, record).items()
        )

    def delete(self, keys: list[str]) -> Timed:
        return self.run(f"deleteall 't', '{key}'" for key in keys)

    def get(self, keys: list[str]) -> Timed:
        return self.run(f"get 't', '{key}'" for key in keys)

    def scan(self, end: str, k: str) -> Timed:
        options = f', FILTER => "{_filter(k)}"' if k else ""
        return self.run([f"scan 't', {{STOPROW => '{end}'{options}}}"])


class _LibraryRows(ABC):
    """A library in this process. Making its arguments and reading its values is not timed."""

    _timer: ClassVar[Callable[..., Timed]] = staticmethod(timed)

    @abstractmethod
    def _prepare(self, batch: list[Record]) -> Any: ...
    @abstractmethod
    def _put(self, prepared: Any) -> object: ...
    @abstractmethod
    def _delete(self, keys: list[str]) -> object: ...
    @abstractmethod
    def _get(self, key: str) -> Iterable[Any]: ...
    @abstractmethod
    def _scan(self, end: str, k: str) -> Iterable[Any]: ...
    @abstractmethod
    def _values(self, row: Any) -> Iterable[bytes]: ...

    def _read(self, work: Callable[[], list[Any]]) -> Timed:
        return type(self)._timer(
            work, lambda rows: _digest(value for row in rows for value in self._values(row))
        )

    def put(self, batches: Sequence[list[Record]]) -> Timed:
        prepared = [self._prepare(batch) for batch in batches]
        return type(self)._timer(lambda: list(map(self._put, prepared)), lambda _: [])

    def delete(self, keys: list[str]) -> Timed:
        return type(self)._timer(lambda: self._delete(keys), lambda _: [])

    def get(self, keys: list[str]) -> Timed:
        return self._read(lambda: [row for key in keys for row in self._get(key)])

    def scan(self, end: str, k: str) -> Timed:
        return self._read(lambda: list(self._scan(end, k)))


class SqliteRows(_LibraryRows):
    def __init__(self, stack: ExitStack, file: Path) -> None:
        self._db = stack.enter_context(closing(sqlite3.connect(file)))
        self._db.text_factory = bytes
        self._cursor = self._db.executescript(SQLITE_SETTINGS)

    def _prepare(self, batch: list[Record]) -> Any:
        return [[value or None for value in record] for record in batch]

    def _put(self, prepared: Any) -> None:
        marks = ",".join("?" * len(prepared[0]))
        self._cursor.executemany(f"INSERT OR REPLACE INTO t VALUES ({marks})", prepared)
        self._db.commit()

    def _delete(self, keys: list[str]) -> None:
        self._cursor.executemany("DELETE FROM t WHERE id = ?", zip(keys))
        self._db.commit()

    def _get(self, key: str) -> Iterable[Any]:
        return self._cursor.execute("SELECT * FROM t WHERE id = ?", (key,))

    def _scan(self, end: str, k: str) -> Iterable[Any]:
        query = "SELECT * FROM t WHERE id < ?" + (" AND k = ?" if k else "")
        return self._cursor.execute(query, (end, k) if k else (end,))

    def _values(self, row: Any) -> Iterable[bytes]:
        return filter(None, row[1:])


class PythonRows(_LibraryRows):
    def __init__(self, stack: ExitStack, data: Dataset) -> None:
        import colonnade

        self._data = data
        db = stack.enter_context(colonnade.connect(data.ours(), threads=data.threads))
        self._table = db.table("t")

    def _prepare(self, batch: list[Record]) -> Any:
        return [(record[0], _cells(self._data, record)) for record in batch]

    def _put(self, prepared: Any) -> None:
        with self._table.batch() as batch:
            for key, cells in prepared:
                batch.put(key, cells)

    def _delete(self, keys: list[str]) -> None:
        with self._table.batch() as batch:
            for key in keys:
                batch.delete(key)

    def _get(self, key: str) -> Iterable[Any]:
        return ((key, self._table.row(key)),)

    def _scan(self, end: str, k: str) -> Iterable[Any]:
        return self._table.scan(row_stop=end, filter=_filter(k))

    def _values(self, row: Any) -> Iterable[bytes]:
        return list(row[1].values())


class ThriftRows(_LibraryRows):
    _timer = staticmethod(timed_remotely)

    def __init__(self, stack: ExitStack, data: Dataset, port: int) -> None:
        self._data = data
        self._call = stack.enter_context(Thrift(1, port)).call

    def _prepare(self, batch: list[Record]) -> Any:
        def puts(record: Record) -> list[Any]:
            return [wire(1).Mutation(False, *cell) for cell in _cells(self._data, record).items()]

        return [wire(1).RowMutations(record[0], puts(record)) for record in batch]

    def _put(self, prepared: Any) -> None:
        self._call("mutateRows", "t", prepared, {})

    def _delete(self, keys: list[str]) -> None:
        family = [wire(1).Mutation(True, "d")]
        self._put([wire(1).RowMutations(key, family) for key in keys])

    def _get(self, key: str) -> Iterable[Any]:
        return list(self._call("getRow", "t", key, {}))

    def _scan(self, end: str, k: str) -> Iterable[Any]:
        scan = wire(1).Scan(stop=end, filter=_filter(k))
        scanner = self._call("scannerOpenWithScan", "t", scan, {})
        while page := self._call("scannerGetList", scanner, PAGE_ROWS):
            yield from page
        self._call("scannerClose", scanner)

    def _values(self, row: Any) -> Iterable[bytes]:
        return [cell.value for cell in row.cells.values()]


class RestRows(_LibraryRows):
    """HBase's REST API deletes one row in a request."""

    _timer = staticmethod(timed_remotely)

    def __init__(self, stack: ExitStack, data: Dataset, port: int) -> None:
        self._data = data
        self._call = stack.enter_context(Rest(port)).call

    def _prepare(self, batch: list[Record]) -> Any:
        def encoded(text: str) -> str:
            return base64.b64encode(text.encode()).decode()

        def cells(record: Record) -> list[Any]:
            pairs = _cells(self._data, record).items()
            return [{"column": encoded(column), "$": encoded(value)} for column, value in pairs]

        return {"Row": [{"key": encoded(record[0]), "Cell": cells(record)} for record in batch]}

    def _put(self, prepared: Any) -> None:
        self._call("PUT", "/t/any", prepared)

    def _delete(self, keys: list[str]) -> None:
        for key in keys:
            self._call("DELETE", f"/t/{key}")

    def _get(self, key: str) -> Iterable[Any]:
        _, answer = self._call("GET", f"/t/{key}")
        return answer["Row"] if answer else []

    def _scan(self, end: str, k: str) -> Iterable[Any]:
        return self._get("*?" + urlencode({"endrow": end} | ({"filter": _filter(k)} if k else {})))

    def _values(self, row: Any) -> Iterable[bytes]:
        return [base64.b64decode(cell["$"]) for cell in row["Cell"]]
