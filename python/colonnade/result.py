"""What a statement gives back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from colonnade import _native, display, frames

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Row = tuple[Any, ...]
TimeUnit = Literal["us", "ns"]


class ColumnDescription(NamedTuple):
    """One item of `Result.description`."""

    name: str
    type_code: str
    """As DESCRIBE prints it: `string`, `decimal(10,2)`. It equals one of DB-API's type objects."""
    display_size: None = None
    internal_size: None = None
    precision: int | None = None
    scale: int | None = None
    null_ok: None = None


class Result:
    """A statement's rows, computed as they are read, from the snapshot at which it began.

    Each row is read once: every way of reading goes on from where the last one stopped. Showing a
    result, at the prompt or in a notebook, takes no rows from it.

    Arrow has no timestamp that holds both nanoseconds and the years 1 to 9999. Without a
    `time_unit`, times are in microseconds unless the first rows have a finer one. A value that does
    not fit raises `DataError`, and is never rounded.
    """

    arraysize = 1
    """How many rows `fetchmany` returns by default."""

    def __init__(self, rows: _native.Rows) -> None:
        self._rows = rows

    @property
    def columns(self) -> list[str]:
        """The columns' names. Empty if the statement returns no table."""
        return [column[0] for column in self._rows.columns()]

    @property
    def description(self) -> list[ColumnDescription] | None:
        """The columns' names and types, or None if the statement returns no table."""
        return [
            ColumnDescription(name, type_code, precision=precision, scale=scale)
            for name, type_code, precision, scale in self._rows.columns()
        ] or None

    @property
    def rowcount(self) -> int:
        """How many rows the statement wrote, or a query gave once all are read. Otherwise -1."""
        return self._rows.count()

    @property
    def notices(self) -> list[str]:
        """Remarks for the user, such as how many fields LOAD DATA could not parse."""
        return self._rows.notices()

    def fetchone(self) -> Row | None:
        """Returns the next row, or None at the end."""
        rows = self._rows.fetch(1)
        return rows[0] if rows else None

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """Returns the next `size` rows, or as many as are left."""
        if size is not None and size < 0:
            raise ValueError(f"size must not be negative, but is {size}")
        return self._rows.fetch(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        """Returns the rows that are left."""
        return self._rows.fetch(None)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __next__(self) -> Row:
        return next(self._rows)

    def __arrow_c_schema__(self) -> object:
        """Gives the columns' types to any library that knows Arrow's PyCapsule protocol."""
        return _native.Stream(self._rows, None).__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Streams the rows that are left to such a library, as in `polars.DataFrame(result)`."""
        return _native.Stream(self._rows, None).__arrow_c_stream__()

    def to_arrow(self, time_unit: TimeUnit | None = None) -> pyarrow.Table:
        """Returns the rows that are left as a pyarrow Table."""
        pyarrow = frames.require("pyarrow")
        with self._stream(time_unit) as stream:
            return pyarrow.table(stream)

    def to_arrow_reader(self, time_unit: TimeUnit | None = None) -> pyarrow.RecordBatchReader:
        """Streams the rows that are left, for a result that need not fit in memory."""
        readers = frames.require("pyarrow").RecordBatchReader
        stream = _native.Stream(self._rows, time_unit)
        reader = readers.from_stream(stream)

        def batches() -> Iterator[pyarrow.RecordBatch]:
            with _own_errors(stream):
                yield from reader

        return readers.from_batches(reader.schema, batches())

    def to_pandas(self, time_unit: TimeUnit | None = None) -> pandas.DataFrame:
        """Returns the rows that are left as a pandas DataFrame. Needs pyarrow too.

        A column of integers or booleans that has a NULL gets a nullable type, such as `Int64`.
        """
        frames.require("pandas")
        return frames.to_pandas(self.to_arrow(time_unit))

    def to_polars(self, time_unit: TimeUnit | None = None) -> polars.DataFrame:
        """Returns the rows that are left as a Polars DataFrame."""
        frames.require("polars")
        with self._stream(time_unit) as stream:
            return frames.to_polars(stream, self.columns)

    def close(self) -> None:
        """Stops the query and frees its memory. Dropping the result does so too."""
        self._rows.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return display.as_text(self._rows)

    def _repr_html_(self) -> str:
        return display.as_html(self._rows)

    @contextmanager
    def _stream(self, time_unit: TimeUnit | None) -> Iterator[_native.Stream]:
        stream = _native.Stream(self._rows, time_unit)
        with _own_errors(stream):
            yield stream


@contextmanager
def _own_errors(stream: _native.Stream) -> Iterator[None]:
    """Only the text of an error crosses Arrow's interface, so this raises the original."""
    try:
        yield
    except Exception:
        if failure := stream.failure():
            raise failure from None
        raise
