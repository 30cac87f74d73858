"""The table of flights in DuckDB and ClickHouse, in the forms in which they are quickest."""

from collections.abc import Callable
from pathlib import Path

from bench.harness.engines import ClickHouse, DuckDB
from bench.live.data import NULLABLE, SCHEMA, TEXT_VALUES

# Each is the quicker for some queries, so both are timed.
DUCKDB_TEXT_TYPES = ("ENUM", "VARCHAR")


def enum_of(column: str) -> str:
    return f"ENUM({', '.join(map(repr, sorted(TEXT_VALUES[column])))})"


def column_list(text: Callable[[str], str], integer: Callable[[str, int], str]) -> str:
    return ", ".join(
        f"{f.name} {text(f.name) if f.name in TEXT_VALUES else integer(f.name, f.type.bit_width)}"
        for f in SCHEMA
    )


def load_duckdb(duck: DuckDB, text_type: str, file: Path) -> None:
    def integer(name: str, bits: int) -> str:
        return f"INT{bits // 8}{'' if name in NULLABLE else ' NOT NULL'}"

    def text(name: str) -> str:
        return f"{enum_of(name) if text_type == 'ENUM' else text_type} NOT NULL"

    duck.run(f"CREATE TABLE flights ({column_list(text, integer)})")
    duck.connection.execute("COPY flights FROM ?", [str(file)])
    duck.run("CHECKPOINT")


def add_duckdb_key(duck: DuckDB) -> None:
    """Building the index after the load is quicker than keeping it up during one."""
    duck.run("ALTER TABLE flights ADD PRIMARY KEY (id); CHECKPOINT")


def clickhouse_columns() -> str:
    """Enums beat LowCardinality, by up to four times, and no compression beats LZ4."""

    def integer(name: str, bits: int) -> str:
        return f"{f'Nullable(Int{bits})' if name in NULLABLE else f'Int{bits}'} CODEC(NONE)"

    return column_list(lambda name: f"{enum_of(name)} CODEC(NONE)", integer)


def insert_parquet(house: ClickHouse, table: str, file: Path) -> None:
    path = str(file).replace("\\", "\\\\").replace("'", "\\'")
    house.run(f"INSERT INTO {table} SELECT * FROM file('{path}', Parquet)")


def load_clickhouse(house: ClickHouse, engine: str, file: Path) -> None:
    house.run(f"CREATE TABLE flights ({clickhouse_columns()}) ENGINE = {engine}")
    insert_parquet(house, "flights", file)
    house.run("OPTIMIZE TABLE flights FINAL")
