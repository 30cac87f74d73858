"""Writes a job's rows all at once.

Each attempt at a task adds its rows to a staging table, under an id of its own. One statement then
copies the rows of the attempts that Spark accepted, so no retry or failure shows in the target.
"""

from __future__ import annotations

import uuid
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow
from pyspark import TaskContext
from pyspark.sql.datasource import DataSourceArrowWriter, WriterCommitMessage

from colonnade.connection import Connection
from colonnade.errors import Error, NotFoundError, NotSupportedError, ProgrammingError
from colonnade.spark.nodes import Nodes
from colonnade.spark.table import Shape, quote, quote_all, quote_table, shape_of

_ATTEMPT = "colonnade_attempt"


@dataclass
class _Staged(WriterCommitMessage):
    attempt: str


@dataclass(frozen=True)
class Target:
    table: str
    overwrite: bool
    overwrites_partitions: bool
    # For a table that does not exist yet.
    key: str | None
    partition_by: Sequence[str]


class StagedWriter(DataSourceArrowWriter):
    def __init__(self, nodes: Nodes, target: Target, given: pyarrow.Schema) -> None:
        self._nodes = nodes
        self._target = target
        database, dot, _ = target.table.rpartition(".")
        self._staging = f"{database}{dot}spark_staging_{uuid.uuid4().hex}"
        self._given = pyarrow.schema([(field.name.lower(), field.type) for field in given])
        with nodes.connect() as db:
            shape = self._find_target(db)
            self._is_new = shape is None
            # With the target's types, a value that does not fit is an error and not a NULL.
            staged = self._given if shape is None else self._staged_columns(db, shape)
            db.ingest(self._staging, staged.append(pyarrow.field(_ATTEMPT, "string")).empty_table())

    def write(self, iterator: Iterator[pyarrow.RecordBatch]) -> WriterCommitMessage:
        attempt = uuid.uuid4().hex
        batches = (
            batch.append_column(_ATTEMPT, pyarrow.repeat(attempt, batch.num_rows))
            for batch in iterator
        )
        if (first := next(batches, None)) is not None:
            task = TaskContext.get()
            with self._nodes.connect(task and task.partitionId() + task.attemptNumber()) as db:
                db.ingest(self._staging, chain([first], batches), "append")
        return _Staged(attempt)

    def commit(self, messages: list[WriterCommitMessage | None]) -> None:
        attempts = [message.attempt for message in messages if isinstance(message, _Staged)]
        target = self._target
        with self._nodes.connect() as db:
            if self._is_new:
                rows = self._given.empty_table()
                db.ingest(target.table, rows, key=target.key, partition_by=target.partition_by)
            if target.overwrite and not self._is_new:
                columns = quote_all(shape_of(db, target.table).arrow.names)
                insert = f"INSERT OVERWRITE TABLE {quote_table(target.table)}"
            else:
                columns = quote_all(self._given.names)
                insert = f"INSERT INTO {quote_table(target.table)} ({columns})"
            db.execute(
                f"{insert} SELECT {columns} FROM {quote_table(self._staging)} "
                f"WHERE {quote(_ATTEMPT)} IN ({', '.join('?' * len(attempts)) or 'NULL'})",
                attempts,
            )
        # The rows are in, so the job must not be reported as failed and be run again.
        try:
            self._drop_staging()
        except Error as error:
            warnings.warn(f"Drop the table {self._staging}, which remains: {error}", stacklevel=1)

    def abort(self, messages: list[WriterCommitMessage | None]) -> None:
        self._drop_staging()

    def _drop_staging(self) -> None:
        self._nodes.run(lambda db: db.execute(f"DROP TABLE IF EXISTS {quote_table(self._staging)}"))

    def _find_target(self, db: Connection) -> Shape | None:
        try:
            return shape_of(db, self._target.table)
        except NotFoundError:
            return None

    def _staged_columns(self, db: Connection, shape: Shape) -> pyarrow.Schema:
        table, names = self._target.table, self._given.names
        if unknown := [name for name in names if name not in shape.sql_types]:
            raise ProgrammingError(f"Table '{table}' has no column '{unknown[0]}'")
        if self._target.overwrite:
            if shape.is_mapped:
                raise NotSupportedError(
                    f"Table '{table}' is mapped, and cannot be overwritten in one step. "
                    "Append, which upserts, or TRUNCATE it first"
                )
            if missing := [name for name in shape.sql_types if name not in names]:
                raise ProgrammingError(f"Overwriting '{table}' needs its column '{missing[0]}'")
            if not self._target.overwrites_partitions and _is_partitioned(db, table):
                raise NotSupportedError(
                    f"Table '{table}' is partitioned, and only the partitions that get rows can be "
                    "overwritten. Say so with the option partitionOverwriteMode=dynamic"
                )
        return pyarrow.schema([shape.arrow.field(name) for name in names])


def _is_partitioned(db: Connection, table: str) -> bool:
    try:
        db.execute(f"SHOW PARTITIONS {quote_table(table)}").close()
    except ProgrammingError:
        return False
    return True
