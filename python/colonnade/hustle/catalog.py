"""Lists, describes, empties and drops tables."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from colonnade.errors import NotFoundError
from colonnade.hustle import nesting, sql
from colonnade.hustle.databases import Database, database_for
from colonnade.hustle.expressions import Expr
from colonnade.hustle.printing import print_list
from colonnade.hustle.query import Where, source_of
from colonnade.hustle.schemas import read_properties, spelling_of
from colonnade.hustle.scope import Scope, new_aliases
from colonnade.hustle.settings import Settings
from colonnade.hustle.table import Table, database_of, open_table, star

_BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def get_tables(**settings: Any) -> list[str]:
    """Returns the sorted names of the tables, other than nested ones that have no tag."""
    database = database_for(Settings(**settings))
    names = []
    for (name,) in database.run("SHOW TABLES"):
        properties = read_properties(database, name)
        if properties is not None and nesting.EXPIRES not in properties:
            names.append(spelling_of(name, properties))
    return sorted(names)


def tables(**settings: Any) -> None:
    """Prints the names of the tables."""
    print_list(get_tables(**settings))


def get_partitions(table: Table | str, **settings: Any) -> list[str]:
    """Returns `hustle:<table>:<value>` for each partition, sorted."""
    found = table if isinstance(table, Table) else Table.from_tag(table, **settings)
    if found is None:
        return []
    try:
        listed = _partition_values(database_of(found, settings), found)
    except NotFoundError:
        return []
    texts = ("/".join("" if v == _BLANK_PARTITION else v for v in values) for values in listed)
    return sorted(Table.base_tag(found._name, text) for text in texts)


def partitions(table: Table | str, **settings: Any) -> None:
    """Prints a table's partitions."""
    print_list(get_partitions(table, **settings), width=132)


def schema(tab: Table | str, index_only: bool = False, **settings: Any) -> None:
    """Prints a table's columns. A `*` marks the partition."""
    columns = [c for c in star(open_table(tab, settings)) if c.index_indicator or not index_only]
    print_list(sorted(column.description() for column in columns), width=100)


def stat(where: Where, limit: int = 16, **settings: Any) -> dict[str, int]:
    """Returns each indexed column's distinct values, as a whole percentage of the rows.

    Those under 1% are left out, and `_` is the number of rows. All are read, whatever `limit` is.
    """
    source = source_of(where)
    indexed = [column for column in star(source.table) if column.index_indicator]
    with database_of(source.table, settings).session() as session:
        scope = Scope(session, source, new_aliases())
        counts = "".join(f", count(DISTINCT {scope.operand(each).text})" for each in indexed)
        query = sql.fill("SELECT count(*){} {}", sql.Sql(counts), scope.clauses())
        ((rows, *distinct),) = session.execute(*query).fetchall()
    shares = {c.name: n * 100 // max(rows, 1) for c, n in zip(indexed, distinct, strict=True)}
    return {name: share for name, share in shares.items() if share} | {"_": rows}


def delete(table_or_expr: Where, **settings: Any) -> None:
    """Empties a table, or removes the partitions that meet a condition on the partition column."""
    source = table, condition = source_of(table_or_expr)
    database = database_of(table, settings)
    if isinstance(condition, Expr):
        for each in condition.comparisons():
            if not each.column.partition:
                raise ValueError(
                    f"delete removes whole partitions, and {each.column.fullname} is no partition"
                )
        with database.session() as session:
            scope = Scope(session, source, new_aliases())
            keys = ", ".join(scope.operand(table[name]).text for name in table._schema.partitions)
            query = sql.fill("SELECT DISTINCT {} {}", sql.Sql(keys), scope.clauses())
            found = session.execute(*query).fetchall()
        texts = [[_BLANK_PARTITION if v in (None, "") else str(v) for v in row] for row in found]
        _drop_partitions(database, table, texts)
    elif table._schema.partitions:
        _drop_partitions(database, table, _partition_values(database, table))
    else:
        database.run(f"TRUNCATE TABLE {sql.quote_table(table._name)}")


def drop(table: Table, **settings: Any) -> None:
    """Removes a table and its rows."""
    if not isinstance(table, Table):
        raise ValueError(f"drop takes a Table, not {table!r}")
    database_of(table, settings).run(f"DROP TABLE IF EXISTS {sql.quote_table(table._name)}")


def _partition_values(database: Database, table: Table) -> list[list[str]]:
    if not table._schema.partitions:
        return []
    paths = database.run(f"SHOW PARTITIONS {sql.quote_table(table._name)}")
    return [[unquote(part.partition("=")[2]) for part in path.split("/")] for (path,) in paths]


def _drop_partitions(database: Database, table: Table, listed: Sequence[Sequence[str]]) -> None:
    def clause(values: Sequence[str]) -> str:
        pairs = zip(table._schema.partitions, values, strict=True)
        return f"PARTITION ({', '.join(f'{sql.quote(k)} = {sql.literal(v)}' for k, v in pairs)})"

    if listed:
        clauses = ", ".join(map(clause, listed))
        database.run(f"ALTER TABLE {sql.quote_table(table._name)} DROP IF EXISTS {clauses}")
