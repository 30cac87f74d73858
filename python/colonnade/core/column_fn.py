"""Functions of a column."""

from colonnade.hustle.functions import ColumnFn, day, ip_aton, ip_ntoa, month, year

__all__ = ["ColumnFn", "day", "ip_aton", "ip_ntoa", "month", "year"]
