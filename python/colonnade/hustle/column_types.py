"""Hustle's column types, their two spellings, and the SQL types that hold them."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

Kind = Literal["integer", "text", "binary", "boolean", "fraction", "other"]


@dataclass(frozen=True)
class ColumnType:
    name: str
    sql: str
    kind: Kind
    code: str = ""
    """Its prefix in `fields`. Empty for a type that only SQL has."""
    bounds: tuple[int, int] = (0, 0)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("integer", "fraction")

    @property
    def is_huge(self) -> bool:
        """Whether it holds integers that SQL keeps, and gives back, as decimals."""
        return self.kind == "integer" and self.sql.startswith("decimal")

    def comparable(self, value: Any) -> Any:
        """Converts a literal that a column of this type is compared with."""
        if value is None:
            return None
        if self.kind == "text":
            return value.decode() if isinstance(value, bytes) else str(value)
        if self.kind == "integer" and isinstance(value, bool | str | bytes):
            return int(value)
        if self.kind == "binary" and isinstance(value, str):
            return value.encode()
        if self.kind == "boolean" and value in (0, 1):
            return bool(value)
        return value


def _integer(bits: int, sql: str, *, signed: bool) -> ColumnType:
    low = -(2 ** (bits - 1)) if signed else 0
    name, mark = ("int", "#") if signed else ("uint", "@")
    return ColumnType(
        f"{name}{bits}", sql, "integer", f"{mark}{bits // 8}", (low, low + 2**bits - 1)
    )


# Of those with one SQL type, the first describes a column that SQL made.
TYPES = {
    each.name: each
    for each in [
        _integer(8, "tinyint", signed=True),
        _integer(16, "smallint", signed=True),
        _integer(32, "int", signed=True),
        _integer(64, "bigint", signed=True),
        _integer(8, "smallint", signed=False),
        _integer(16, "int", signed=False),
        _integer(32, "bigint", signed=False),
        _integer(64, "decimal(20,0)", signed=False),
        ColumnType("bit", "tinyint", "integer", "!", (0, 1)),
        ColumnType("string", "string", "text", "$"),
        ColumnType("trie16", "string", "text", "%2"),
        ColumnType("trie32", "string", "text", "%4"),
        ColumnType("lz4", "string", "text", "*"),
        ColumnType("binary", "binary", "binary", "&"),
    ]
}
INT128 = ColumnType("int128", "decimal(38,0)", "integer", bounds=(1 - 10**38, 10**38 - 1))
"""For the sums of uint64."""
_BY_CODE = {each.code: each for each in TYPES.values()}
# In the order of Hustle's numbers for them, which start at 1. Text is 0.
_INDICATED = ["int32", "uint32", "int16", "uint16", "int8", "uint8", "int64", "uint64"]
_TEXTS = ["trie32", "string", "lz4", "binary"]

_HOLDERS = [
    (Real, "double"),
    (str, "string"),
    (bytes, "binary"),
    (datetime, "timestamp"),
    (date, "date"),
]

PLAIN, INDEX, WIDE_INDEX = range(3)
INDEX_WORDS = ["", "index ", "wide index "]
_INDEX_MARKS = ["", "+", "="]


class Field(NamedTuple):
    """A column of a schema."""

    name: str
    type: ColumnType
    index_kind: int = PLAIN
    declared: bool = True
    """Whether Hustle gave it its type. If so, a missing value is stored as 0 or '', not NULL."""

    def code(self) -> str:
        return _INDEX_MARKS[self.index_kind] + self.type.code + self.name


def type_named(name: str) -> ColumnType:
    if found := TYPES.get(name) or TYPES.get(name + "32"):
        return found
    raise ValueError(f"{name!r} is not a column type. They are {', '.join(TYPES)}")


def type_indicated(indicator: int | str, compression: int = 0) -> ColumnType:
    """Takes a type's name, or Hustle's numbers for one."""
    if isinstance(indicator, str):
        return type_named(indicator)
    if indicator not in range(len(_INDICATED) + 1) or compression not in range(len(_TEXTS)):
        raise ValueError(f"No type has the indicators {indicator} and {compression}")
    return TYPES[_INDICATED[indicator - 1] if indicator else _TEXTS[compression]]


def type_of_sql(sql: str) -> ColumnType:
    for each in TYPES.values():
        if each.sql == sql and not each.is_huge:
            return each
    kinds: dict[str, Kind] = {
        "boolean": "boolean",
        **dict.fromkeys(["char", "varchar"], "text"),
        **dict.fromkeys(["decimal", "double", "float"], "fraction"),
    }
    return ColumnType(sql, sql, kinds.get(sql.partition("(")[0], "other"))


def type_holding(values: Collection[Any], preferred: ColumnType, maker: str) -> ColumnType:
    """The type for what a Python function has returned: `preferred`, if that holds it all."""
    present = [value for value in values if value is not None]
    classes = set(map(type, present))
    if not classes:
        return preferred
    if all(issubclass(each, Integral) for each in classes):
        low, high = min(present), max(present)
        for each in (preferred, TYPES["int64"], INT128):
            if each.kind == "integer" and each.bounds[0] <= low and high <= each.bounds[1]:
                return each
        raise ValueError(f"{maker} returned an integer of more than 38 digits")
    for holder, sql in _HOLDERS:
        if all(issubclass(each, holder) for each in classes):
            return preferred if preferred.sql == sql else type_of_sql(sql)
    raise ValueError(
        f"{maker} returned {' and '.join(sorted(each.__name__ for each in classes))}. To be "
        "stored, grouped, compared or sorted, its results must all be numbers, text, bytes or times"
    )


def parse_column(column: str) -> Field:
    """Reads `[[wide] index] [type] name`."""
    *words, name = column.split() or [""]
    index_kind = WIDE_INDEX if "wide" in words else INDEX if "index" in words else PLAIN
    types = [word for word in words if word not in ("wide", "index")] or ["trie"]
    if not name or len(types) > 1:
        raise ValueError(f"{column!r} is not of the form '[[wide] index] [type] name'")
    return _field(name, type_named(types[0]), index_kind)


def parse_field(field: str) -> Field:
    """Reads the short form, such as `+@2rating`."""
    parts = re.fullmatch(r"([+=]?)([#@%]\d?|[!$*&]?)(.+)", field)
    code = parts[2] or "%" if parts else ""
    column_type = _BY_CODE.get(code) or _BY_CODE.get(code + "4")
    if parts is None or column_type is None:
        raise ValueError(f"{field!r} does not start with one of {' '.join(_BY_CODE)}, then a name")
    return _field(parts[3], column_type, _INDEX_MARKS.index(parts[1]))


def _field(name: str, column_type: ColumnType, index_kind: int) -> Field:
    return Field(name, column_type, INDEX if column_type.name == "bit" else index_kind)
