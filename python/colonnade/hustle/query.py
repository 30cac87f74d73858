"""Checks the arguments of `select`, and resolves its names."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from colonnade.hustle.expressions import Aggregation, Column, EngineAggregation, Expr, Projection
from colonnade.hustle.table import Table

Where = Table | Expr
SortKey = Projection | str | int
Join = str | Sequence[Column | str]


class Source(NamedTuple):
    table: Table
    condition: Expr | None


@dataclass(frozen=True)
class Query:
    projections: Sequence[Projection]
    sources: Sequence[Source]
    join: Sequence[Column] = ()
    """If there is a join, a column of each source, in their order."""
    full_join: bool = False
    order_by: Sequence[int] = ()
    desc: bool = False
    distinct: bool = False
    limit: int = 0

    @property
    def is_grouped(self) -> bool:
        return any(isinstance(each, Aggregation) for each in self.projections)

    @property
    def runs_python(self) -> bool:
        """Whether any column goes through a Python function."""
        columns = [each if isinstance(each, Column) else each.column for each in self.projections]
        conditions = [each.condition for each in self.sources if each.condition is not None]
        return any(each.runs_python for each in [*columns, *self.join]) or any(
            each.runs_python for each in conditions
        )

    def sort_positions(self) -> list[int]:
        """The sort keys, then the columns that break their ties."""
        if not self.order_by:
            return []
        positions = list(dict.fromkeys([*self.order_by, *range(len(self.projections))]))
        # No two groups have the same keys.
        while len(positions) > 1 and isinstance(self.projections[positions[-1]], Aggregation):
            positions.pop()
        return positions


def make_query(
    projections: Sequence[Projection],
    where: Where | Sequence[Where],
    join: Join | None,
    full_join: bool,
    order_by: SortKey | Sequence[SortKey] | None,
    desc: bool,
    distinct: bool,
    limit: int | None,
) -> Query:
    """Raises ValueError if the query is invalid."""
    sources = [source_of(each) for each in _listed(where)]
    _check_sources(sources)
    _check_projections(projections, sources)
    if full_join and len(sources) != 2:
        raise ValueError(f"full_join takes two tables in where, not {len(sources)}")
    keys = _join_columns(join, sources) if not full_join and _listed(join) else ()
    order = [_position_of(key, projections) for key in _listed(order_by)]
    if limit is not None and (not hasattr(limit, "__index__") or limit < 0):
        raise ValueError(f"limit must be a whole number that is not negative, not {limit!r}")
    count = operator.index(limit or 0)
    return Query(projections, sources, keys, full_join, order, bool(desc), distinct, count)


def source_of(where: object) -> Source:
    if isinstance(where, Table):
        return Source(where, None)
    if isinstance(where, Expr) and isinstance(where.table, Table):
        return Source(where.table, where)
    raise ValueError(f"where takes tables and conditions, such as imps.ad_id == 7, not {where!r}")


def _listed(argument: Any) -> Sequence[Any]:
    if argument is None:
        return ()
    return argument if isinstance(argument, list | tuple) else [argument]


def _check_sources(sources: Sequence[Source]) -> None:
    if not sources:
        raise ValueError("where must give a table, or a condition on one")
    for i, (table, _) in enumerate(sources):
        if table._database is not sources[0].table._database:
            raise ValueError(f"{table._name} and {sources[0].table._name} are in different servers")
        if any(table._is(earlier.table) for earlier in sources[:i]):
            raise ValueError(
                f"{table._name} is in where twice. Combine its conditions with & or |, or to join "
                "it to itself use nest=True"
            )


def _source_index(column: Column, sources: Sequence[Source]) -> int:
    for i, source in enumerate(sources):
        if column.source._is(source.table):
            return i
    raise ValueError(f"{column.fullname} is of a table that is not in where")


def _check_projections(projections: Sequence[Projection], sources: Sequence[Source]) -> None:
    if not projections:
        raise ValueError("select needs a column or an aggregate")
    seen = set()
    for each in projections:
        if isinstance(each, Column):
            _source_index(each, sources)
        elif not isinstance(each, Aggregation):
            raise ValueError(f"select takes columns and aggregates, such as *star(t), not {each!r}")
        elif each.f is None and not isinstance(each, EngineAggregation):
            raise ValueError(f"The aggregate {each.name} has no function f")
        elif each.table is not None:
            _source_index(each.column, sources)
        if (key := (each.identity, each.alias)) in seen:
            raise ValueError(f"{each.fullname} is selected twice")
        seen.add(key)


def _join_columns(join: Join | None, sources: Sequence[Source]) -> list[Column]:
    keys = [join, join] if isinstance(join, str) else _listed(join)
    if len(sources) != 2 or len(keys) != 2:
        raise ValueError("A join takes two tables in where, and a column of each in join")
    columns = {}
    for key, (table, _) in zip(keys, sources, strict=True):
        if not isinstance(key, Column | str):
            raise ValueError(f"join takes columns or their names, not {key!r}")
        if isinstance(key, str) and key not in table._field_by_name:
            raise ValueError(f"{table._name} has no column {key!r} to join on")
        column = table[key] if isinstance(key, str) else key
        columns[_source_index(column, sources)] = column
    if len(columns) != 2:
        raise ValueError("The join's columns are of the same table")
    left, right = columns[0], columns[1]
    if not _can_join(left, right):
        raise ValueError(
            f"{left.fullname} ({left.type.name}) cannot be joined to {right.fullname} "
            f"({right.type.name}). The types must match"
        )
    return [left, right]


def _can_join(left: Column, right: Column) -> bool:
    if not (left.is_numeric and right.is_numeric):
        return left.type.kind == right.type.kind
    # Only columns that Hustle declared are held to one width.
    return left.type == right.type or not (left.declared and right.declared)


def _position_of(key: object, projections: Sequence[Projection]) -> int:
    matches: list[bool] = []
    if isinstance(key, int) and 0 <= key < len(projections):
        return key
    if isinstance(key, Column | Aggregation):
        matches = [key.identity == each.identity for each in projections]
    if isinstance(key, str):
        matches = [key in (each.label, each.name, each.fullname) for each in projections]
    if not any(matches):
        # A column stands for a function or an aggregate of it.
        columns = [each if isinstance(each, Column) else each.column for each in projections]
        name = key.fullname if isinstance(key, Column) and not key.steps else key
        if isinstance(name, str):
            matches = [name in (each.name, each.fullname) for each in columns]
    if not any(matches):
        raise ValueError(f"order_by has {key!r}, which is not among the selected columns")
    return matches.index(True)
