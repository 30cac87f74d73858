"""The files and databases of one run."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.harness.engines import Colonnade, DuckDB
from bench.harness.measure import made_once, progress, run_program

# With the columns that identify a row.
TPCH_TABLES = {
    "region": ["r_regionkey"],
    "nation": ["n_nationkey"],
    "supplier": ["s_suppkey"],
    "customer": ["c_custkey"],
    "part": ["p_partkey"],
    "partsupp": ["ps_partkey", "ps_suppkey"],
    "orders": ["o_orderkey"],
    "lineitem": ["l_orderkey", "l_linenumber"],
}


@dataclass(frozen=True)
class Workspace:
    data: Path  # Generated files, which are always kept.
    databases: Path
    scratch: Path
    scales: list[int]
    mapped_scales: list[int]
    queries: list[str]  # If empty, all.
    threads: int
    repeats: int

    def tpch_files(self, scale: int, kind: str = "parquet") -> Path:
        """The folder of TABLE.parquet for each table, or of lineitem.csv."""
        folder = self.data / f"tpch-{scale}-{kind}"
        with made_once(folder) as empty:
            if empty:
                progress(f"Generating TPC-H at scale {scale} as {kind}")
                tables = ["--tables=lineitem"] if kind == "csv" else []
                command = ["tpchgen-cli", kind, f"-s{scale}", f"--output-dir={folder}", *tables]
                subprocess.run([*command, "--quiet"], check=True)
        return folder

    def database(self, name: str, fill: Callable[[Path], None]) -> Path:
        with made_once(self.databases / name) as empty:
            if empty:
                progress(f"Loading {name}")
                fill(self.databases / name)
        return self.databases / name

    def import_file(self, folder: Path, file: Path, *options: str) -> float:
        """Makes a table that is named after the file, and returns the seconds."""
        arguments = [file, f"--table={file.stem}", *options]
        return run_program(Colonnade.command("import", folder, self.threads, *arguments)).seconds

    def both_engines(self, name: str, files: list[Path]) -> tuple[Path, Path]:
        """Our database and DuckDB's, each with a table of its own for each Parquet file."""

        def fill_ours(folder: Path) -> None:
            for file in files:
                self.import_file(folder, file)

        def fill_duckdb(folder: Path) -> None:
            with DuckDB(folder, self.threads) as duck:
                for file in files:
                    duck.run(f"CREATE TABLE {file.stem} AS FROM '{file}'")

        return (
            self.database(f"{name}-managed", fill_ours),
            self.database(f"{name}-duckdb", fill_duckdb),
        )

    def chosen(self, queries: dict[str, str]) -> dict[str, str]:
        return {name: text for name, text in queries.items() if name in (self.queries or queries)}
