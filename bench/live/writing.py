"""Queries that must see writes made just before them, or made all the while."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from statistics import geometric_mean, median

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from bench.harness.engines import ClickHouse, Colonnade, DuckDB, Engine
from bench.harness.measure import Rows, percentile, progress
from bench.harness.report import Report, milliseconds
from bench.live import peers
from bench.live.data import last_of_each_id, write_csv
from bench.live.reading import Times, keep_best, report_speedups
from bench.live.workspace import Workspace, text_for

BATCH_ROWS = 1000
QUERIES_AFTER_UPSERT = ("key_range", "narrow_filter", "by_carrier", "worst_delays")
SOAK_ROWS_PER_SECOND = 10_000
SOAK_BATCH_ROWS = 100

# An engine, and a function that upserts rows durably and returns its seconds. Each peer has the
# rows in a table in memory before its clock starts.
Upserter = tuple[Engine, Callable[[pa.Table], float]]

# INSERT OR REPLACE is left out: on 20M rows it is fifty times slower than this.
DUCKDB_DELETE = """BEGIN; DELETE FROM flights WHERE id IN (SELECT id FROM batch);
    INSERT INTO flights FROM batch; COMMIT"""
CLICKHOUSE_SYNCED = "ORDER BY id SETTINGS fsync_after_insert = 1, fsync_part_directory = 1"


@contextmanager
def colonnade_upserter(work: Workspace, mapping: str) -> Iterator[Upserter]:
    with work.scratch(work.colonnade(mapping)) as folder, Colonnade(folder, work.threads) as engine:
        file = folder.with_name("batch.csv")
        yield engine, lambda rows: engine.upsert("flights", write_csv(file, rows), len(rows))


@contextmanager
def duckdb_upserter(work: Workspace, key: bool) -> Iterator[Upserter]:
    with work.scratch(work.duckdb("VARCHAR", key)) as folder, DuckDB(folder, work.threads) as duck:

        def upsert(rows: pa.Table) -> float:
            duck.connection.register("arriving", rows)
            duck.run("CREATE OR REPLACE TEMP TABLE batch AS FROM arriving")
            return duck.run(DUCKDB_DELETE).seconds

        yield duck, upsert


@contextmanager
def clickhouse_upserter(work: Workspace, replacing: bool) -> Iterator[Upserter]:
    statements = ["INSERT INTO flights SELECT * FROM batch"]
    if replacing:
        engine, setting = f"ReplacingMergeTree {CLICKHOUSE_SYNCED}", "final = 1"
    else:
        patches = "enable_block_number_column = 1, enable_block_offset_column = 1"
        engine = f"MergeTree {CLICKHOUSE_SYNCED}, {patches}"
        setting = "lightweight_delete_mode = 'lightweight_update_force'"
        statements.insert(0, "DELETE FROM flights WHERE id IN (SELECT id FROM batch)")
    with work.scratch() as folder, ClickHouse(folder, work.threads) as house:
        peers.load_clickhouse(house, engine, work.data.final)
        house.run(f"CREATE TABLE batch ({peers.clickhouse_columns()}) ENGINE = Memory")
        house.run(f"SET {setting}")

        def upsert(rows: pa.Table) -> float:
            file = folder.with_name("batch.parquet")
            pyarrow.parquet.write_table(rows, file)
            house.run("TRUNCATE TABLE batch")
            peers.insert_parquet(house, "batch", file)
            return sum(house.run(statement).seconds for statement in statements)

        yield house, upsert


def ways_to_upsert(work: Workspace) -> dict[str, Callable[[], AbstractContextManager[Upserter]]]:
    ways = {name: partial(colonnade_upserter, work, name) for name in work.ours}
    if "duckdb" in work.engines:
        ways |= {
            "duckdb with a key, DELETE and INSERT": partial(duckdb_upserter, work, key=True),
            "duckdb with no key, DELETE and INSERT": partial(duckdb_upserter, work, key=False),
        }
    if "clickhouse" in work.engines:
        ways |= {
            "clickhouse ReplacingMergeTree, FINAL": partial(clickhouse_upserter, work, True),
            "clickhouse DELETE and INSERT": partial(clickhouse_upserter, work, False),
        }
    return dict(ways)


def distinct_batch(work: Workspace, seed: int) -> pa.Table:
    """Not every peer accepts a key twice in one statement."""
    rows = last_of_each_id(work.data.more_upserts(3 * BATCH_ROWS, seed))
    return rows.take(np.random.default_rng(seed).permutation(len(rows))[:BATCH_ROWS])


def measure_upsert_then_query(work: Workspace, report: Report) -> None:
    # The first round only warms up.
    steps = QUERIES_AFTER_UPSERT * (1 + work.repeats)
    batches = [distinct_batch(work, seed) for seed in range(len(steps))]
    best: Times = {}
    answers: dict[str, Rows] = {}
    details = []
    for name, start in ways_to_upsert(work).items():
        progress(f"Upserting and querying: {name}")
        writes, reads = defaultdict(list), defaultdict(list)
        with start() as (engine, upsert):
            for query, batch in zip(steps, batches, strict=True):
                writes[query].append(upsert(batch))
                result = engine.run(text_for(name, query))
                reads[query].append(result.seconds)
                answers.setdefault(name, []).extend(result.rows)
        for query in QUERIES_AFTER_UPSERT:
            totals = [w + r for w, r in zip(writes[query], reads[query], strict=True)]
            keep_best(best, name, query, median(totals[1:]))
        means = [geometric_mean(median(s[1:]) for s in part.values()) for part in (writes, reads)]
        details.append([name, *map(milliseconds, means)])

    report.compare("Queries after upserts", answers)
    note = (
        f"Medians of {work.repeats} rounds of a synced upsert of {BATCH_ROWS:,} rows and then one "
        "exact query. A peer's time is that of its best way for that query."
    )
    for name, speedup in report_speedups(report, "Upsert, then query", best, note).items():
        target = "4x faster than the faster peer"
        report.target(f"Upsert then query, {name}", target, f"{speedup:.2f}x", speedup >= 4)
    report.table("Each way to upsert", ["Way", "Upsert, ms", "Query, ms"], details)


def measure_soak(work: Workspace, report: Report) -> None:
    mapping = work.ours[0]
    upserts = work.data.more_upserts(work.soak_seconds * SOAK_ROWS_PER_SECOND, seed=0)
    expected = work.answers_after(upserts)
    idle: dict[str, list[float]] = defaultdict(list)
    busy: dict[str, list[float]] = defaultdict(list)
    file = write_csv(work.scratch_folder.with_name("soak.csv"), upserts)

    with work.scratch(work.colonnade(mapping)) as folder, Colonnade(folder, work.threads) as engine:

        def run_queries(times: dict[str, list[float]]) -> None:
            for query in work.queries:
                times[query].append(engine.run(text_for(mapping, query)).seconds)

        run_queries(defaultdict(list))
        for _ in range(3 * work.repeats):
            run_queries(idle)
        progress(f"Querying during {work.soak_seconds} s of upserts")
        engine.start_upserts("flights", file, SOAK_BATCH_ROWS, SOAK_ROWS_PER_SECOND)
        seconds = None
        while seconds is None:
            run_queries(busy)
            seconds = engine.finished_upserts()
        for query, rows in expected.items():
            found = engine.run(text_for(mapping, query)).rows
            report.compare(f"{query} after the soak", {"the data": rows, mapping: found})

    ratio = geometric_mean(median(busy[query]) / median(idle[query]) for query in busy)
    rate = len(upserts) / seconds
    for times in (idle, busy):
        times["All runs together"] = [s for query in work.queries for s in times[query]]
    report.table(
        "Queries during upserts",
        ["Query", "Idle, ms", "Median, ms", "p99, ms", "Median over idle"],
        [
            [
                query,
                *map(milliseconds, (median(idle[query]), median(times), percentile(times, 99))),
                f"{median(times) / median(idle[query]):.2f}x",
            ]
            for query, times in busy.items()
        ],
        f"{len(busy['All runs together']):,} queries, one after another and catch-up included, "
        f"during {seconds:.0f} s of upserts in synced batches of {SOAK_BATCH_ROWS}. The target's "
        "figure is the geometric mean of the queries' own ratios.",
    )
    p99 = milliseconds(percentile(busy["All runs together"], 99))
    report.target(
        f"Queries during upserts, {mapping}",
        f"median within 1.5x of idle at {SOAK_ROWS_PER_SECOND:,} rows/s",
        f"{ratio:.2f}x at {rate:,.0f} rows/s; p99 {p99} ms",
        ratio <= 1.5 and rate >= 0.99 * SOAK_ROWS_PER_SECOND,
    )
