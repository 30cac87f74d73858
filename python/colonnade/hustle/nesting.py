"""The lives of nested tables that have no tag.

Such a table has the property `hustle.expires`, in seconds since 1970. The process that made it
drops it once its `Table` is unreachable, or at exit. If that process has handed it on, or died, any
other drops it after that time.
"""

import atexit
import contextlib
import math
import os
import time
import weakref
from typing import Any

from colonnade.errors import Error
from colonnade.hustle import sql
from colonnade.hustle.databases import Database, close_databases
from colonnade.hustle.schemas import read_properties

EXPIRES = "hustle.expires"
_PREFIX = "_nested_"
_LIFE_SECONDS = 7 * 24 * 3600
_SECONDS_BETWEEN_SWEEPS = 3600

_owned: dict[tuple[int, Database, str], weakref.ref[Any]] = {}
_last_sweep: dict[Database, float] = {}


def prepare(database: Database) -> tuple[str, dict[str, str]]:
    """Drops the tables whose time has come, and returns a new one's name and properties."""
    now = time.time()
    _drop_owned(reachable_too=False)
    if now - _last_sweep.get(database, 0) > _SECONDS_BETWEEN_SWEEPS:
        _last_sweep[database] = now
        for (name,) in database.run(f"SHOW TABLES LIKE '*{_PREFIX}*'"):
            drop_untagged(database, name, expired_by=now)
    return _PREFIX + os.urandom(8).hex(), {EXPIRES: str(int(now + _LIFE_SECONDS))}


def own(database: Database, name: str, table: object) -> None:
    _owned[os.getpid(), database, name] = weakref.ref(table)


def disown(database: Database, name: str) -> None:
    _owned.pop((os.getpid(), database, name), None)


def drop_untagged(database: Database, name: str, expired_by: float = math.inf) -> None:
    expires = (read_properties(database, name) or {}).get(EXPIRES)
    if expires is not None and int(expires) < expired_by:
        database.run(f"DROP TABLE IF EXISTS {sql.quote_table(name)}")


@atexit.register
def disconnect() -> None:
    """Drops this process's untagged nested tables, and closes the databases that it has used.

    That frees their folders for other processes. A later call opens them again.
    """
    _drop_owned(reachable_too=True)
    close_databases()


def _drop_owned(*, reachable_too: bool) -> None:
    for (process, database, name), table in _owned.copy().items():
        if process == os.getpid() and (reachable_too or table() is None):
            disown(database, name)
            # If the database is out of reach, the table is left to expire.
            with contextlib.suppress(Error):
                drop_untagged(database, name)
