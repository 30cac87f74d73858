"""The shapes of data. All have the same first columns, so that one statement suits them all."""

from collections.abc import Mapping
from dataclasses import dataclass, field

FULL_ROWS = 10_000_000
# Ids have ten digits, so that they sort as text as they do as numbers.
FIRST_ID = 10**9

# A column's type, and DuckDB's expression for it in row i of {rows}.
Columns = Mapping[str, tuple[str, str]]


def _number(seed: int, limit: int | str) -> str:
    return f"(hash(i * 1009 + {seed}) % {limit})::BIGINT"


def _seldom(columns: Columns, percent: int) -> Columns:
    return {
        name: (kind, f"CASE WHEN {_number(500 + place, 100)} < {percent} THEN {value} END")
        for place, (name, (kind, value)) in enumerate(columns.items())
    }


_VALUES: Columns = {
    "k": ("int", _number(1, 100)),
    "g": ("int", _number(2, "({rows} // 100 + 1)")),
    "v": ("bigint", _number(3, 1_000_000)),
    "x": ("double", f"{_number(4, 100_000)} / 8"),
    "s": ("string", f"substr(md5({_number(5, 1000)}::VARCHAR), 1, 10)"),
    "d": ("date", f"DATE '2015-01-01' + {_number(6, 3650)}::INT"),
}
_UNIQUE: Columns = {"s": ("string", "md5(i::VARCHAR)")}
_LONG: Columns = {"s": ("string", " || ".join(f"sha256((i + 0.{n})::VARCHAR)" for n in range(8)))}
_MANY: Columns = {f"c{n}": ("int", _number(7 + n, 1000)) for n in range(492)}


@dataclass(frozen=True)
class Shape:
    """Its counts are those of a run on FULL_ROWS. They shrink in proportion, to no less than 10."""

    # A heavy shape has this many times fewer rows, and at least 1,000.
    weight: int = 1
    own_columns: Columns = field(default_factory=dict)
    mapped: bool = False
    partitions: int = 0
    other_tables: int = 0
    tiny_inserts: int = 0

    @property
    def columns(self) -> Columns:
        period = ("int", "i * {periods} // {rows}")
        return {"id": ("bigint", f"{FIRST_ID} + i"), **_VALUES, **self.own_columns, "p": period}


SHAPES = {
    "plain": Shape(),
    "nulls": Shape(2, _seldom(_VALUES, 10)),
    "unique-strings": Shape(4, _UNIQUE),
    "long-strings": Shape(25, _LONG),
    "500-columns": Shape(100, _MANY),
    "partitions": Shape(4, partitions=10_000),
    "tables": Shape(100, other_tables=1000),
    "tiny-inserts": Shape(100, tiny_inserts=2000),
    "mapped": Shape(mapped=True),
    "mapped-long-strings": Shape(25, _LONG, mapped=True),
    "mapped-500-columns": Shape(200, _MANY, mapped=True),
    "mapped-sparse": Shape(100, _seldom(_MANY, 1), mapped=True),
}
