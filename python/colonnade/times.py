"""Times that are finer than Python's own, which stop at microseconds.

They compare and add as their base classes do, and keep their nanoseconds as parameters.
"""

from datetime import datetime, timedelta
from typing import Any


class NanoDatetime(datetime):
    """A TIMESTAMP that is not a whole number of microseconds."""

    nanosecond = 0
    """From 1 to 999, beyond `microsecond`."""

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        if timespec != "auto":
            return super().isoformat(sep, timespec)
        text = super().isoformat(sep, "microseconds")
        return f"{text[:26]}{self.nanosecond:03}{text[26:]}"

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanosecond={self.nanosecond})"

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return (*super().__reduce_ex__(protocol), vars(self))


class NanoTimedelta(timedelta):
    """An interval that is not a whole number of microseconds."""

    nanoseconds = 0
    """From 1 to 999, beyond `microseconds`."""

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanoseconds={self.nanoseconds})"

    def __reduce__(self) -> tuple[Any, ...]:
        return (*super().__reduce__(), vars(self))


def with_nanoseconds(time: datetime | timedelta, nanoseconds: int) -> datetime | timedelta:
    """Returns `time`, later or longer by less than a microsecond."""
    if isinstance(time, timedelta):
        span = NanoTimedelta(time.days, time.seconds, time.microseconds)
        span.nanoseconds = nanoseconds
        return span
    moment = NanoDatetime.combine(time, time.timetz())
    moment.nanosecond = nanoseconds
    return moment
