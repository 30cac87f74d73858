"""Data frames to and from Arrow. Their libraries are imported only when they are used."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas
    import pyarrow


def require(library: str) -> Any:
    """Imports an optional library."""
    try:
        return importlib.import_module(library)
    except ModuleNotFoundError as error:
        if error.name != library:
            raise
        message = f"This needs {library}. Install it with: pip install {library}"
        raise ModuleNotFoundError(message, name=library) from None


def to_pandas(table: pyarrow.Table) -> pandas.DataFrame:
    """Converts as pyarrow does, but never makes an integer a float."""
    pandas, types = require("pandas"), require("pyarrow").types

    def exact_type(column: pyarrow.ChunkedArray) -> Any:
        if types.is_nested(column.type):
            return pandas.ArrowDtype(column.type)
        if column.null_count and types.is_integer(column.type):
            return pandas.api.types.pandas_dtype(f"Int{column.type.bit_width}")
        if column.null_count and types.is_boolean(column.type):
            return pandas.BooleanDtype()
        return None

    exact = {place: exact_type(column) for place, column in enumerate(table.columns)}
    # By place, since names may repeat.
    numbered = table.rename_columns([str(place) for place in exact])
    plain = numbered.select([place for place, dtype in exact.items() if dtype is None])
    converted = plain.to_pandas(date_as_object=False)
    columns = {
        place: converted[str(place)] if dtype is None else dtype.__from_arrow__(table[place])
        for place, dtype in exact.items()
    }
    frame = pandas.DataFrame(columns, copy=False)
    frame.columns = table.column_names
    return frame


def distinct_names(names: list[str]) -> list[str]:
    """Renames a second `id` to `id_1`, and so on."""
    taken = set(names)
    distinct: dict[str, None] = {}
    for name in names:
        chosen, number = name, 0
        while chosen in distinct or (number and chosen in taken):
            number += 1
            chosen = f"{name}_{number}"
        distinct[chosen] = None
    return list(distinct)


def parts_of(data: object) -> Iterator[object]:
    """Yields objects with `__arrow_c_stream__`, from a data frame or an iterable of them."""
    if _is_frame(data) or not isinstance(data, Iterable) or isinstance(data, str | bytes | Mapping):
        data = [data]
    for part in data:
        if not _is_frame(part):
            raise TypeError(
                "The data must be a pandas or Polars DataFrame, another object with "
                f"__arrow_c_stream__, or an iterable of those, not {type(part).__name__}"
            )
        yield _from_pandas(part) if _is_pandas(part) else part


def _is_pandas(data: object) -> bool:
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def _is_frame(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") or _is_pandas(data)


def _from_pandas(frame: pandas.DataFrame) -> pyarrow.Table:
    """An index without a name only numbers the rows, and is left out."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(named)
    return require("pyarrow").Table.from_pandas(frame, preserve_index=False)
