"""Colonnade: versioned wide rows, with exact, fast HiveQL over the same live rows.

`connect` opens a database, as a DB-API 2.0 connection that also reads and writes data frames and
wide tables. `Table`, `select` and the names that go with them are the Hustle DSL.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from colonnade.connection import Connection, Cursor, connect
    from colonnade.dbapi import (
        BINARY,
        DATETIME,
        NUMBER,
        ROWID,
        STRING,
        Binary,
        Date,
        DateFromTicks,
        Time,
        TimeFromTicks,
        Timestamp,
        TimestampFromTicks,
        apilevel,
        paramstyle,
        threadsafety,
    )
    from colonnade.errors import (
        AlreadyExistsError,
        CancelledError,
        DatabaseError,
        DataError,
        Error,
        IntegrityError,
        InterfaceError,
        InternalError,
        NotFoundError,
        NotSupportedError,
        OperationalError,
        ProgrammingError,
        Warning,
    )
    from colonnade.hustle import (
        Aggregation,
        Column,
        Expr,
        Future,
        QueryResult,
        Table,
        cat,
        delete,
        disconnect,
        drop,
        get_partitions,
        get_tables,
        h_avg,
        h_combine,
        h_count,
        h_max,
        h_min,
        h_sum,
        insert,
        json_decoder,
        partitions,
        schema,
        select,
        select_nb,
        star,
        stat,
        tables,
    )
    from colonnade.result import HeldResult, Result
    from colonnade.wide import Batch, WideTable

    __version__: str
else:
    # The engine's libraries and the DSL are loaded by the first use of a name that needs them.
    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "__version__":
            return import_module("colonnade._native").version
        if name in __all__:
            for home in "errors", "dbapi", "connection", "result", "wide", "hustle":
                names = vars(import_module(f"colonnade.{home}"))
                if name in names:
                    return globals().setdefault(name, names[name])
        raise AttributeError(f"module 'colonnade' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Aggregation",
    "AlreadyExistsError",
    "Batch",
    "Binary",
    "CancelledError",
    "Column",
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "Expr",
    "Future",
    "HeldResult",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NotFoundError",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "QueryResult",
    "Result",
    "Table",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Warning",
    "WideTable",
    "apilevel",
    "cat",
    "connect",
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
    "paramstyle",
    "partitions",
    "schema",
    "select",
    "select_nb",
    "star",
    "stat",
    "tables",
    "threadsafety",
]
