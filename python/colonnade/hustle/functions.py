"""The built-in aggregates and column functions, all of which run in the engine."""

from collections.abc import Callable
from typing import Any

from colonnade.hustle.column_types import INT128, TYPES, ColumnType, type_indicated, type_of_sql
from colonnade.hustle.expressions import (
    Aggregation,
    Column,
    EngineAggregation,
    EngineStep,
    PythonStep,
    require_column,
)

_DOUBLE = type_of_sql("double")


def h_count() -> Aggregation:
    """The number of rows."""
    return EngineAggregation("count", Column("_count"), lambda _: ("count(*)", TYPES["int64"]))


def h_sum(col: Column) -> Aggregation:
    """The total, which is 0 with no rows."""

    def plan(of: ColumnType) -> tuple[str, ColumnType]:
        if of.is_huge:
            return f"coalesce(sum(CAST({{}} AS {INT128.sql})), 0)", INT128
        total = TYPES["int64"] if of.kind in ("integer", "boolean") else _DOUBLE
        return f"coalesce(sum({_as_number(of)}), 0)", total

    return EngineAggregation("sum", col, plan)


def h_avg(col: Column) -> Aggregation:
    """The mean, as a float."""

    def plan(of: ColumnType) -> tuple[str, ColumnType]:
        number = "CAST({} AS double)" if of.sql.startswith("decimal") else _as_number(of)
        return f"avg({number})", _DOUBLE

    return EngineAggregation("avg", col, plan)


def h_min(col: Column) -> Aggregation:
    """The least number or text."""
    return EngineAggregation("min", col, lambda of: ("min({})", of))


def h_max(col: Column) -> Aggregation:
    """The greatest number or text."""
    return EngineAggregation("max", col, lambda of: ("max({})", of))


def h_combine(col: Column, separator: str = ",") -> Aggregation:
    """The values joined as text, in no set order."""
    template = "if(count({0}) = 0, NULL, concat_ws(?, collect_list(CAST({0} AS string))))"
    return EngineAggregation("combine", col, lambda _: (template, TYPES["trie32"]), separator)


def _as_number(of: ColumnType) -> str:
    return "CAST({} AS int)" if of.kind == "boolean" else "{}"


def _as_text(of: ColumnType) -> str:
    return "CAST(NULL AS string)" if of.is_numeric else "CAST({} AS string)"


def _dotted(of: ColumnType) -> str:
    number = "CAST({} AS bigint)" if of.kind == "integer" else "CAST(NULL AS bigint)"
    return f"coalesce(inet_ntoa({number}), '0.0.0.0')"


def _date_part(start: int, length: int, result: ColumnType) -> EngineStep:
    return EngineStep(
        lambda of: f"coalesce(CAST(substr({_as_text(of)}, {start}, {length}) AS {result.sql}), -1)",
        result,
    )


# Each is made once, so that two uses on a column are equal.
_IP_NTOA = EngineStep(_dotted, TYPES["trie32"])
_IP_ATON = EngineStep(lambda of: f"coalesce(inet_aton({_as_text(of)}), 0)", TYPES["uint32"])
_YEAR = _date_part(1, 4, TYPES["int16"])
_MONTH = _date_part(6, 2, TYPES["int8"])
_DAY = _date_part(9, 2, TYPES["int8"])


def ip_ntoa(col: Column) -> Column:
    """An IPv4 address's number as dotted text, or '0.0.0.0'."""
    return require_column(col, "ip_ntoa").through(_IP_NTOA)


def ip_aton(col: Column) -> Column:
    """A dotted IPv4 address as a number, or 0."""
    return require_column(col, "ip_aton").through(_IP_ATON)


def year(col: Column) -> Column:
    """The year of YYYY-MM-DD, or -1."""
    return require_column(col, "year").through(_YEAR)


def month(col: Column) -> Column:
    """The month of YYYY-MM-DD, or -1."""
    return require_column(col, "month").through(_MONTH)


def day(col: Column) -> Column:
    """The day of YYYY-MM-DD, or -1."""
    return require_column(col, "day").through(_DAY)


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
            return column.through(PythonStep(function, self._type or column.type), self._index)

        apply.__name__ = getattr(function, "__name__", "The function")
        apply.__doc__ = function.__doc__
        return apply
