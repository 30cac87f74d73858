"""A table's Hustle schema, which its SQL definition holds.

The property `hustle.schema` adds what SQL does not record. It is JSON:

    {"version": 1, "name": "Imps", "columns": [["isActive", "bit", 1, true], ...], "order": []}

Each column is a `Field`, with its type by name. `order` is that of a sorted nested table's rows.
SQL's own definition comes first: a column that it has since added or changed is described by it.
"""

from __future__ import annotations

import json
from dataclasses import dataclass

from colonnade.errors import NotFoundError
from colonnade.hustle import sql
from colonnade.hustle.column_types import INDEX, INT128, PLAIN, TYPES, Field, type_of_sql
from colonnade.hustle.databases import Database

_SCHEMA = "hustle.schema"
_INDEXES = "colonnade.index.columns"
_VERSION = 1


@dataclass(frozen=True)
class Schema:
    name: str
    fields: tuple[Field, ...]
    partitions: tuple[str, ...] = ()
    order: tuple[tuple[str, bool], ...] = ()
    """The name of each sort key, and whether it descends."""

    def stored_fields(self) -> list[Field]:
        """In SQL's order, which has the partition last."""
        return sorted(self.fields, key=lambda field: field.name in self.partitions)

    def layout(self) -> dict[str, tuple[str, bool]]:
        """Equal for schemas that can describe the same stored rows."""
        return {f.name.lower(): (f.type.sql, f.name in self.partitions) for f in self.fields}

    def properties(self, more: dict[str, str] | None = None) -> str:
        """Returns the TBLPROPERTIES clause."""
        columns = [[f.name, f.type.name, f.index_kind, f.declared] for f in self.fields]
        stored = {"version": _VERSION, "name": self.name, "columns": columns, "order": self.order}
        indexable = [f for f in self.fields if f.type.kind not in ("fraction", "other")]
        indexed = [f.name for f in indexable if f.index_kind and f.name not in self.partitions]
        # The list has no way to write a comma.
        listed = ",".join(name.lower() for name in indexed if "," not in name)
        pairs = {_SCHEMA: json.dumps(stored), _INDEXES: listed, **(more or {})}
        entries = (f"{sql.literal(key)} = {sql.literal(text)}" for key, text in pairs.items())
        return f"TBLPROPERTIES ({', '.join(entries)})"

    def definition(self, more: dict[str, str] | None = None) -> str:
        """Returns the CREATE TABLE statement."""
        columns = [f"{sql.quote(f.name)} {f.type.sql}" for f in self.stored_fields()]
        count = len(columns) - len(self.partitions)
        partitions = f"PARTITIONED BY ({', '.join(columns[count:])})" if self.partitions else ""
        table = f"{sql.quote_table(self.name)} ({', '.join(columns[:count])})"
        return f"CREATE TABLE {table} {partitions} {self.properties(more)}"


def read_properties(database: Database, table: str) -> dict[str, str] | None:
    """Returns None if there is no such table."""
    try:
        return dict(database.run(f"SHOW TBLPROPERTIES {sql.quote_table(table)}"))
    except NotFoundError:
        return None


def spelling_of(table: str, properties: dict[str, str]) -> str:
    """SQL keeps a name in lower case. Returns it as it was given to Hustle."""
    given: str = json.loads(properties.get(_SCHEMA, "{}")).get("name", "")
    return given if given.lower() == table.lower() else table


def read_schema(database: Database, table: str) -> Schema | None:
    """Describes any table or view. Returns None if there is none."""
    properties = read_properties(database, table)
    if properties is None:
        return None
    stored = json.loads(properties.get(_SCHEMA, "{}"))
    if stored.get("version", _VERSION) != _VERSION:
        raise ValueError(f"The schema of {table} was written by a later version of Colonnade")

    # The columns, then a row without a type, two headings and the partition columns again.
    described = [row[:2] for row in database.run(f"DESCRIBE {sql.quote_table(table)}")]
    count = next((i for i, (_, kind) in enumerate(described) if kind is None), len(described))
    sql_types = dict(described[:count])
    partitions = [name for name, _ in described[count + 3 :]]

    fields = {}
    for name, type_name, index_kind, declared in stored.get("columns", ()):
        known = (TYPES | {INT128.name: INT128}).get(type_name)
        if actual := sql_types.get(name.lower()):
            same = known is not None and known.sql == actual
            column_type = known if known and same else type_of_sql(actual)
            fields[name.lower()] = Field(name, column_type, index_kind, declared and same)
    indexed = [*map(str.strip, properties.get(_INDEXES, "").lower().split(",")), *partitions]
    for name, actual in sql_types.items():
        index_kind = INDEX if name in indexed else PLAIN
        fields.setdefault(name, Field(name, type_of_sql(actual), index_kind, declared=False))
    return Schema(
        spelling_of(table, properties),
        tuple(fields.values()),
        tuple(fields[name].name for name in partitions),
        tuple((name, desc) for name, desc in stored.get("order", ()) if name.lower() in fields),
    )
