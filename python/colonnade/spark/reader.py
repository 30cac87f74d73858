"""Reads a table, with a task for each split."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

import pyarrow
from pyspark.sql.datasource import DataSourceReader, Filter, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from colonnade.connection import Connection
from colonnade.spark.conditions import Condition, condition_of
from colonnade.spark.nodes import Nodes
from colonnade.spark.table import enter_split, list_splits, quote_all, quote_table, shape_of


def spark_schema(arrow: pyarrow.Schema) -> StructType:
    return from_arrow_schema(arrow, prefer_timestamp_ntz=True)


class SplitReader(DataSourceReader):
    def __init__(
        self,
        nodes: Nodes,
        table: str,
        schema: StructType,
        splits: int,
        seconds: int,
        where: Condition | None,
    ) -> None:
        self._nodes = nodes
        self._table = table
        self._schema = schema
        self._splits = splits
        self._seconds = seconds
        self._conditions = [where] if where else []

    def partitions(self) -> list[InputPartition]:
        splits = self._nodes.run(
            lambda db: list_splits(db, self._table, self._splits, self._seconds)
        )
        # A lone task has no turn, so that such reads do not all go to the first node.
        turns = range(len(splits)) if len(splits) > 1 else [None]
        return [InputPartition(pair) for pair in zip(turns, splits, strict=True)]

    def read(self, partition: InputPartition) -> Iterator[pyarrow.RecordBatch]:
        turn, split = partition.value
        query = f"SELECT {quote_all(self._schema.names)} FROM {quote_table(self._table)}"
        if self._conditions:
            # The user's may end in a comment.
            query += " WHERE " + " AND ".join(f"({each.text}\n)" for each in self._conditions)
        parameters = [value for each in self._conditions for value in each.parameters]

        # Once Spark has had a row, only its own retry of the task can take that back.
        def begin(db: Connection) -> Iterator[pyarrow.RecordBatch]:
            enter_split(db, split)
            batches = iter(db.execute(query, parameters).to_arrow_reader("us"))
            return chain(list(islice(batches, 1)), batches)

        wanted = to_arrow_schema(self._schema, timezone="UTC")
        with self._nodes.start(begin, turn) as (_, batches):
            for batch in batches:
                yield batch.rename_columns(wanted.names).cast(wanted)


class FilteringReader(SplitReader):
    """Takes Spark's filters too.

    Spark keeps one reader for each `load()`, and uses the last that it gave filters to for every
    scan of that frame, also those with other filters or none. So this is not the default.
    """

    def pushFilters(self, filters: list[Filter]) -> list[Filter]:
        shape = self._nodes.run(lambda db: shape_of(db, self._table))
        own = {field.name: field.dataType for field in spark_schema(shape.arrow)}
        # A column that the user's schema converts must be tested after that.
        sql_types = {
            field.name: shape.sql_types[field.name]
            for field in self._schema
            if own.get(field.name) == field.dataType
        }
        conditions = [condition_of(wanted, sql_types) for wanted in filters]
        self._conditions += [condition for condition in conditions if condition]
        return [wanted for wanted, pushed in zip(filters, conditions, strict=True) if not pushed]
