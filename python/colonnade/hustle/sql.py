"""Pieces of HiveQL. Names are always quoted, and values travel beside the text."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from colonnade.hustle.column_types import ColumnType


class Sql(NamedTuple):
    """Text, and the values of its `?` marks."""

    text: str
    values: Sequence[Any] = ()


def fill(template: str, *parts: Sql) -> Sql:
    """Puts the parts in place of the template's `{}` marks."""
    return Sql(template.format(*(part.text for part in parts)), _values_of(parts))


def join(separator: str, parts: Iterable[Sql]) -> Sql:
    parts = list(parts)
    return Sql(separator.join(part.text for part in parts), _values_of(parts))


def constant_rows(
    columns: Sequence[Sequence[Any]], types: Sequence[ColumnType], names: Sequence[str]
) -> Sql:
    """A query that gives these columns of values."""
    converted = [map(each.comparable, column) for each, column in zip(types, columns, strict=True)]
    values = list(itertools.chain.from_iterable(zip(*converted, strict=True)))
    rows = ", ".join([f"({', '.join('?' * len(names))})"] * max(len(columns[0]), 1))
    inner = [f"c{i}" for i in range(len(names))]
    outputs = ", ".join(
        f"CAST({each} AS {column_type.sql}) AS {quote(name)}"
        for each, column_type, name in zip(inner, types, names, strict=True)
    )
    query = f"SELECT {outputs} FROM (VALUES {rows}) v ({', '.join(inner)})"
    return Sql(query, values) if values else Sql(f"{query} WHERE false", [None] * len(names))


def quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote_table(name: str) -> str:
    """`name` may start with a database and a dot."""
    return ".".join(map(quote, name.split(".", 1)))


def literal(text: str) -> str:
    """For properties and partitions, which take no `?`. An escaped `$` starts no variable."""
    escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\044")
    return f"'{escaped}'"


def _values_of(parts: Iterable[Sql]) -> list[Any]:
    values: list[Any] = []
    for part in parts:
        values += part.values
    return values


def sort_key(key: str, desc: bool) -> str:
    """None is the least value, as in Hustle."""
    return f"{key} DESC NULLS LAST" if desc else f"{key} NULLS FIRST"
