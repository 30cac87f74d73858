"""What a statement gives back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from colonnade import _native, display, frames
from colonnade.errors import NotSupportedError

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


class _Table:
    """The ways to convert and show rows."""

    def _columns(self) -> list[tuple[str, str, int | None, int | None]]:
        raise NotImplementedError

    def _reader(self) -> _native.Rows:
        raise NotImplementedError

    @property
    def columns(self) -> list[str]:
        """The columns' names. Empty if the statement returns no table."""
        return [column[0] for column in self._columns()]

    @property
    def description(self) -> list[ColumnDescription] | None:
        """The columns' names and types, or None if the statement returns no table."""
        return [
            ColumnDescription(name, type_code, precision=precision, scale=scale)
            for name, type_code, precision, scale in self._columns()
        ] or None

    def __iter__(self) -> Iterator[Row]:
        return iter(self._reader().fetch_one, None)

    def __arrow_c_schema__(self) -> object:
        """Gives the columns' types to any library that knows Arrow's PyCapsule protocol."""
        return _native.ArrowOffer(self._reader()).__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Streams the rows to such a library, as in `polars.DataFrame(result)`."""
        return _native.ArrowOffer(self._reader()).__arrow_c_stream__()

    def to_arrow(self, time_unit: TimeUnit | None = None) -> pyarrow.Table:
        """Returns the rows as a pyarrow Table.

        Arrow has no timestamp that holds both nanoseconds and the years 1 to 9999. Without a
        `time_unit`, times are in microseconds unless the first rows have a finer one. A value that
        does not fit raises `DataError`, and is never rounded.
        """
        readers = frames.require("pyarrow").RecordBatchReader
        with _own_errors(self._offer(time_unit)) as offer:
            return readers.from_stream(offer).read_all()

    def to_arrow_reader(self, time_unit: TimeUnit | None = None) -> pyarrow.RecordBatchReader:
        """Streams the rows as pyarrow's batches, so that they need not fit in memory."""
        readers = frames.require("pyarrow").RecordBatchReader
        offer = self._offer(time_unit)
        reader = readers.from_stream(offer)

        def batches() -> Iterator[pyarrow.RecordBatch]:
            with _own_errors(offer):
                yield from reader

        return readers.from_batches(reader.schema, batches())

    def to_pandas(self, time_unit: TimeUnit | None = None) -> pandas.DataFrame:
        """Returns the rows as a pandas DataFrame. Needs pyarrow too.

        A column of integers or booleans that has a NULL gets a nullable type, such as `Int64`.
        """
        frames.require("pandas")
        return frames.to_pandas(self.to_arrow(time_unit))

    def to_polars(self, time_unit: TimeUnit | None = None) -> polars.DataFrame:
        """Returns the rows as a Polars DataFrame. A second column `id` is named `id_1`."""
        library = frames.require("polars")
        for name, type_code, *_ in self._columns():
            if "uniontype<" in type_code or "interval_year_month" in type_code:
                raise NotSupportedError(f"Polars cannot hold column {name!r}, which is {type_code}")
        names = frames.distinct_names(self.columns)
        # Polars keeps strings as views, and would convert them on one thread.
        with _own_errors(self._offer(time_unit, names, string_views=True)) as offer:
            frame: polars.DataFrame = library.DataFrame(offer)
        return frame

    def __repr__(self) -> str:
        return display.as_text(self._reader())

    def _repr_html_(self) -> str:
        return display.as_html(self._reader())

    def _offer(
        self, time_unit: TimeUnit | None, names: Sequence[str] = (), *, string_views: bool = False
    ) -> _native.ArrowOffer:
        if time_unit not in (None, "us", "ns"):
            raise ValueError(f"time_unit must be 'us' or 'ns', but is {time_unit!r}")
        unit = _native.TimeUnit[time_unit] if time_unit else None
        return _native.ArrowOffer(
            self._reader(), unit, watching=True, names=names, string_views=string_views
        )


class Result(_Table):
    """A statement's rows, computed as they are read, from the snapshot at which it began.

    Each row is read once. A conversion to Arrow or a data frame takes all that have not been
    fetched. Showing a result, at the prompt or in a notebook, takes none.
    """

    arraysize = 1
    """How many rows `fetchmany` returns by default."""

    def __init__(self, rows: _native.Rows) -> None:
        self._rows = rows

    @property
    def rowcount(self) -> int:
        """How many rows the statement wrote or, once that is known, gives. Otherwise -1."""
        return self._rows.count()

    @property
    def notices(self) -> list[str]:
        """Remarks for the user, such as how many fields LOAD DATA could not parse."""
        return self._rows.notices()

    def fetchone(self) -> Row | None:
        """Returns the next row, or None at the end."""
        return self._rows.fetch_one()

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """Returns the next `size` rows, or as many as are left."""
        if size is not None and size < 0:
            raise ValueError(f"size must not be negative, but is {size}")
        return self._rows.fetch(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        """Returns the rows that are left."""
        return self._rows.fetch(None)

    def __next__(self) -> Row:
        return next(iter(self))

    def hold(self) -> HeldResult:
        """Reads the rows that are left into memory, where they can be read many times."""
        return HeldResult(self._rows.hold())

    def close(self) -> None:
        """Stops the query and frees its memory. Dropping the result does so too."""
        self._rows.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _columns(self) -> list[tuple[str, str, int | None, int | None]]:
        return self._rows.columns()

    def _reader(self) -> _native.Rows:
        return self._rows


class HeldResult(_Table):
    """Rows in memory, as columns. Each reading starts from the first, and needs no connection."""

    def __init__(self, held: _native.HeldRows) -> None:
        self._held = held

    @staticmethod
    def from_rows(types: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> HeldResult:
        """Makes columns of Python's values, as for `Connection.ingest`.

        Args:
            types: Each column's SQL type by its name, as in `{"id": "bigint", "tag": "string"}`.
            rows: A value of another type, or out of range, raises `DataError`.
        """
        return HeldResult(_native.HeldRows(dict(types), rows))

    def read(self) -> Result:
        """Returns a new reader of the rows."""
        return Result(self._reader())

    def __len__(self) -> int:
        return self._held.count()

    def _columns(self) -> list[tuple[str, str, int | None, int | None]]:
        return self._held.columns()

    def _reader(self) -> _native.Rows:
        return self._held.read()


@contextmanager
def _own_errors(offer: _native.ArrowOffer) -> Iterator[_native.ArrowOffer]:
    """Only the text of an error crosses Arrow's interface, so this raises the original."""
    try:
        yield offer
    except BaseException:
        if failure := offer.failure():
            raise failure from None
        raise
