"""What reading and writing both need to know of a table."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow

from colonnade.connection import Connection


def quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote_table(name: str) -> str:
    """Takes `name` or `database.name`."""
    return ".".join(map(quote, name.split(".", 1)))


def quote_all(names: Iterable[str]) -> str:
    return ", ".join(map(quote, names))


def list_splits(db: Connection, table: str, count: int, seconds: int) -> list[str]:
    """Has a snapshot lent. A table that is not mapped has one split, which is empty."""
    return [
        split for (split,) in db.execute("SELECT * FROM splits(?, ?, ?)", [table, count, seconds])
    ]


def enter_split(db: Connection, split: str) -> None:
    """Makes the session read only that split."""
    # SET takes no parameter, so only digits may pass.
    db.execute(f"SET colonnade.split={bytes.fromhex(split).hex()}")


@dataclass(frozen=True)
class Shape:
    arrow: pyarrow.Schema
    sql_types: dict[str, str]
    is_mapped: bool


def shape_of(db: Connection, table: str) -> Shape:
    # Outside a split, even a query for no rows would make the node build the table's mirror.
    [split] = list_splits(db, table, count=1, seconds=30)
    enter_split(db, split)
    result = db.execute(f"SELECT * FROM {quote_table(table)} LIMIT 0")
    sql_types = {column[0]: column[1] for column in result.description or []}
    arrow = result.to_arrow("us").schema
    enter_split(db, "")
    return Shape(arrow, sql_types, is_mapped=bool(split))
