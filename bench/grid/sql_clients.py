"""A client for each interface that takes SQL, paired with DuckDB's nearest equivalent."""

import csv
import http.client
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bench.grid.clients import round_trip_seconds, timed, timed_remotely
from bench.grid.dataset import Dataset
from bench.harness.engines import Colonnade, DuckDB, as_text
from bench.harness.measure import Rows, Timed, run_program
from bench.server import servers


@dataclass(frozen=True)
class Client:
    # Runs statements, and gives the rows of the last.
    run: Callable[[Sequence[str]], Timed]
    # Takes all the rows of a query, and gives their count.
    fetch: Callable[[str], Timed]


@dataclass(frozen=True)
class Pair:
    ours: Client
    peer: Client
    # A client that makes an object or a text of each value is given no more than these.
    most_values: int = 10**12


FEW_VALUES = 800_000


def _count(rows: Any) -> Rows:
    return [[str(len(rows))]]


def _in_turn(
    run: Callable[[str], Timed], added_seconds: float = 0
) -> Callable[[Iterable[str]], Timed]:
    def run_all(statements: Iterable[str]) -> Timed:
        runs = [run(statement) for statement in statements]
        seconds = sum(each.seconds + added_seconds for each in runs)
        return Timed(seconds, runs[-1].rows, sum(each.client_seconds for each in runs))

    return run_all


@contextmanager
def _duckdb(data: Dataset, method: str, trip: float = 0) -> Iterator[Client]:
    """`method` fetches a large result. Each statement is charged `trip` seconds more."""
    with DuckDB(data.duckdb(), data.threads) as duck:

        def read(query: str) -> Any:
            return getattr(duck.connection.sql(query), method)()

        def fetch(query: str) -> Timed:
            return timed(partial(read, query), _count)

        yield Client(_in_turn(duck.run, trip), lambda query: _in_turn(fetch, trip)([query]))


@contextmanager
def _cpp(data: Dataset) -> Iterator[Pair]:
    with (
        Colonnade(data.ours(), data.threads) as ours,
        DuckDB(data.duckdb(), data.threads) as duck,
    ):
        yield Pair(
            Client(_in_turn(ours.run), ours.compute), Client(_in_turn(duck.run), duck.compute)
        )


@contextmanager
def _shell(data: Dataset) -> Iterator[Pair]:
    def client(command: Callable[[str], list[str]]) -> Client:
        def fetch(query: str) -> Timed:
            printed = run_program(command(query))
            return replace(printed, rows=_count(printed.rows))

        return Client(lambda statements: run_program(command("; ".join(statements))), fetch)

    ours = partial(Colonnade.command, "sql", data.ours(), data.threads, "-e")
    peer = partial(DuckDB.command, data.duckdb(), data.threads, writes=True)
    yield Pair(client(ours), client(peer), FEW_VALUES)


def _cursor_client(cursor: Any, method: str, timer: Callable[..., Timed]) -> Client:
    def run(statement: str) -> list[Any]:
        cursor.execute(statement)
        return list(cursor.fetchall()) if cursor.description else []

    def fetch(query: str) -> Any:
        cursor.execute(query)
        return getattr(cursor, method)()

    return Client(
        _in_turn(lambda statement: timer(partial(run, statement), as_text)),
        lambda query: timer(partial(fetch, query), _count),
    )


@contextmanager
def _python(data: Dataset) -> Iterator[Pair]:
    import colonnade

    with (
        colonnade.connect(data.ours(), threads=data.threads) as db,
        _duckdb(data, "to_arrow_table") as peer,
    ):
        ours = replace(
            _cursor_client(db.cursor(), "fetchall", timed),
            fetch=lambda query: timed(lambda: db.execute(query).to_arrow(), _count),
        )
        yield Pair(ours, peer)


def serve(data: Dataset) -> AbstractContextManager[servers.Server]:
    return servers.colonnade(True, data.threads, data.ours(), [data.kept, data.exports])


@contextmanager
def _hive(data: Dataset) -> Iterator[Pair]:
    from impala import dbapi

    with (
        serve(data) as server,
        dbapi.connect("127.0.0.1", server.ports["hive"]) as connection,
        connection.cursor() as cursor,
        _duckdb(data, "fetchall", round_trip_seconds()) as peer,
    ):
        yield Pair(_cursor_client(cursor, "fetchall", timed_remotely), peer, FEW_VALUES)


@contextmanager
def _flight(data: Dataset) -> Iterator[Pair]:
    from adbc_driver_flightsql import dbapi

    with (
        serve(data) as server,
        dbapi.connect(f"grpc://127.0.0.1:{server.ports['flight']}", autocommit=True) as connection,
        connection.cursor() as cursor,
        _duckdb(data, "to_arrow_table", round_trip_seconds()) as peer,
    ):
        yield Pair(_cursor_client(cursor, "fetch_arrow_table", timed_remotely), peer)


@contextmanager
def _http(data: Dataset) -> Iterator[Pair]:
    with (
        serve(data) as server,
        closing(http.client.HTTPConnection("127.0.0.1", server.ports["http"])) as connection,
        _duckdb(data, "fetchall", round_trip_seconds()) as peer,
    ):

        def post(statement: str) -> Rows:
            connection.request("POST", "/api/v1/sql?format=csv", statement.encode())
            response = connection.getresponse()
            body = response.read().decode()
            if response.status >= 300:
                raise RuntimeError(body)
            return list(csv.reader(io.StringIO(body)))[1:]

        def with_nulls(rows: Rows) -> Rows:
            return [[value or "NULL" for value in row] for row in rows]

        ours = Client(
            _in_turn(lambda statement: timed_remotely(partial(post, statement), with_nulls)),
            lambda query: timed_remotely(partial(post, query), _count),
        )
        yield Pair(ours, peer, FEW_VALUES)


PAIRS: dict[str, Callable[[Dataset], AbstractContextManager[Pair]]] = {
    "cpp": _cpp,
    "python": _python,
    "shell": _shell,
    "hive": _hive,
    "flight": _flight,
    "http": _http,
}
