"""Spark's filters as HiveQL conditions."""

from __future__ import annotations

import datetime
import decimal
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from pyspark.sql import datasource as filters

from colonnade.spark.table import quote

# The types that both sides compare alike, with the class of their values. They differ over NaN,
# and over the blanks that end a CHAR.
_COMPARABLE: dict[str, type] = {
    "boolean": bool,
    "tinyint": int,
    "smallint": int,
    "int": int,
    "bigint": int,
    "decimal": decimal.Decimal,
    "string": str,
    "date": datetime.date,
    "timestamp": datetime.datetime,
}
_OPERATORS = {
    filters.EqualTo: "=",
    filters.EqualNullSafe: "<=>",
    filters.GreaterThan: ">",
    filters.GreaterThanOrEqual: ">=",
    filters.LessThan: "<",
    filters.LessThanOrEqual: "<=",
}
_PATTERNS = {
    filters.StringStartsWith: "{}%",
    filters.StringEndsWith: "%{}",
    filters.StringContains: "%{}%",
}
_NULL_TESTS = {filters.IsNull: "IS NULL", filters.IsNotNull: "IS NOT NULL"}


class Condition(NamedTuple):
    text: str
    parameters: tuple[Any, ...] = ()


def condition_of(wanted: Any, sql_types: Mapping[str, str]) -> Condition | None:
    """Returns a condition that keeps exactly the filter's rows, or None if there is none."""
    kind = type(wanted)
    if kind is filters.Not:
        inner = condition_of(wanted.child, sql_types)
        return inner and Condition(f"NOT ({inner.text})", inner.parameters)
    path: tuple[str, ...] = getattr(wanted, "attribute", ())
    if len(path) != 1 or path[0] not in sql_types:
        return None
    column = quote(path[0])
    if kind in _NULL_TESTS:
        return Condition(f"{column} {_NULL_TESTS[kind]}")

    values = tuple(wanted.value) if kind is filters.In else (getattr(wanted, "value", None),)
    value_class = _COMPARABLE.get(sql_types[path[0]].partition("(")[0])
    if not values or any(type(value) is not value_class for value in values):
        return None
    if kind in _OPERATORS:
        return Condition(f"{column} {_OPERATORS[kind]} ?", values)
    if kind is filters.In:
        return Condition(f"{column} IN ({', '.join('?' * len(values))})", values)
    # Hive's LIKE has no plain way to spell a backslash.
    if kind in _PATTERNS and "\\" not in wanted.value:
        pattern = _PATTERNS[kind].format(re.sub("[%_]", r"\\\g<0>", wanted.value))
        return Condition(f"{column} LIKE ?", (pattern,))
    return None
