"""What a column knows of its table."""

from __future__ import annotations

from colonnade.hustle.databases import Database
from colonnade.hustle.schemas import Schema


class TableBase:
    """A table's place and fields. Every name starts with `_`, to leave others to the columns."""

    def __init__(self, database: Database, schema: Schema) -> None:
        self._database = database
        self._schema = schema
        self._name = schema.name
        self._field_by_name = {field.name: field for field in schema.fields}

    def _is(self, other: TableBase) -> bool:
        return self._name.lower() == other._name.lower() and self._database is other._database
