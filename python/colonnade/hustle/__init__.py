"""Hustle's query language, which builds HiveQL for the engine. See docs/hustle.md."""

from colonnade.hustle.catalog import (
    delete,
    drop,
    get_partitions,
    get_tables,
    partitions,
    schema,
    stat,
    tables,
)
from colonnade.hustle.decoders import json_decoder
from colonnade.hustle.expressions import Aggregation, Column, Expr
from colonnade.hustle.functions import h_avg, h_combine, h_count, h_max, h_min, h_sum
from colonnade.hustle.futures import Future
from colonnade.hustle.loading import insert
from colonnade.hustle.nesting import disconnect
from colonnade.hustle.printing import cat
from colonnade.hustle.results import QueryResult
from colonnade.hustle.selecting import select, select_nb
from colonnade.hustle.table import Table, star

__all__ = [
    "Aggregation",
    "Column",
    "Expr",
    "Future",
    "QueryResult",
    "Table",
    "cat",
    "delete",
    "disconnect",
    "drop",
    "get_partitions",
    "get_tables",
    "h_avg",
    "h_combine",
    "h_count",
    "h_max",
    "h_min",
    "h_sum",
    "insert",
    "json_decoder",
    "partitions",
    "schema",
    "select",
    "select_nb",
    "star",
    "stat",
    "tables",
]
