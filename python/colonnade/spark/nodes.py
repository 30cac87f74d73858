"""The servers that a job may use."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self, TypeVar

from colonnade.connection import Connection, connect
from colonnade.errors import OperationalError

T = TypeVar("T")


@dataclass(frozen=True)
class Nodes:
    """One server, or nodes of one cluster."""

    urls: tuple[str, ...] = field(repr=False)
    password: str | None = field(repr=False)

    @classmethod
    def parse(cls, text: str, password: str | None) -> Self:
        # A password may have a comma too.
        urls = tuple(re.split(r"\s*,\s*(?=\w+://)", text.strip()))
        if not all(url.startswith(("colonnade://", "colonnades://")) for url in urls):
            raise ValueError("The option url takes colonnade://HOST[:PORT], or several with commas")
        return cls(urls, password)

    @contextmanager
    def start(
        self, work: Callable[[Connection], T], turn: int | None = None
    ) -> Iterator[tuple[Connection, T]]:
        """Runs `work` on the node whose turn it is, or the next that can, and stays connected.

        `work` must be safe to repeat. Without a turn, any node is first.
        """
        first = (random.randrange(len(self.urls)) if turn is None else turn) % len(self.urls)
        failures = []
        for url in self.urls[first:] + self.urls[:first]:
            has_started = False
            try:
                with connect(url, password=self.password) as db:
                    result = work(db)
                    has_started = True
                    yield db, result
                return
            except OperationalError as error:
                if has_started:
                    raise
                failures.append(str(error))
        raise OperationalError("No node could serve the request: " + "; ".join(failures))

    def run(self, work: Callable[[Connection], T]) -> T:
        """As `start`, for work that needs nothing after it."""
        with self.start(work) as (_, result):
            return result

    @contextmanager
    def connect(self, turn: int | None = None) -> Iterator[Connection]:
        """Reaches a live node, for work that must not be repeated."""
        with self.start(lambda db: db.execute("SELECT 1").fetchall(), turn) as (db, _):
            yield db
