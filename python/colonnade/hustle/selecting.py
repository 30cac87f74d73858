"""`select`: runs a query, now or in the background, into rows or a nested table."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

from colonnade.connection import Connection
from colonnade.errors import AlreadyExistsError
from colonnade.hustle import nesting, printing, sql
from colonnade.hustle.column_types import type_holding
from colonnade.hustle.databases import Database, database_for
from colonnade.hustle.expressions import Column, Projection, PythonStep
from colonnade.hustle.folding import fold, needs_folding
from colonnade.hustle.futures import Future
from colonnade.hustle.query import Join, Query, SortKey, Where, make_query
from colonnade.hustle.results import Finisher, QueryResult, finished, whole_number
from colonnade.hustle.schemas import Schema, read_schema
from colonnade.hustle.settings import Settings
from colonnade.hustle.table import Table
from colonnade.hustle.translation import Translation, unique_names


def select(
    *project: Projection,
    where: Where | Sequence[Where] = (),
    join: Join | None = None,
    full_join: bool = False,
    order_by: SortKey | Sequence[SortKey] | None = None,
    desc: bool = False,
    distinct: bool = False,
    limit: int | None = None,
    tag: str | None = None,
    block: bool = True,
    **settings: Any,
) -> Any:
    """Runs a query. With an aggregate among the projections, the others are the group's key.

    Args:
        where: For each table, either the table or a condition on it. Several are concatenated,
            unless they are joined.
        join: For an inner join of two tables: a column of each, their names, or one shared name.
        full_join: Pairs every row of one table with every row of the other.
        order_by: Projections, their names, or their positions from 0.
        desc: Reverses every sort key.
        distinct: Removes repeated rows.
        limit: The most rows. 0 and None mean all.
        tag: The name for a nested table that is to be permanent.
        block: Whether to wait for the answer.
        settings: `nest`, `dump` and `server`.

    Returns:
        A `Future` unless `block`. Otherwise a `Table` with `nest` or `tag`, None with `dump`, which
        prints the rows, and else a `QueryResult`.

    Raises:
        ValueError: The query is invalid.
    """
    chosen = Settings(**settings)
    query = make_query(project, where, join, full_join, order_by, desc, distinct, limit)
    database = database_for(chosen) if "server" in settings else query.sources[0].table._database
    nests = bool(chosen["nest"] or tag)
    if tag and read_schema(database, tag):
        raise _tag_is_taken(tag)

    def run(session: Connection) -> Table | QueryResult:
        # A Python function gets its values from an earlier query, which must see the same rows.
        if pins := query.runs_python:
            session.execute("SET colonnade.repeatable.read=true")
        answer = _nest(database, session, query, tag) if nests else _rows(session, query)
        if pins:
            session.execute("SET colonnade.repeatable.read=false")
        return answer

    if not block:
        return Future(database.new_session(), run, nests)
    with database.session() as session:
        answer = run(session)
    if chosen["dump"] and not nests:
        printing.dump(project, answer)
        return None
    return answer


def select_nb(*project: Projection, **keywords: Any) -> Future:
    """Starts a query in the background. Takes what `select` takes."""
    keywords["block"] = False
    future: Future = select(*project, **keywords)
    return future


def _rows(session: Connection, query: Query) -> QueryResult:
    names = unique_names(query.projections)
    if needs_folding(query):
        return QueryResult(names, fold(session, query))
    query, functions = _without_last_functions(query)
    translation = Translation(session, query)
    result = session.execute(*translation.statement(names))
    integers = [whole_number(each) for each in translation.types]
    if any(integers) or any(functions):
        return QueryResult(names, list(finished(finished(result, integers), functions)))
    return QueryResult(names, result.hold())


def _without_last_functions(query: Query) -> tuple[Query, list[Finisher]]:
    """Takes out the Python functions whose results the engine has no use for."""
    projections = list(query.projections)
    functions: list[Finisher] = [None] * len(projections)
    if query.is_grouped or query.distinct or query.order_by:
        return query, functions
    for i, each in enumerate(projections):
        if (
            isinstance(each, Column)
            and each.steps
            and isinstance(last := each.steps[-1], PythonStep)
        ):
            projections[i], functions[i] = each.argument(), functools.cache(last.function)
    return dataclasses.replace(query, projections=projections), functions


def _nest(database: Database, session: Connection, query: Query, tag: str | None) -> Table:
    name, properties = (tag, {}) if tag else nesting.prepare(database)
    names = unique_names(query.projections)
    if needs_folding(query):
        columns = list(zip(*fold(session, query), strict=True)) or [()] * len(names)
        types = [
            each.type
            if isinstance(each, Column) and not each.runs_python
            else type_holding(values, each.type, each.label)
            for each, values in zip(query.projections, columns, strict=True)
        ]
        rows = sql.constant_rows(columns, types, names)
    else:
        translation = Translation(session, query)
        types, rows = translation.types, translation.statement(names)
    fields = (
        each.field()._replace(name=label, type=column_type)
        for each, label, column_type in zip(query.projections, names, types, strict=True)
    )
    order = tuple((names[i], query.desc) for i in query.sort_positions())
    clause = Schema(name, tuple(fields), order=order).properties(properties)
    try:
        session.execute(
            f"CREATE TABLE {sql.quote_table(name)} {clause} AS {rows.text}", rows.values
        )
    except AlreadyExistsError:
        raise _tag_is_taken(name) from None
    schema = read_schema(database, name)
    if schema is None:
        raise ValueError(f"{name} was dropped as soon as it was made")
    table = Table(database, schema)
    if not tag:
        nesting.own(database, name, table)
    return table


def _tag_is_taken(tag: str) -> ValueError:
    return ValueError(f"There is already a table {tag!r}. Drop it, or choose another tag")
