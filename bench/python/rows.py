"""Gets and batched puts from Python, beside its sqlite3 module."""

import gc
import random
import sqlite3
import statistics
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import colonnade

from bench.harness.measure import Rows, progress, seconds_of
from bench.harness.report import Report

FULL_ROWS = 1_000_000
BATCH_ROWS = 1000
QUALIFIERS = [f"c{number}" for number in range(8)]
COLUMNS = [f"f:{qualifier}".encode() for qualifier in QUALIFIERS]
SQLITE_SETTINGS = [
    "locking_mode = EXCLUSIVE",
    "journal_mode = WAL",
    "synchronous = FULL",
    "cache_size = -1048576",
    "wal_autocheckpoint = 20000",
]
NOTE = (
    f"Rows of {len(COLUMNS)} cells, put in batches of {BATCH_ROWS:,} that both engines sync to "
    "disk, then got in random order. Colonnade takes and gives dicts. sqlite3 takes and gives "
    "tuples, through executemany and one cursor, in a WITHOUT ROWID table with "
    f"{', '.join(SQLITE_SETTINGS)}."
)

# A key, and then its values.
Record = tuple[bytes, ...]
# The seconds to put and to get, and some rows that were got.
Outcome = tuple[float, float, Rows]
SAMPLE = 100


def in_colonnade(folder: Path, batches: Sequence[list[Record]], keys: list[bytes]) -> Outcome:
    with colonnade.connect(folder) as db:
        table = db.create_table("t", ["f"])
        puts = [[(r[0], dict(zip(COLUMNS, r[1:], strict=True))) for r in rows] for rows in batches]

        def put() -> None:
            for rows in puts:
                with table.batch() as batch:
                    for key, cells in rows:
                        batch.put(key, cells)

        def get() -> None:
            for key in keys:
                table.row(key)

        seconds = seconds_of(put), seconds_of(get)
        return *seconds, [[v.decode() for v in table.row(key).values()] for key in keys[:SAMPLE]]


def in_sqlite(folder: Path, batches: Sequence[list[Record]], keys: list[bytes]) -> Outcome:
    with closing(sqlite3.connect(folder / "sqlite.db")) as db:
        cursor = db.cursor()
        for setting in SQLITE_SETTINGS:
            cursor.execute(f"PRAGMA {setting}")
        cursor.execute(f"CREATE TABLE t (key PRIMARY KEY, {', '.join(QUALIFIERS)}) WITHOUT ROWID")
        insert = f"INSERT OR REPLACE INTO t VALUES (?{', ?' * len(QUALIFIERS)})"
        select = f"SELECT {', '.join(QUALIFIERS)} FROM t WHERE key = ?"

        def put() -> None:
            for rows in batches:
                cursor.executemany(insert, rows)
                db.commit()

        def get() -> None:
            for key in keys:
                cursor.execute(select, (key,)).fetchone()

        seconds = seconds_of(put), seconds_of(get)
        sample = [cursor.execute(select, (key,)).fetchone() for key in keys[:SAMPLE]]
        return *seconds, [[value.decode() for value in row] for row in sample]


def run(report: Report, folder: Path, scale: float, repeats: int) -> None:
    count = max(BATCH_ROWS, int(FULL_ROWS * scale))
    chance = random.Random(1)
    values = [chance.randbytes(5).hex().encode() for _ in range(100_000)]
    records = [(b"user%012d" % n, *chance.choices(values, k=len(COLUMNS))) for n in range(count)]
    keys = [record[0] for record in chance.choices(records, k=count // 2)]
    engines: dict[str, Callable[..., Outcome]] = {"Colonnade": in_colonnade, "sqlite3": in_sqlite}

    def measure(engine: Callable[..., Outcome], batches: list[list[Record]]) -> Outcome:
        # Or the collector's passes over the prepared rows would be timed.
        gc.disable()
        try:
            with TemporaryDirectory(dir=folder) as scratch:
                return engine(Path(scratch), batches, keys)
        finally:
            gc.enable()

    lines = []
    for order, ordered in ("random", chance.sample(records, count)), ("key", records):
        progress(f"Putting and getting {count:,} rows in {order} order")
        batches = [ordered[start : start + BATCH_ROWS] for start in range(0, count, BATCH_ROWS)]
        once = partial(measure, batches=batches)
        rounds = [{name: once(engine) for name, engine in engines.items()} for _ in range(repeats)]
        report.compare(f"Rows put in {order} order", {n: rounds[0][n][2] for n in engines})
        for what, rows, seconds in [
            (f"Batched put, in {order} order", count, [{n: r[n][0] for n in r} for r in rounds]),
            (
                f"Get, after puts in {order} order",
                len(keys),
                [{n: r[n][1] for n in r} for r in rounds],
            ),
        ]:
            ours, theirs = (rows / statistics.median(r[n] for r in seconds) for n in engines)
            lines.append([what, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}x"])
            report.target(what, "no slower than sqlite3", lines[-1][-1], ours >= theirs)
    title = f"{count:,} rows from Python, in rows a second"
    report.table(title, ["Measure", *engines, "Speed-up"], lines, NOTE)
