"""Wide tables, in the manner of happybase."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, TypedDict

from colonnade import _native
from colonnade.errors import DataError

Bytes = bytes | str | bytearray | memoryview
"""A key, a column or a value. A str is taken as UTF-8."""
Cells = dict[bytes, Any]
"""Values by `family:qualifier`. With `include_timestamp`, each is a pair with its timestamp."""

_COUNTER_BYTES = 8


class FamilyOptions(TypedDict, total=False):
    """How a column family keeps its cells."""

    max_versions: int
    """For each column. By default 1, and 0 keeps all."""
    min_versions: int
    """So many outlive `time_to_live`."""
    time_to_live: int
    """Cells are hidden so many seconds after their timestamps. By default 0, which is never."""
    access_group: str
    """Reading one group reads none of another's bytes."""


def families_of(
    families: Mapping[str, FamilyOptions | None] | Iterable[str],
) -> list[_native.Family]:
    """Reads the argument of `Connection.create_table`."""
    if isinstance(families, str) or hasattr(families, "__arrow_c_stream__"):
        raise TypeError("families must be a list or a dict. For a data frame, use ingest")
    by_name = families if isinstance(families, Mapping) else dict.fromkeys(families)
    made = []
    for name, options in by_name.items():
        if not isinstance(name, str):
            raise TypeError(f"A family's name must be a str, not {name!r}")
        made.append(_native.Family())
        made[-1].name = name.removesuffix(":")
        for option, value in (options or {}).items():
            if option not in FamilyOptions.__annotations__:
                known = ", ".join(FamilyOptions.__annotations__)
                raise ValueError(f"A family has no option {option!r}. It has {known}")
            if option != "access_group" and not (isinstance(value, int) and 0 <= value < 2**32):
                raise ValueError(f"{option} must be from 0 to {2**32 - 1}, but is {value!r}")
            setattr(made[-1], option, value)
    return made


class WideTable(_native.Table):
    """Rows in the byte order of their keys, whose cells have versions. Threads may share it.

    A column is `family:qualifier`. In a list of `columns`, a family's name stands for all of it.
    Timestamps are in the table's unit, which is milliseconds unless HQL made it. A read that is
    given a `timestamp` sees only cells before it.

    A write is atomic, and is seen by every later read and query. It is on disk when it returns,
    unless `sync` is false: it then survives a crash of the program, but not a power cut.
    """

    def __init__(self, link: _native.Link, name: str) -> None:
        super().__init__(link, name)
        self._link = link
        self.name = name

    def families(self) -> dict[str, FamilyOptions]:
        """Returns the options of each family."""
        return {
            family.name: FamilyOptions(
                max_versions=family.max_versions,
                min_versions=family.min_versions,
                time_to_live=family.time_to_live,
                access_group=family.access_group,
            )
            for family in _native.families(self._link, self.name)
        }

    def cells(
        self,
        row: Bytes,
        column: Bytes,
        versions: int | None = None,
        timestamp: int | None = None,
        include_timestamp: bool = False,
    ) -> list[Any]:
        """Returns the versions of one cell, newest first. By default, all that are kept."""
        _require_positive(versions=versions)
        return self._versions(row, column, versions or 0, timestamp, include_timestamp)

    def scan(
        self,
        row_start: Bytes | None = None,
        row_stop: Bytes | None = None,
        row_prefix: Bytes | None = None,
        columns: Iterable[Bytes] | None = None,
        filter: Bytes | None = None,
        timestamp: int | None = None,
        include_timestamp: bool = False,
        batch_size: int = 1000,
        *,
        limit: int | None = None,
        reverse: bool = False,
    ) -> Iterator[tuple[bytes, Cells]]:
        """Yields each row's key and cells, from the snapshot at which this was called.

        Args:
            row_start: The first key, which with `reverse` is the highest.
            row_stop: The key at which to stop, which is left out.
            row_prefix: What the keys begin with, in place of those two.
            filter: In HBase's filter language, as in `ValueFilter(=, 'binary:LAX')`.
            batch_size: The most rows that are read ahead.
            limit: The most rows to yield.
        """
        if row_prefix is not None and (row_start is not None or row_stop is not None):
            raise TypeError("row_prefix cannot be combined with row_start or row_stop")
        _require_positive(batch_size=batch_size, limit=limit)
        keys = row_start, row_stop, row_prefix
        scan = _native.Scan(self, *keys, columns, filter, timestamp, include_timestamp, reverse)

        def rows(left: int | None) -> Iterator[tuple[bytes, Cells]]:
            while left != 0 and (page := scan.next_rows(min(batch_size, left or batch_size))):
                yield from page
                if left is not None:
                    left -= len(page)

        return rows(limit)

    def put(
        self,
        row: Bytes,
        data: Mapping[Any, Bytes],
        timestamp: int | None = None,
        *,
        sync: bool = True,
    ) -> None:
        """Writes the cells in `data`, which maps columns to values. The row's others stay."""
        batch = _native.Batch(self, timestamp, 0, sync)
        batch.put(row, data)
        batch.send()

    def delete(
        self,
        row: Bytes,
        columns: Iterable[Bytes] | None = None,
        timestamp: int | None = None,
        *,
        sync: bool = True,
    ) -> None:
        """Deletes a row or some of its columns: every version, or those up to `timestamp`."""
        batch = _native.Batch(self, timestamp, 0, sync)
        batch.delete(row, columns)
        batch.send()

    def batch(
        self,
        timestamp: int | None = None,
        batch_size: int | None = None,
        transaction: bool = False,
        *,
        sync: bool = True,
    ) -> Batch:
        """Collects puts and deletes, to apply them as one write when its `with` block ends.

        Args:
            timestamp: That of every change.
            batch_size: Sends the changes whenever they reach so many cells.
            transaction: Sends nothing if the block raises an exception.
        """
        if transaction and batch_size is not None:
            raise TypeError("transaction cannot be combined with batch_size")
        _require_positive(batch_size=batch_size)
        return Batch(self, timestamp, batch_size or 0, transaction, sync)

    def counter_get(self, row: Bytes, column: Bytes) -> int:
        """Returns a counter's value, which is 0 for a missing cell."""
        (value,) = self.cells(row, column, 1) or [bytes(_COUNTER_BYTES)]
        if len(value) != _COUNTER_BYTES:
            raise DataError(f"A counter has {_COUNTER_BYTES} bytes, but this cell has {len(value)}")
        return int.from_bytes(value, signed=True)

    def counter_set(self, row: Bytes, column: Bytes, value: int = 0) -> None:
        """Stores a counter, which is a big-endian integer of 64 bits."""
        self.put(row, {column: value.to_bytes(_COUNTER_BYTES, signed=True)})

    def counter_dec(self, row: Bytes, column: Bytes, value: int = 1) -> int:
        """Atomically subtracts from a counter, and returns its new value."""
        return self.counter_inc(row, column, -value)

    def __repr__(self) -> str:
        return f"<colonnade.WideTable {self.name!r}>"


class Batch(_native.Batch):
    """Changes that wait for `send`, or for the end of a `with` block. See `WideTable.batch`."""

    def __init__(
        self, table: WideTable, timestamp: int | None, size: int, transaction: bool, sync: bool
    ) -> None:
        super().__init__(table, timestamp, size, sync)
        self._transaction = transaction

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is not None and self._transaction:
            self._clear()
        else:
            self.send()


def _require_positive(**arguments: int | None) -> None:
    for name, value in arguments.items():
        if value is not None and value < 1:
            raise ValueError(f"{name} must be at least 1, but is {value}")
