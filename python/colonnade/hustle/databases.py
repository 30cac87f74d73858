"""The databases that this process has used, each kept open with its idle sessions."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from colonnade.connection import Connection, connect
from colonnade.hustle.settings import Settings

# Hustle's names for its own default.
_DEFAULT_SERVERS = ("disco://localhost", "localhost")


class Database:
    """Opens at first use, and again after `close`. Thread-safe."""

    def __init__(self, server: str | Connection) -> None:
        self._server = server
        self._lock = threading.Lock()
        self._root: Connection | None = None
        self._idle: list[Connection] = []

    def new_session(self) -> Connection:
        """The caller closes it, which also drops its temporary tables."""
        if isinstance(self._server, Connection):
            return self._server.duplicate()
        with self._lock:
            if self._root is None:
                self._root = connect(self._server)
            return self._root.duplicate()

    @contextmanager
    def session(self) -> Iterator[Connection]:
        """Lends a session, which must be left as it was found."""
        with self._lock:
            session = self._idle.pop() if self._idle else None
        session = session or self.new_session()
        try:
            yield session
        except BaseException:
            # It may have lost its server, or be in the middle of a statement.
            session.close()
            raise
        if isinstance(self._server, Connection):
            # Or it would keep the folder open after its owner has closed that.
            session.close()
        else:
            self._idle.append(session)

    def run(self, statement: str) -> list[tuple[Any, ...]]:
        with self.session() as session:
            result = session.execute(statement)
            return result.fetchall() if result.columns else []

    def close(self) -> None:
        with self._lock:
            for connection in filter(None, [*self._idle, self._root]):
                connection.close()
            self._root, self._idle = None, []


# A forked child must not use its parent's, so the key has the process's id.
_databases: dict[tuple[int, str | Connection], Database] = {}


def database_for(settings: Settings) -> Database:
    server = settings["server"]
    if server is None or server in _DEFAULT_SERVERS:
        server = os.environ.get("COLONNADE_DB") or "colonnade-data"
    if not isinstance(server, Connection):
        server = os.fspath(server)
        if server.startswith("disco://"):
            raise ValueError(
                f"{server} is a Disco cluster. Set server to a folder, or to colonnade://host:4412"
            )
        if "://" not in server:
            server = os.path.abspath(os.path.expanduser(server))
    key = os.getpid(), server
    return _databases.get(key) or _databases.setdefault(key, Database(server))


def close_databases() -> None:
    for (process, _), database in list(_databases.items()):
        if process == os.getpid():
            database.close()
