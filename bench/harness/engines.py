"""Open databases that time a statement in their own process, until its last row is fetched."""

import json
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Self

from bench.harness.measure import Rows, Timed, parse_tsv

# SQLite's quickest way to sync each commit.
SQLITE_SETTINGS = """PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA cache_size = -1048576; PRAGMA wal_autocheckpoint = 20000;
    PRAGMA mmap_size = 2147418112"""


def as_text(rows: Iterable[Iterable[object]]) -> Rows:
    return [["NULL" if value is None else str(value) for value in row] for row in rows]


class Engine(ABC):
    @abstractmethod
    def run(self, statement: str) -> Timed: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Driver:
    """A program that answers each line of JSON with another."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)

    def ask(self, action: str, **arguments: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps({"action": action, **arguments}), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise RuntimeError(f"Status {self._process.wait()} from {action} {arguments}")
        return json.loads(reply)

    def close(self) -> None:
        self._process.communicate()


class Colonnade(Engine):
    """Talks to bench/driver.cc, which describes the requests."""

    def __init__(self, folder: Path | str, threads: int) -> None:
        self._driver = Driver(["bench_driver", str(folder), str(threads)])

    @staticmethod
    def command(subcommand: str, folder: Path | str, threads: int, *args: object) -> list[str]:
        return ["colonnade", subcommand, f"--db={folder}", f"--threads={threads}", *map(str, args)]

    def run(self, statement: str) -> Timed:
        return Timed(**self._driver.ask("sql", text=statement))

    def compute(self, query: str) -> Timed:
        """Times a query until all its rows are in memory, and returns only their count."""
        return Timed(**self._driver.ask("compute", text=query))

    def settle(self) -> None:
        """Waits until the background work on mirrors is done."""
        self._driver.ask("settle")

    def upsert(self, table: str, csv: Path, batch_rows: int, separator: str = ",") -> float:
        """Writes a file's rows through the cells API in synced batches, and returns the seconds."""
        file = {"file": str(csv), "separator": separator}
        return float(self._driver.ask("upsert", table=table, batch=batch_rows, **file)["seconds"])

    def start_upserts(self, table: str, csv: Path, batch_rows: int, rows_per_second: int) -> None:
        """Like upsert, but paced and in the background."""
        self._driver.ask(
            "start", table=table, file=str(csv), batch=batch_rows, rate=rows_per_second
        )

    def finished_upserts(self) -> float | None:
        """Returns the seconds that the background upserts took, once they are done."""
        seconds: float | None = self._driver.ask("poll").get("seconds")
        return seconds

    def close(self) -> None:
        self._driver.close()


class DuckDB(Engine):
    def __init__(self, folder: Path, threads: int) -> None:
        import duckdb  # Each peer is imported late, so that a run without it starts sooner.

        self.connection = duckdb.connect(
            folder / "duck.db", config={"threads": threads, "autoinstall_known_extensions": False}
        )
        self.run("SET enable_progress_bar = false")

    @staticmethod
    def command(folder: Path, threads: int, query: str, writes: bool = False) -> list[str]:
        # The program itself: the one on PATH starts Python first.
        program = distribution("duckdb-cli").locate_file("duckdb_cli/duckdb")
        output = ["-list", "-noheader", "-separator", "\t", "-nullvalue", "NULL"]
        script = f"SET threads = {threads}; {query}"
        access = [] if writes else ["-readonly"]
        return [str(program), "-no-init", *access, *output, str(folder / "duck.db"), script]

    def run(self, statement: str) -> Timed:
        start = time.perf_counter()
        rows = self.connection.execute(statement).fetchall()
        return Timed(time.perf_counter() - start, as_text(rows))

    def compute(self, query: str) -> Timed:
        """As Colonnade.compute. A table in memory is DuckDB's quickest place for many rows."""
        counted = self.run(f"CREATE TEMPORARY TABLE answer AS {query}")
        self.run("DROP TABLE answer")
        return counted

    def close(self) -> None:
        self.connection.close()


class ClickHouse(Engine):
    """A process can have only one open at a time."""

    def __init__(self, folder: Path, threads: int) -> None:
        import chdb.session

        self._session = chdb.session.Session(str(folder))
        self.run(f"""SET max_threads = {threads}, use_query_cache = 0,
            use_query_condition_cache = 0, async_insert = 0, local_filesystem_read_method = 'pread',
            format_tsv_null_representation = 'NULL'""")
        # By default it compiles a query on its fourth run, which would then be a timed one.
        self.run("""SET min_count_to_compile_expression = 0,
            min_count_to_compile_aggregate_expression = 0,
            min_count_to_compile_sort_description = 0""")

    def run(self, statement: str) -> Timed:
        start = time.perf_counter()
        text = self._session.query(statement, "TSV").bytes()
        return Timed(time.perf_counter() - start, parse_tsv(text.decode()))

    def close(self) -> None:
        self._session.close()
