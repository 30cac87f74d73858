"""Runs the steps of Colonnade's generator over Arrow rows, on the driver or in a task."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

import colonnade
from colonnade.errors import OperationalError, ProgrammingError

TABLE_LISTS = "partitionedTables", "replicateAllTables"

PartitionMap = list[dict[str, Any]]
# Rows by the name of their table. One that is left out has none.
Rows = Iterable[tuple[str, pyarrow.Table]]


def _program() -> str:
    own = Path(colonnade.__file__).parent / "bin" / "colonnade"
    program = str(own) if own.exists() else shutil.which("colonnade")
    if program is None:
        raise OperationalError("The program colonnade is neither in this package nor on PATH")
    return program


@dataclass(frozen=True)
class Generator:
    descriptor: Mapping[str, Any]
    schemas: Mapping[str, pyarrow.Schema]
    memory: str

    def choose_ranges(self, sample: Rows) -> PartitionMap:
        with self._workspace(sample) as folder:
            return list(json.loads(self._run(folder, "ranges").stdout)["partitionEntries"])

    def route(self, table: str, rows: pyarrow.Table, ranges: PartitionMap) -> list[int]:
        """Returns each row's shard."""
        with self._workspace([(table, rows)]) as folder:
            return list(map(int, self._run(folder, "route", ranges).stdout.split()))

    def build(self, rows: Rows, entry: dict[str, Any], store: Path) -> list[str]:
        """Puts one partition in `store`, in one step, and returns what its rows lost."""
        name = f"{entry['shard']}.db"
        with self._workspace(rows) as folder:
            report = self._run(folder, "build", [entry]).stderr
            # Another attempt at the task may be doing the same.
            with tempfile.TemporaryDirectory(dir=store) as own:
                shutil.move(folder / "out" / self.descriptor["name"] / "store" / name, own)
                Path(own, name).replace(store / name)
        return [line.strip() for line in report.splitlines() if line.startswith("  ")]

    def assemble(self, ranges: PartitionMap, store: Path, output: Path) -> None:
        with self._workspace([]) as folder:
            self._run(folder, "assemble", ranges, f"--store={store}", output=output)

    @contextmanager
    def _workspace(self, rows: Rows) -> Iterator[Path]:
        """Makes a folder with a descriptor whose inputs are these rows."""
        with tempfile.TemporaryDirectory(prefix="colonnade-") as name:
            folder = Path(name)
            files = {table: f"{place}.parquet" for place, table in enumerate(self.schemas)}
            with ExitStack() as stack:
                writers = {
                    table: stack.enter_context(
                        pyarrow.parquet.ParquetWriter(folder / files[table], schema)
                    )
                    for table, schema in self.schemas.items()
                }
                for table, part in rows:
                    writers[table].write_table(part.cast(self.schemas[table]))
            descriptor = dict(self.descriptor)
            for kind in TABLE_LISTS:
                descriptor[kind] = [
                    {**table, "tableInputs": [{"paths": [files[table["name"]]]}]}
                    for table in descriptor.get(kind, [])
                ]
            (folder / "descriptor.json").write_text(json.dumps(descriptor))
            yield folder

    def _run(
        self,
        folder: Path,
        step: str,
        ranges: PartitionMap | None = None,
        *flags: str,
        output: Path = Path("out"),
    ) -> subprocess.CompletedProcess[str]:
        command = [_program(), "tablespace", "generate-step", step, *flags]
        command += ["--descriptor=descriptor.json", f"--output={output}"]
        # Spark runs a task on each core.
        command += ["--threads=1", f"--memory={self.memory}"]
        if ranges is not None:
            (folder / "map.json").write_text(json.dumps(ranges))
            command.append("--map=map.json")
        done = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", check=False
        )
        if done.returncode < 0:
            raise OperationalError(f"The generator was ended by signal {-done.returncode}")
        if done.returncode > 0:
            raise ProgrammingError(done.stderr.strip())
        return done
