"""Tables."""

from __future__ import annotations

import json
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

from colonnade.errors import AlreadyExistsError
from colonnade.hustle import nesting, sql
from colonnade.hustle.column_types import parse_column, parse_field
from colonnade.hustle.databases import Database, database_for
from colonnade.hustle.expressions import Column
from colonnade.hustle.redefine import redefine
from colonnade.hustle.results import Row, finished, whole_number
from colonnade.hustle.schemas import Schema, read_schema
from colonnade.hustle.settings import Settings
from colonnade.hustle.table_base import TableBase


class Table(TableBase):
    """A table or view of any kind, in the database where it was opened.

    Its columns are attributes, `imps.date`, and items, `totals["sum(amount)"]`. A column hides a
    method of its name, which is then called as `Table.tag(imps)`. Iterating gives all the rows.
    """

    # Everything but the methods starts with `_`, to leave other names to the columns.
    def __init__(self, database: Database, schema: Schema) -> None:
        super().__init__(database, schema)
        # A column refers to its table. With no cycle, a nested table is freed at once.
        self._live_columns = weakref.WeakValueDictionary[str, Column]()

    @classmethod
    def create(
        cls,
        name: str,
        columns: Sequence[str] = (),
        fields: Sequence[str] = (),
        partition: str | None = None,
        force: bool = False,
        **settings: Any,
    ) -> Table | None:
        """Creates a table and returns it, or returns None if the name is taken.

        Args:
            columns: Each is `[[wide] index] [type] name`.
            fields: The same in short, as in `+@2rating`. Ignored if there are `columns`.
            partition: The name of one of the columns.
            force: Gives an existing table this schema, and keeps its rows.
        """
        parsed = tuple(map(parse_column, columns) if columns else map(parse_field, fields))
        names = [field.name for field in parsed]
        if len({each.lower() for each in names}) < len(names):
            raise ValueError("Two columns have the same name, or names that differ only in case")
        if partition and partition not in names:
            raise ValueError(f"The partition {partition!r} is not one of the columns")
        if not set(names) - {partition}:
            raise ValueError("A table needs a column that is not its partition")
        schema = Schema(name, parsed, (partition,) if partition else ())
        database = database_for(Settings(**settings))
        try:
            database.run(schema.definition())
        except AlreadyExistsError:
            old = read_schema(database, name) if force else None
            if old is None:
                return None
            redefine(database, old, schema)
        return cls(database, schema)

    @classmethod
    def from_tag(cls, name: str, **settings: Any) -> Table | None:
        """Opens `table` or `database.table`, or returns None if there is none."""
        database = database_for(Settings(**settings))
        schema = read_schema(database, name)
        return cls(database, schema) if schema else None

    @classmethod
    def loads(cls, s: str, **settings: Any) -> Table:
        """Opens the table whose `dumps` this is."""
        return open_table(json.loads(s)["name"], settings)

    @staticmethod
    def base_tag(name: str, partition: object = None) -> str:
        """Hustle's name for a table or one of its partitions."""
        return f"hustle:{name}" if partition is None else f"hustle:{name}:{partition}"

    def dumps(self) -> str:
        """Returns JSON for `Table.loads`. A nested table then outlives this process, for a week."""
        nesting.disown(self._database, self._name)
        return json.dumps(
            {"name": self._name, "fields": self._fields, "partition": self._partition}
        )

    def tag(self, **settings: Any) -> Table:
        """Makes a nested table permanent."""
        database_of(self, settings).run(
            f"ALTER TABLE {sql.quote_table(self._name)} "
            f"UNSET TBLPROPERTIES IF EXISTS ({sql.literal(nesting.EXPIRES)})"
        )
        return self

    def purge(self) -> None:
        """Drops a nested table that has no tag, and leaves any other."""
        nesting.drop_untagged(self._database, self._name)

    def __getitem__(self, name: str) -> Column:
        column = self._live_columns.get(name)
        if column is None:
            field = self._field_by_name[name]
            is_partition = name in self._schema.partitions
            column = Column(name, self, field.index_kind, is_partition, field.type)
            column.declared = field.declared
            self._live_columns[name] = column
        return column

    def __getattribute__(self, name: str) -> Any:
        if name[:1] != "_" and name in self._field_by_name:
            return self[name]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Column:
        names = vars(self).get("_field_by_name", ())
        for each in names:
            if each.lower() == name.lower():
                return self[each]
        raise AttributeError(f"The table has no column {name!r}, only {', '.join(names)}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self._field_by_name)]

    def __iter__(self) -> Iterator[Row]:
        columns = star(self)
        query = f"SELECT {', '.join(map(stored_value, columns))} FROM {sql.quote_table(self._name)}"
        keys = [sql.sort_key(sql.quote(name), desc) for name, desc in self._schema.order]
        with self._database.new_session() as session:
            rows = session.execute(query + (f" ORDER BY {', '.join(keys)}" if keys else ""))
            yield from finished(rows, [whole_number(column.type) for column in columns])

    def __repr__(self) -> str:
        return f"<Table {self._name}: {', '.join(self._field_by_name)}>"

    @property
    def _field_names(self) -> list[str]:
        return list(self._field_by_name)

    @property
    def _fields(self) -> list[str]:
        return [field.code() for field in self._schema.fields]

    @property
    def _partition(self) -> str | None:
        return next(iter(self._schema.partitions), None)


def star(table: Table) -> list[Column]:
    """Returns a table's columns, in the order in which they were declared."""
    return [table[name] for name in table._field_names]


def open_table(table: Table | str, settings: dict[str, Any]) -> Table:
    """Takes a table, or the name of one that must exist."""
    if isinstance(table, Table):
        return table
    if not isinstance(table, str):
        raise ValueError(f"{table!r} is not a table or the name of one")
    found = Table.from_tag(table, **settings)
    if found is None:
        raise ValueError(f"There is no table {table!r}")
    return found


def database_of(table: Table, keywords: dict[str, Any]) -> Database:
    """The table's own, unless the call names a server."""
    settings = Settings(**keywords)
    return database_for(settings) if "server" in keywords else table._database


def stored_value(column: Column, qualifier: str = "") -> str:
    """The SQL that reads a column, before any of its functions."""
    name = qualifier + sql.quote(column.name)
    field = column.source._field_by_name[column.name]
    # SQL reads the partition of '' as NULL.
    if column.partition and field.declared and field.type.kind == "text":
        return f"coalesce({name}, '')"
    return name
