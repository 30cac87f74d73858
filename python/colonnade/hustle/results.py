"""The rows that a query gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from colonnade.hustle.column_types import TYPES, ColumnType, type_holding
from colonnade.result import HeldResult

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Row = tuple[Any, ...]
Finisher = Callable[[Any], Any] | None
"""What Python has still to do to each value of a column, other than None."""


class QueryResult:
    """A query's whole answer. Iterating it, any number of times, gives tuples."""

    def __init__(self, columns: list[str], rows: HeldResult | list[Row]) -> None:
        self.columns = columns
        """Their labels, with `_2`, `_3` and so on after those that repeat."""
        self._rows: HeldResult | list[Row] | None = rows

    def __iter__(self) -> Iterator[Row]:
        return iter(self._kept())

    def __len__(self) -> int:
        return len(self._kept())

    def purge(self) -> None:
        """Frees the rows now. Dropping the result does so too."""
        self._rows = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._held().__arrow_c_stream__(requested_schema)

    def to_arrow(self) -> pyarrow.Table:
        """Returns the rows as a pyarrow Table."""
        return self._held().to_arrow()

    def to_pandas(self) -> pandas.DataFrame:
        """Returns the rows as a pandas DataFrame."""
        return self._held().to_pandas()

    def to_polars(self) -> polars.DataFrame:
        """Returns the rows as a Polars DataFrame."""
        return self._held().to_polars()

    def __repr__(self) -> str:
        count = "purged" if self._rows is None else f"{len(self):,} rows"
        return f"<QueryResult {', '.join(self.columns)}: {count}>"

    def _repr_html_(self) -> str | None:
        try:
            return self._held()._repr_html_()
        except ValueError:
            # It is purged, or has values that no column holds. A notebook then shows the repr.
            return None

    def _kept(self) -> HeldResult | list[Row]:
        if self._rows is None:
            raise ValueError("The result was purged")
        return self._rows

    def _held(self) -> HeldResult:
        rows = self._kept()
        if isinstance(rows, HeldResult):
            return rows
        types = {
            name: type_holding([row[i] for row in rows], TYPES["string"], name)
            for i, name in enumerate(self.columns)
        }
        converted = finished(rows, [each.comparable for each in types.values()])
        return HeldResult.from_rows({k: each.sql for k, each in types.items()}, list(converted))


def whole_number(column_type: ColumnType) -> Finisher:
    return int if column_type.is_huge else None


def finished(rows: Iterable[Row], finishers: Sequence[Finisher]) -> Iterable[Row]:
    if not any(finishers):
        return rows
    return (
        tuple([v if f is None or v is None else f(v) for f, v in zip(finishers, row, strict=True)])
        for row in rows
    )
