"""The FROM and WHERE of a query.

A user's column function cannot run in the engine. So the engine lists the distinct values that get
as far as it, Python maps them, and the pairs are joined back in as a list of parameters.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from colonnade.connection import Connection
from colonnade.hustle import sql
from colonnade.hustle.column_types import ColumnType, type_holding
from colonnade.hustle.expressions import Column, Comparison, EngineStep, Expr, Junction
from colonnade.hustle.query import Source
from colonnade.hustle.results import whole_number
from colonnade.hustle.sql import Sql
from colonnade.hustle.table import stored_value


class Operand(NamedTuple):
    text: str
    type: ColumnType


class Scope:
    """The product of some tables, less the rows that fail any condition given so far."""

    def __init__(self, session: Connection, source: Source, aliases: Iterator[str]) -> None:
        self._session = session
        self._aliases = aliases
        alias = next(aliases)
        self._alias_of = {source.table._name.lower(): alias}
        self._tables = [Sql(f"{sql.quote_table(source.table._name)} {alias}")]
        self._conditions: list[Sql] = []
        self._looked_up: dict[Hashable, Operand] = {}
        terms = source.condition.terms("AND") if source.condition is not None else ()
        for term in sorted(terms, key=lambda term: term.runs_python):
            self._conditions.append(self._condition(term))

    def has(self, column: Column) -> bool:
        return column.table is None or column.table._name.lower() in self._alias_of

    def join(self, other: Scope, *equal: Operand) -> None:
        """Takes in the other's tables, where the two operands, if any, are equal."""
        self._alias_of |= other._alias_of
        self._tables += other._tables
        self._conditions += other._conditions
        self._looked_up |= other._looked_up
        if equal:
            self._conditions.append(Sql(" = ".join(each.text for each in equal)))

    def clauses(self) -> Sql:
        tables = sql.fill("FROM {}", sql.join(", ", self._tables))
        if not self._conditions:
            return tables
        return sql.fill("{} WHERE {}", tables, sql.join(" AND ", self._conditions))

    def operand(self, column: Column) -> Operand:
        """Calls the column's Python functions, which changes `clauses`."""
        if column.table is None:
            # Hustle's aggregates count rows by folding such a column.
            return Operand("1", column.type)
        text = stored_value(column, f"{self._alias_of[column.table._name.lower()]}.")
        operand = Operand(text, column.table._field_by_name[column.name].type)
        for step in column.steps:
            if isinstance(step, EngineStep):
                operand = Operand(step.template(operand.type).format(operand.text), step.result)
                continue
            key = operand.text, step.function
            if key not in self._looked_up:
                self._looked_up[key] = self._look_up(operand, *step)
            operand = self._looked_up[key]
        return operand

    def _look_up(
        self, argument: Operand, function: Callable[[Any], Any], declared: ColumnType
    ) -> Operand:
        distinct = sql.fill("SELECT DISTINCT {} {}", Sql(argument.text), self.clauses())
        keys = [key for (key,) in self._session.execute(*distinct).fetchall() if key is not None]
        results = list(map(function, map(whole_number(argument.type) or _unchanged, keys)))
        holder = type_holding(results, declared, getattr(function, "__name__", "A column function"))
        types = [argument.type, holder]
        pairs = sql.constant_rows([[None, *keys], [None, *results]], types, ["k", "v"])
        alias = next(self._aliases)
        self._tables.append(sql.fill("({}) " + alias, pairs))
        self._conditions.append(Sql(f"{argument.text} <=> {alias}.k"))
        return Operand(f"{alias}.v", holder)

    def _condition(self, condition: Expr) -> Sql:
        if isinstance(condition, Junction):
            parts = map(self._condition, condition.parts)
            return sql.fill("({})", sql.join(f" {condition.word} ", parts))
        assert isinstance(condition, Comparison)
        test = _comparison(self.operand(condition.column), condition)
        # Unlike NOT, this keeps the rows in which the column is None.
        return sql.fill("({}) IS NOT TRUE", test) if condition.negated else test


def new_aliases() -> Iterator[str]:
    return (f"t{number}" for number in itertools.count())


def _comparison(operand: Operand, comparison: Comparison) -> Sql:
    text = operand.text
    try:
        values = [operand.type.comparable(each) for each in comparison.values if each is not None]
    except ValueError as error:
        name = comparison.column.fullname
        raise ValueError(f"{name} is of type {operand.type.name}: {error}") from None
    if not values:
        test = "false"
    elif comparison.operator != "IN":
        test = f"{text} {comparison.operator} ?"
    else:
        test = f"{text} = ?" if len(values) == 1 else f"{text} IN ({', '.join('?' * len(values))})"
    if comparison.operator == "IN" and len(values) < len(comparison.values):
        test = f"({text} IS NULL OR {test})"
    return Sql(test, values)


def _unchanged(value: Any) -> Any:
    return value
