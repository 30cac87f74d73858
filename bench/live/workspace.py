"""The databases that the parts of the benchmark share, each loaded when it is first needed."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from bench.harness.engines import ClickHouse, Colonnade, DuckDB
from bench.harness.measure import Rows, made_once, progress, run_program
from bench.live import peers
from bench.live.data import Dataset, last_of_each_id
from bench.live.queries import query_text

OURS = ("typed", "strings")
PEERS = ("duckdb", "clickhouse")
ENGINES = OURS + PEERS


def text_for(engine: str, query: str) -> str:
    return query_text(query, cast=engine == "strings")


@dataclass
class Workspace:
    data: Dataset
    databases: Path
    scratch_folder: Path
    engines: Sequence[str]
    queries: Sequence[str]
    threads: int
    repeats: int
    soak_seconds: int
    # Of those of our databases that this run loaded.
    load_seconds: dict[str, float] = field(default_factory=dict)

    @property
    def ours(self) -> list[str]:
        return [name for name in self.engines if name in OURS]

    def import_command(self, mapping: str, folder: Path, file: Path) -> list[str]:
        options = ["--table=flights", "--key=id", *(["--all-strings"] * (mapping == "strings"))]
        return Colonnade.command("import", folder, self.threads, file, *options)

    def query_command(self, mapping: str, folder: Path, *queries: str) -> list[str]:
        script = ";\n".join(text_for(mapping, query) for query in queries)
        return Colonnade.command("sql", folder, self.threads, "-e", script)

    def colonnade(self, mapping: str, reload: bool = False) -> Path:
        """The first file, then the upserts as ordinary writes, then the background work."""
        folder = self.databases / mapping
        if reload:
            shutil.rmtree(folder, ignore_errors=True)
        with made_once(folder) as missing:
            if missing:
                progress(f"Loading Colonnade, {mapping}")
                load = run_program(self.import_command(mapping, folder / "db", self.data.initial))
                # Counts any work that a load might leave to the first query.
                query = run_program(self.query_command(mapping, folder / "db", "key_range"))
                self.load_seconds[mapping] = load.seconds + query.seconds
                with Colonnade(folder / "db", self.threads) as colonnade:
                    colonnade.run(text_for(mapping, "key_range"))
                    seconds = colonnade.upsert("flights", self.data.upserts, batch_rows=1000)
                    progress(f"Upserted 5% in {seconds:.1f} s")
                    colonnade.settle()
        return folder / "db"

    def duckdb(self, text_type: str, key: bool = False) -> Path:
        """Freshly loaded with the rows as they are after the upserts."""
        folder = self.databases / f"duckdb-{text_type.lower()}{'-key' * key}"
        with made_once(folder) as missing:
            if missing:
                progress(f"Loading {folder.name}")
                with DuckDB(folder, self.threads) as duck:
                    peers.load_duckdb(duck, text_type, self.data.final)
                    if key:
                        peers.add_duckdb_key(duck)
        return folder

    def clickhouse(self) -> Path:
        """Likewise, and merged into one part. Its order is that of the ids, but can skip dates."""
        folder = self.databases / "clickhouse"
        with made_once(folder) as missing:
            if missing:
                progress("Loading ClickHouse")
                with ClickHouse(folder, self.threads) as house:
                    engine = "MergeTree ORDER BY (year, month, day, id)"
                    peers.load_clickhouse(house, engine, self.data.final)
        return folder

    @contextmanager
    def scratch(self, copy_of: Path | None = None) -> Iterator[Path]:
        """A folder that may be changed, for as long as the block runs. One at a time."""
        if copy_of:
            shutil.copytree(copy_of, self.scratch_folder)
        else:
            self.scratch_folder.mkdir(parents=True)
        os.sync()
        yield self.scratch_folder
        shutil.rmtree(self.scratch_folder)

    def answers(self) -> dict[str, Rows]:
        """The right answer to each query after the upserts, worked out once for each data set."""
        file = self.data.final.with_name("answers.json")
        known: dict[str, Rows] = json.loads(file.read_text()) if file.exists() else {}
        if any(query_text(query) not in known for query in self.queries):
            found = self.answers_after(self.data.more_upserts(0, seed=0))
            known |= {query_text(query): rows for query, rows in found.items()}
            file.write_text(json.dumps(known))
        return {query: known[query_text(query)] for query in self.queries}

    def answers_after(self, upserts: pa.Table) -> dict[str, Rows]:
        """The right answers after these further upserts, by DuckDB from the data itself."""
        with self.scratch() as folder, DuckDB(folder, self.threads) as duck:
            duck.connection.register("changes", last_of_each_id(upserts))
            duck.connection.execute(
                "CREATE TEMP TABLE flights AS FROM read_parquet(?) ANTI JOIN changes USING (id) "
                "UNION ALL FROM changes",
                [str(self.data.final)],
            )
            return {query: duck.run(query_text(query)).rows for query in self.queries}
