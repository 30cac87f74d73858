"""The built-in aggregates and column functions, all of which run in the engine."""

from collections.abc import Callable
from typing import Any

from colonnade.hustle.column_types import INT128, TYPES, type_indicated, type_of_sql
from colonnade.hustle.expressions import Aggregation, Column, EngineAggregation, require_column

_DOUBLE = type_of_sql("double")


def h_count() -> Aggregation:
    """The number of rows."""
    return EngineAggregation("count", Column("_count"), "count(*)", TYPES["int64"])


def h_sum(col: Column) -> Aggregation:
    """The total, which is 0 with no rows."""
    if require_column(col, "h_sum").type.is_huge:
        return EngineAggregation(
            "sum", col, f"coalesce(sum(CAST({{}} AS {INT128.sql})), 0)", INT128
        )
    total = TYPES["int64"] if col.type.kind in ("integer", "boolean") else _DOUBLE
    return EngineAggregation("sum", col, f"coalesce(sum({_as_number(col)}), 0)", total)


def h_avg(col: Column) -> Aggregation:
    """The mean, as a float."""
    is_decimal = require_column(col, "h_avg").type.sql.startswith("decimal")
    number = "CAST({} AS double)" if is_decimal else _as_number(col)
    return EngineAggregation("avg", col, f"avg({number})", _DOUBLE)


def h_min(col: Column) -> Aggregation:
    """The least number or text."""
    return EngineAggregation("min", col, "min({})", require_column(col, "h_min").type)


def h_max(col: Column) -> Aggregation:
    """The greatest number or text."""
    return EngineAggregation("max", col, "max({})", require_column(col, "h_max").type)


def h_combine(col: Column, separator: str = ",") -> Aggregation:
    """The values joined as text, in no set order."""
    template = "if(count({0}) = 0, NULL, concat_ws(?, collect_list(CAST({0} AS string))))"
    return EngineAggregation("combine", col, template, TYPES["trie32"], separator)


def ip_ntoa(col: Column) -> Column:
    """An IPv4 address's number as dotted text, or '0.0.0.0'."""
    is_integer = require_column(col, "ip_ntoa").type.kind == "integer"
    number = "CAST({} AS bigint)" if is_integer else "CAST(NULL AS bigint)"
    return col.through(f"coalesce(inet_ntoa({number}), '0.0.0.0')", TYPES["trie32"])


def ip_aton(col: Column) -> Column:
    """A dotted IPv4 address as a number, or 0."""
    template = "coalesce(inet_aton(CAST({} AS string)), 0)"
    return require_column(col, "ip_aton").through(template, TYPES["uint32"])


def year(col: Column) -> Column:
    """The year of YYYY-MM-DD, or -1."""
    return _date_part(require_column(col, "year"), 1, 4, "int16")


def month(col: Column) -> Column:
    """The month of YYYY-MM-DD, or -1."""
    return _date_part(require_column(col, "month"), 6, 2, "int8")


def day(col: Column) -> Column:
    """The day of YYYY-MM-DD, or -1."""
    return _date_part(require_column(col, "day"), 9, 2, "int8")


class ColumnFn:
    """Decorates a Python function of one value, making it a function of a column.

    It is called once for each distinct value other than None, so it must give equal results for
    equal values. The arguments describe its column in a nested table, and default to those of the
    column that it is given. `type_indicator` is a type's name or one of `colonnade.core.mdb`.
    """

    def __init__(
        self,
        type_indicator: int | str | None = None,
        index_indicator: int | None = None,
        compression_indicator: int | None = None,
        rtrie_indicator: int | None = None,
        boolean: bool | None = None,
    ) -> None:
        self._type = TYPES["bit"] if boolean else None
        if not boolean and (type_indicator, compression_indicator) != (None, None):
            self._type = type_indicated(type_indicator or 0, compression_indicator or 0)
        self._index = index_indicator

    def __call__(self, function: Callable[[Any], Any]) -> Callable[[Column], Column]:
        def apply(column: Column) -> Column:
            require_column(column, apply.__name__)
            return column.through(function, self._type or column.type, self._index)

        apply.__name__ = getattr(function, "__name__", "The function")
        apply.__doc__ = function.__doc__
        return apply


def _as_number(col: Column) -> str:
    return "CAST({} AS int)" if col.type.kind == "boolean" else "{}"


def _date_part(col: Column, start: int, length: int, result: str) -> Column:
    text = "CAST(NULL AS string)" if col.is_numeric else "CAST({} AS string)"
    part = f"CAST(substr({text}, {start}, {length}) AS {TYPES[result].sql})"
    return col.through(f"coalesce({part}, -1)", TYPES[result])
