"""The constants, type objects and constructors that DB-API 2.0 asks of a module."""

import datetime

apilevel = "2.0"
threadsafety = 2
"""Threads may share connections."""
paramstyle = "qmark"


class TypeObject:
    """Equals the `type_code` of each column of its kind."""

    def __init__(self, names: str) -> None:
        self._names = names.split(", ") if names else []

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, str) and other.split("(")[0] in self._names)

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"TypeObject({', '.join(self._names)!r})"


STRING = TypeObject("string, varchar, char")
BINARY = TypeObject("binary")
NUMBER = TypeObject("boolean, tinyint, smallint, int, bigint, float, double, decimal")
DATETIME = TypeObject("date, timestamp, timestamp with local time zone")
ROWID = TypeObject("")

Binary = bytes
Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
DateFromTicks = datetime.date.fromtimestamp
TimestampFromTicks = datetime.datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:
    """Returns the local time of day, for which SQL has no type."""
    return TimestampFromTicks(ticks).time()
