"""Queries that run in the background."""

from __future__ import annotations

import concurrent.futures
from collections.abc import Callable
from typing import Literal

from colonnade.connection import Connection
from colonnade.hustle.results import QueryResult
from colonnade.hustle.table import Table


class Future:
    """A query that has a thread and a session of its own. Thread-safe."""

    def __init__(
        self, session: Connection, run: Callable[[Connection], Table | QueryResult], nests: bool
    ) -> None:
        def work() -> Table | QueryResult:
            with session:
                return run(session)

        self._session = session
        self._nests = nests
        self._purged = False
        threads = concurrent.futures.ThreadPoolExecutor(1, "hustle")
        self._answer = threads.submit(work)
        threads.shutdown(wait=False)

    def status(self) -> Literal["active", "ready", "dead", "unknown"]:
        """A query that failed is `dead`, and one that was purged `unknown`."""
        if self._purged:
            return "unknown"
        if not self._answer.done():
            return "active"
        return "dead" if self._answer.exception() else "ready"

    @property
    def done(self) -> bool:
        """Whether `wait` would return, or raise, at once."""
        return self.status() != "active"

    def wait(self) -> Table | QueryResult:
        """Waits for the rows or the nested table. Raises what the query raised."""
        if self._purged:
            raise ValueError("The query was purged")
        return self._answer.result()

    @property
    def table(self) -> Table:
        """The nested table of a query that is done."""
        if not self._nests:
            raise TypeError("Only a query with nest=True makes a table")
        if not self.done:
            raise RuntimeError("The query is still running. Call wait()")
        table = self.wait()
        assert isinstance(table, Table)
        return table

    def purge(self) -> None:
        """Stops the query, and frees its rows or its untagged table."""
        self._purged = True
        self._session.close()
        self._answer.add_done_callback(_free)

    def __repr__(self) -> str:
        return f"<Future {self.status()}>"


def _free(answer: concurrent.futures.Future[Table | QueryResult]) -> None:
    result = None if answer.exception() else answer.result()
    if isinstance(result, Table):
        Table.purge(result)
    elif result is not None:
        result.purge()
