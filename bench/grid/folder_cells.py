"""The cells that work on a closed database: starting it, and backing it up."""

import shutil
from collections.abc import Collection, Iterator
from functools import partial

from bench.grid.cell import Cell, Side
from bench.grid.clients import timed
from bench.grid.dataset import Dataset
from bench.grid.sql_cells import sync_file
from bench.harness.engines import Colonnade, DuckDB, as_text
from bench.harness.measure import Timed, run_program, seconds_of

FEATURES = ["start", "backup"]
QUERY = "SELECT count(*), max(v) FROM t"


def _python_start(data: Dataset) -> Cell:
    import colonnade

    folder, peer_folder = data.ours(), data.duckdb()

    def ours() -> list[tuple[object, ...]]:
        with colonnade.connect(folder, threads=data.threads) as db:
            return list(db.execute(QUERY))

    def peer() -> Timed:
        with DuckDB(peer_folder, data.threads) as duck:
            return duck.run(QUERY)

    return Cell(
        "start", Side(lambda _: timed(ours, as_text)), Side(lambda _: timed(peer, lambda t: t.rows))
    )


def _shell_cells(data: Dataset) -> Iterator[Cell]:
    folder, peer_folder = data.ours(), data.duckdb()
    backup, restored = data.scratch / "backup", data.scratch / "restored"
    ours = partial(Colonnade.command, folder=folder, threads=data.threads)
    query = [*ours("sql"), "-e", QUERY]
    peer_query = DuckDB.command(peer_folder, data.threads, QUERY)
    yield Cell("start", Side(lambda _: run_program(query)), Side(lambda _: run_program(peer_query)))

    def back_up(_: int) -> Timed:
        shutil.rmtree(backup, ignore_errors=True)
        return run_program([*ours("backup"), str(backup)])

    def restore() -> Timed:
        run_program([*ours("restore", folder=restored), str(backup)])
        return run_program([*ours("sql", folder=restored), "-e", QUERY])

    def copy(_: int) -> Timed:
        """DuckDB's backup is a copy of its closed file."""
        file = data.scratch / "copy.db"
        file.unlink(missing_ok=True)
        copied = run_program(["cp", "--reflink=never", str(peer_folder / "duck.db"), str(file)])
        return Timed(copied.seconds + seconds_of(lambda: sync_file(file)), [])

    yield Cell(
        "backup",
        Side(back_up, lambda: restore().rows),
        Side(copy, lambda: run_program(peer_query).rows),
    )


def cells(data: Dataset, interface: str, features: Collection[str]) -> Iterator[Cell]:
    if interface == "python" and "start" in features and data.name == "plain":
        yield _python_start(data)
    if interface == "shell" and set(FEATURES) & set(features):
        yield from (cell for cell in _shell_cells(data) if cell.feature in features)
