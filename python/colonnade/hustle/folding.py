"""Runs a query that has a Python aggregate. The engine filters, joins and computes the others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from colonnade.connection import Connection
from colonnade.hustle import sql
from colonnade.hustle.expressions import Aggregation, Column, EngineAggregation
from colonnade.hustle.query import Query
from colonnade.hustle.results import Row, finished, whole_number
from colonnade.hustle.sql import Sql
from colonnade.hustle.translation import Translation


class _Positions(NamedTuple):
    """Those of each kind of projection."""

    keys: list[int]
    in_engine: list[int]
    in_python: dict[int, Aggregation]


def needs_folding(query: Query) -> bool:
    return bool(_positions(query).in_python)


def fold(session: Connection, query: Query) -> list[Row]:
    positions = keys, in_engine, in_python = _positions(query)
    translation = Translation(session, query)
    types = translation.types
    result = session.execute(*_statement(translation, positions))

    def start(row: Row) -> list[Any]:
        group = list(row[:-1])
        for i, each in in_python.items():
            group[i] = each.default() if callable(each.default) else each.default
        return group

    groups = {} if keys else {(): start((None,) * (len(types) + 1))}
    folds = [(i, each.f) for i, each in in_python.items() if each.f]
    for row in finished(result, [*map(whole_number, types), None]):
        key = tuple([row[i] for i in keys])
        group = groups.get(key) or groups.setdefault(key, start(row))
        if row[-1]:
            for i in in_engine:
                group[i] = row[i]
        for i, f in folds:
            if row[i] is not None:
                group[i] = f(group[i], row[i])
    for group in groups.values():
        for i, each in in_python.items():
            group[i] = each.g(group[i]) if each.g else group[i]
    return _sorted(list(map(tuple, groups.values())), query, positions)[: query.limit or None]


def _positions(query: Query) -> _Positions:
    positions = _Positions([], [], {})
    for i, each in enumerate(query.projections):
        if isinstance(each, Column):
            positions.keys.append(i)
        elif isinstance(each, EngineAggregation):
            positions.in_engine.append(i)
        else:
            positions.in_python[i] = each
    return positions


def _statement(translation: Translation, positions: _Positions) -> Sql:
    """Gives the rows to fold, and from the same snapshot a row of totals for each group.

    A last column says which kind a row is.
    """

    def branch(aggregates: Sequence[int], is_total: str) -> Sql:
        wanted = {*positions.keys, *aggregates}
        outputs = (
            each if i in wanted else Sql("NULL") for i, each in enumerate(translation.outputs)
        )
        listed = sql.join(", ", [*outputs, Sql(is_total)])
        return sql.fill("SELECT {} {}", listed, translation.clauses)

    rows = branch(list(positions.in_python), "false")
    if not positions.in_engine:
        return rows
    totals = branch(positions.in_engine, "true")
    return sql.fill("{} UNION ALL {} {}", rows, totals, translation.grouping)


def _sorted(rows: list[Row], query: Query, positions: _Positions) -> list[Row]:
    def breaks_ties(i: int) -> bool:
        # A Python aggregate may give values that have no order, such as sets.
        return i not in positions.in_python or any(
            all(isinstance(row[i], kind | None) for row in rows) for kind in (int | float, str)
        )

    order = [i for i in query.sort_positions() if i in query.order_by or breaks_ties(i)]
    return sorted(
        rows, key=lambda row: [(row[i] is not None, row[i]) for i in order], reverse=query.desc
    )
