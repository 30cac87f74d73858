"""Gives a table another schema, and keeps its rows."""

from colonnade.hustle import sql
from colonnade.hustle.column_types import Field
from colonnade.hustle.databases import Database
from colonnade.hustle.schemas import Schema


def redefine(database: Database, old: Schema, new: Schema) -> None:
    """Raises ValueError, and changes nothing, if a stored value does not fit its new type."""
    if old == new:
        return
    table = sql.quote_table(new.name)
    details = {(row[0], row[1]) for row in database.run(f"DESCRIBE FORMATTED {table}")}
    if ("Table Type:", "MANAGED_TABLE") not in details or "STORED BY" in _definition(
        database, table
    ):
        raise ValueError(f"{new.name} is a view, a mapped table or a table over files. Use SQL")
    before = {field.name.lower(): field for field in old.fields}
    for field in new.fields:
        _check_fit(database, table, before.get(field.name.lower()), field)
    if old.layout() == new.layout():
        database.run(f"ALTER TABLE {table} SET {new.properties()}")
        return

    # Moving it aside first makes other writers fail, where their rows would be lost.
    aside = sql.quote_table(f"{new.name}_before_force")
    values = ", ".join(
        f"{_converted(before.get(field.name.lower()), field)} AS {sql.quote(field.name)}"
        for field in new.stored_fields()
    )
    partitions = "".join(f"PARTITIONED BY ({sql.quote(name)})" for name in new.partitions)
    database.run(f"ALTER TABLE {table} RENAME TO {aside}")
    try:
        copy = f"{partitions} {new.properties()} AS SELECT {values} FROM {aside}"
        database.run(f"CREATE TABLE {table} {copy}")
    except BaseException:
        database.run(f"ALTER TABLE {aside} RENAME TO {table}")
        raise
    database.run(f"DROP TABLE {aside}")


def _definition(database: Database, table: str) -> str:
    return "\n".join(line for (line,) in database.run(f"SHOW CREATE TABLE {table}"))


def _converted(old: Field | None, new: Field) -> str:
    blank = f"CAST({'0' if new.type.kind == 'integer' else sql.literal('')} AS {new.type.sql})"
    if old is None:
        return blank
    value = sql.quote(old.name)
    if "binary" in (old.type.kind, new.type.kind):
        value = f"CAST({value} AS string)" if old.type.kind != new.type.kind else value
    return f"coalesce(CAST({value} AS {new.type.sql}), {blank})"


def _check_fit(database: Database, table: str, old: Field | None, new: Field) -> None:
    if old is None or old.type == new.type or new.type.kind != "integer":
        return
    value = sql.quote(old.name)
    number = f"CAST({value} AS decimal(38,18))"
    low, high = new.type.bounds
    fits = f"{number} BETWEEN {low}BD AND {high}BD AND {number} = floor({number})"
    blank = f" AND {value} <> ''" if old.type.kind == "text" else ""
    unfit = f"{value} IS NOT NULL{blank} AND ({fits}) IS NOT TRUE"
    for (found,) in database.run(f"SELECT {value} FROM {table} WHERE {unfit} LIMIT 1"):
        raise ValueError(f"{old.name} holds {found!r}, which does not fit {new.type.name}")
