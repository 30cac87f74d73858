"""Turns a query into HiveQL."""

from collections.abc import Sequence

from colonnade.connection import Connection
from colonnade.hustle import sql
from colonnade.hustle.column_types import ColumnType
from colonnade.hustle.expressions import Column, EngineAggregation, Projection
from colonnade.hustle.query import Query
from colonnade.hustle.scope import Operand, Scope, new_aliases
from colonnade.hustle.sql import Sql


class Translation:
    """Making one runs the query's Python column functions, with their own queries on `session`."""

    def __init__(self, session: Connection, query: Query) -> None:
        self._query = query
        aliases = new_aliases()
        scopes = [Scope(session, source, aliases) for source in query.sources]
        if query.join or query.full_join:
            keys = [scope.operand(key) for scope, key in zip(scopes, query.join, strict=False)]
            scopes[0].join(scopes.pop(), *keys)
        columns = [each if isinstance(each, Column) else each.column for each in query.projections]
        if len(scopes) == 1:
            operands = [scopes[0].operand(column) for column in columns]
            self.clauses = scopes[0].clauses()
        else:
            operands, self.clauses = _concatenate(scopes, columns)
        pairs = list(zip(query.projections, operands, strict=True))
        # For each projection its value, or for a Python aggregate its argument.
        planned = [_output(each, operand) for each, operand in pairs]
        self.outputs = [output for output, _ in planned]
        self.types = [output_type for _, output_type in planned]
        keys_text = ", ".join(arg.text for each, arg in pairs if isinstance(each, Column))
        self.grouping = Sql(f"GROUP BY {keys_text}" if query.is_grouped and keys_text else "")

    def statement(self, names: Sequence[str]) -> Sql:
        """Requires that the query has no Python aggregate."""
        query = self._query
        named = zip(self.outputs, map(sql.quote, names), strict=True)
        outputs = sql.join(", ", (Sql(f"{text} AS {name}", args) for (text, args), name in named))
        # Groups differ already.
        verb = "SELECT DISTINCT" if query.distinct and not query.is_grouped else "SELECT"
        parts = [Sql(verb), outputs, self.clauses, self.grouping]
        if keys := [sql.sort_key(str(i + 1), query.desc) for i in query.sort_positions()]:
            parts.append(Sql(f"ORDER BY {', '.join(keys)}"))
        if query.limit:
            parts.append(Sql(f"LIMIT {query.limit}"))
        return sql.join(" ", parts)


def unique_names(projections: Sequence[Projection]) -> list[str]:
    """Their labels, with `_2`, `_3` and so on after those that repeat."""
    names: dict[str, str] = {}
    for each in projections:
        name, count = each.label, 1
        while name.lower() in names:
            count += 1
            name = f"{each.label}_{count}"
        names[name.lower()] = name
    return list(names.values())


def _output(projection: Projection, operand: Operand) -> tuple[Sql, ColumnType]:
    if not isinstance(projection, EngineAggregation):
        return Sql(operand.text), operand.type
    template, result = projection.plan(operand.type)
    return Sql(template.format(operand.text), projection.values), result


def _concatenate(scopes: Sequence[Scope], columns: Sequence[Column]) -> tuple[list[Operand], Sql]:
    operands: dict[int, Operand] = {}
    branches = []
    for scope in scopes:
        own = {i: scope.operand(column) for i, column in enumerate(columns) if scope.has(column)}
        operands |= {i: Operand(f"u.c{i}", operand.type) for i, operand in own.items()}
        outputs = (f"{own[i].text if i in own else 'NULL'} AS c{i}" for i in range(len(columns)))
        branches.append(sql.fill("SELECT {} {}", Sql(", ".join(outputs)), scope.clauses()))
    union = sql.fill("FROM ({}) u", sql.join(" UNION ALL ", branches))
    return [operands[i] for i in range(len(columns))], union
