"""Connections and cursors."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from colonnade import _native, errors, frames, wide
from colonnade.result import Result

Parameters = Sequence[Any]
IngestMode = Literal["create", "append", "replace", "create_append"]


def connect(
    database: str | os.PathLike[str] | None = None,
    *,
    password: str | None = None,
    threads: int | None = None,
    memory: int | None = None,
) -> Connection:
    """Opens a database in this process, or connects to a server.

    Args:
        database: A folder, which is created on first use, or a URL such as
            `colonnade://ana@host:4412`. By default `$COLONNADE_DB`, then `./colonnade-data`.
            A process's connections to one folder share it, and closing the last one frees it.
            A folder that a server has open is reached through that server.
        password: For a URL that names a user and has no password. By default
            `$COLONNADE_PASSWORD`.
        threads: How many a query may use. By default, one for each core.
        memory: The bytes for caches and queries. By default, half of the machine's. Both settings
            are those of the connection that opens the folder, and a server has its own.
    """
    if database is None:
        database = os.environ.get("COLONNADE_DB") or "colonnade-data"
    for name, value in ("threads", threads), ("memory", memory):
        if value is not None and (not isinstance(value, int) or value < 1):
            raise ValueError(f"{name} must be a positive integer, but is {value!r}")
    return Connection(
        _native.Link(os.fsdecode(database), password or "", threads or 0, memory or 0)
    )


class Connection:
    """A SQL session, with its own current database and settings, and the way to wide tables.

    Threads may share it. Their statements take turns, so use `duplicate` to run several at once.
    Each statement commits by itself. Leaving a `with` block closes the connection.
    """

    Warning = errors.Warning
    Error = errors.Error
    InterfaceError = errors.InterfaceError
    DatabaseError = errors.DatabaseError
    DataError = errors.DataError
    OperationalError = errors.OperationalError
    IntegrityError = errors.IntegrityError
    InternalError = errors.InternalError
    ProgrammingError = errors.ProgrammingError
    NotSupportedError = errors.NotSupportedError

    def __init__(self, link: _native.Link) -> None:
        self._link = link

    def execute(self, statement: str, parameters: Parameters | None = None) -> Result:
        """Runs one HiveQL statement. Each `?` takes the next parameter, as a value."""
        return Result(self._link.execute(statement, parameters))

    def executemany(self, statement: str, rows: Iterable[Parameters]) -> Result:
        """Runs an INSERT INTO, UPDATE, DELETE or MERGE for each row of parameters, as one write.

        No run sees what another wrote, so two that change the same row are an error.
        """
        return Result(self._link.execute_many(statement, rows))

    def cursor(self) -> Cursor:
        """Returns a DB-API cursor, which shares this connection's session."""
        self._link.check()
        return Cursor(self)

    def ingest(
        self,
        table: str,
        data: object,
        mode: IngestMode = "create",
        *,
        key: str | None = None,
        partition_by: Sequence[str] = (),
        temporary: bool = False,
    ) -> int:
        """Writes a data frame to a SQL table, atomically, and returns how many rows it had.

        Args:
            table: `name` or `database.name`.
            data: A pandas or Polars DataFrame, a pyarrow Table or reader, a `Result`, anything
                else with `__arrow_c_stream__`, or an iterable of those, which have one schema and
                do not use this connection. The named levels of a pandas index become columns.
            mode: `create` makes a new table, `append` adds to an existing one by column name,
                `create_append` does whichever applies, and `replace` makes the table anew.
            key: With this column as its row key, a new table maps a new wide table, and appending
                to it upserts.
            partition_by: The partition columns of a new table that has no key.
            temporary: The table is this connection's own, and goes with it.
        """
        modes = _native.IngestMode.__members__
        if mode not in modes:
            raise ValueError(f"mode must be one of {', '.join(modes)}, but is {mode!r}")
        if isinstance(partition_by, str):
            partition_by = [partition_by]
        # A session cannot compute one statement's rows in the middle of another.
        if isinstance(data, Result) and data._rows.uses(self._link):
            data = data.hold()
        parts = frames.parts_of(data)
        return self._link.ingest(table, parts, modes[mode], temporary, key or "", partition_by)

    def commit(self) -> None:
        """Has nothing to do, since a write is on disk when its statement returns."""
        self._link.take_written()

    def rollback(self) -> None:
        """Raises `NotSupportedError` if a statement has written since the last `commit`."""
        if self._link.take_written():
            raise errors.NotSupportedError(
                "Each statement commits by itself, so those since the last commit() cannot be "
                "rolled back"
            )

    def interrupt(self) -> None:
        """From any thread, makes the running statement and unread results raise CancelledError."""
        self._link.interrupt()

    def duplicate(self) -> Connection:
        """Returns another connection to the same database as the same user, with a new session."""
        return Connection(self._link.duplicate())

    def create_table(
        self,
        name: str,
        families: Mapping[str, wide.FamilyOptions | None] | Iterable[str],
        *,
        history_seconds: int = 0,
    ) -> wide.WideTable:
        """Creates a wide table, named `table` or `namespace:table`.

        Args:
            families: Their names, or their options by name: `{"html": {"max_versions": 3}}`.
            history_seconds: How far back `FOR SYSTEM_TIME AS OF` may ask.
        """
        _native.create_table(self._link, name, wide.families_of(families), history_seconds)
        return self.table(name)

    def table(self, name: str) -> wide.WideTable:
        """Opens a wide table."""
        return wide.WideTable(self._link, name)

    def tables(self, namespace: str = "default") -> list[str]:
        """Returns the names of a namespace's wide tables. `SHOW TABLES` lists those of SQL."""
        return _native.list_tables(self._link, namespace)

    def delete_table(self, name: str) -> None:
        """Drops a wide table with its cells."""
        _native.drop_table(self._link, name)

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._link.closed()

    def close(self) -> None:
        """Stops any running statement, and closes the results, tables and scans made from here."""
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{'closed ' if self.closed else ''}colonnade.Connection to {self._link.label()}>"


class Cursor(Result):
    """A DB-API cursor: the `Result` of the last statement that it ran."""

    lastrowid = None
    """Rows have no ids."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        super().__init__(connection._link.no_rows())

    def execute(self, statement: str, parameters: Parameters | None = None) -> Self:
        """As `Connection.execute`."""
        self._rows = self._restart().execute(statement, parameters)
        return self

    def executemany(self, statement: str, rows: Iterable[Parameters]) -> Self:
        """As `Connection.executemany`."""
        self._rows = self._restart().execute_many(statement, rows)
        return self

    def setinputsizes(self, sizes: object) -> None:
        """Has no effect."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Has no effect."""

    def _restart(self) -> _native.Link:
        """Drops the last result, so that it cannot pass for that of a statement that fails."""
        self._rows.check()
        link = self.connection._link
        self._rows = link.no_rows()
        return link
