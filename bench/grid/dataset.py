"""One shape at one size: its files, and the databases that hold it."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.grid.shapes import FIRST_ID, FULL_ROWS, SHAPES, Shape
from bench.harness.engines import Colonnade, DuckDB, Engine
from bench.harness.measure import made_once

HANDLER = "org.apache.hadoop.hive.hbase.HBaseStorageHandler"


@dataclass(frozen=True)
class Dataset:
    """Both engines have these tables.

    t                   the shape's rows
    in_parquet, in_csv  the same, in files
    u                   a row for each value of t.g
    changes             a hundredth as many rows as t, of which half have one of its ids
    """

    name: str
    size: int
    threads: int
    kept: Path  # What is made once.
    scratch: Path

    @property
    def shape(self) -> Shape:
        return SHAPES[self.name]

    @property
    def exports(self) -> Path:
        return self.scratch / "exports"

    @property
    def rows(self) -> int:
        return max(self.size // self.shape.weight, min(self.size, 1000))

    def share_of(self, values: int) -> int:
        """The rows that take about as long to move as so many values of the plain shape."""
        heaviness = len(self.shape.columns) * (8 if "long" in self.name else 1)
        return min(self.rows, max(values // heaviness, 1))

    def _scaled(self, count: int) -> int:
        return count and max(count * self.size // FULL_ROWS, 10)

    def _made(self, name: str, fill: Callable[[Path], object]) -> Path:
        with made_once(self.kept / name) as empty:
            if empty:
                fill(self.kept / name)
        return self.kept / name

    def copy_of(self, name: str, fill: Callable[[Path], object]) -> Path:
        """A fresh copy of a database, so that no interface sees what another wrote."""
        copy = self.scratch / name
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self._made(name, fill), copy)
        os.sync()
        return copy

    def file(self, kind: str) -> Path:
        """The rows as parquet or csv, alone in their folder."""
        return self._made("files", self._write_files) / kind / f"rows.{kind}"

    def _write_files(self, folder: Path) -> None:
        periods = self._scaled(self.shape.partitions) or 100
        values = ", ".join(
            f"({value})::{kind} AS {name}" for name, (kind, value) in self.shape.columns.items()
        )
        source = f"(SELECT {values} FROM range({{rows}}) rows(i))"
        source = source.format(rows=self.rows, periods=periods)
        with DuckDB(folder, self.threads) as duck:
            for kind in "parquet", "csv":
                (folder / kind).mkdir()
                duck.run(f"COPY {source} TO '{folder}/{kind}/rows.{kind}'")
                source = f"(FROM '{folder}/{kind}/rows.{kind}')"

    def column_list(self, without: str = "") -> str:
        columns = self.shape.columns.items()
        return ", ".join(f"{name} {kind}" for name, (kind, _) in columns if name != without)

    @property
    def our_layout(self) -> str:
        """What follows a table's name in CREATE TABLE."""
        if self.shape.partitions:
            return f"({self.column_list(without='p')}) PARTITIONED BY (p int)"
        if not self.shape.mapped:
            return f"({self.column_list()})"
        cells = ",".join(f"d:{name}" for name in self.shape.columns if name != "id")
        mapping = f"WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,{cells}')"
        return f"({self.column_list()}) STORED BY '{HANDLER}' {mapping}"

    def ours(self) -> Path:
        return self.copy_of("colonnade", self._fill_ours)

    def duckdb(self) -> Path:
        return self.copy_of("duckdb", self._fill_duckdb)

    def _fill_ours(self, folder: Path) -> None:
        with Colonnade(folder, self.threads) as engine:
            for kind in "parquet", "csv":
                engine.run(f"""CREATE EXTERNAL TABLE in_{kind} ({self.column_list()})
                    STORED AS {kind} LOCATION '{self.file(kind).parent}'""")
            engine.run(f"CREATE TABLE t {self.our_layout}")
            self._fill(engine)
            engine.settle()

    def _fill_duckdb(self, folder: Path) -> None:
        types = {name: kind for name, (kind, _) in self.shape.columns.items()}
        with DuckDB(folder, self.threads) as engine:
            engine.run(f"CREATE VIEW in_parquet AS FROM '{self.file('parquet')}'")
            engine.run(f"""CREATE VIEW in_csv AS FROM read_csv('{self.file("csv")}',
                auto_detect = false, header = true, columns = {types})""")
            engine.run(f"CREATE TABLE t ({self.column_list()})")
            self._fill(engine)

    def _fill(self, engine: Engine) -> None:
        bulk = self.rows - self._scaled(self.shape.tiny_inserts)
        engine.run(f"INSERT INTO t SELECT * FROM in_parquet WHERE id < {FIRST_ID + bulk}")
        for row in range(bulk, self.rows):
            values = f"{FIRST_ID + row}, {row % 100}, 1, {row}, 0.5, 'a{row}', DATE '2020-01-01', 0"
            engine.run(f"INSERT INTO t VALUES ({values})")
        for number in range(self._scaled(self.shape.other_tables)):
            engine.run(f"CREATE TABLE other{number} AS SELECT {number} AS n, 'text' AS s")
        place = f"(id - {FIRST_ID})"
        first = f"FROM t WHERE id <= {FIRST_ID + self.rows // 100}"
        engine.run(
            f"CREATE TABLE u AS SELECT {place} AS g, id % 50 AS w, id * 7 % 1000003 AS v {first}"
        )
        engine.run(f"CREATE TABLE changes AS SELECT {FIRST_ID} + {place} * 200 AS id, v {first}")
