"""The queries of the live benchmark on a warm node, each just after a write through another."""

import argparse
import functools
import statistics

from local_cluster import Engines

from bench.harness.engines import Colonnade
from bench.harness.measure import Timed, interleaved, progress, run_program
from bench.harness.report import Report, milliseconds
from bench.live.data import Dataset
from bench.live.queries import QUERIES, query_text

MAX_EXTRA_SECONDS = 0.025


def _after_a_write(writer: Colonnade, reader: Colonnade, ids: list[int], query: str) -> Timed:
    ids.append(len(ids) + 1)
    writer.run(f"INSERT INTO flights (id, distance) VALUES ({ids[-1]}, {ids[-1]})")
    return reader.run(query)


def measure(engines: Engines, args: argparse.Namespace, report: Report) -> None:
    data = Dataset(engines.folder / "data", args.rows, "uniform")
    folder, url = engines.folder / "embedded", engines.url("flights")
    set_up = []
    for name, place in (("Embedded", folder), ("Cluster", url)):
        progress(f"Loading {name.lower()}")
        load = Colonnade.command("import", place, args.threads, data.initial)
        first = Colonnade.command("sql", place, args.threads, "-e", query_text("key_range"))
        runs = run_program([*load, "--table=flights", "--key=id"]), run_program(first)
        set_up.append([name, *(f"{run.seconds:.1f}" for run in runs)])
    report.table(
        f"Seconds for {args.rows:,} rows",
        ["Store", "Import", "First query, in a new process"],
        set_up,
    )

    table, extras = [], []
    written: dict[str, list[int]] = {"embedded": [], "cluster": []}
    with Colonnade(folder, args.threads) as embedded, Colonnade(url, args.threads) as node:
        # This takes the cache folder that has the mirror, before the writer can.
        node.run(query_text("key_range"))
        with Colonnade(url, args.threads) as other:
            pairs = {"embedded": (embedded, embedded), "cluster": (other, node)}
            for query in QUERIES:
                each = {
                    name: functools.partial(_after_a_write, *pair, written[name], query_text(query))
                    for name, pair in pairs.items()
                }
                timed = interleaved(each, args.repeats)
                report.compare(query, {name: run.rows for name, run in timed.items()})
                extras.append(timed["cluster"].seconds - timed["embedded"].seconds)
                times = [*(run.seconds for run in timed.values()), extras[-1]]
                table.append([query, *map(milliseconds, times)])
    report.table("Milliseconds a query", ["Query", "Embedded", "Cluster", "More"], table)
    figure = f"median {milliseconds(statistics.median(extras))}, most {milliseconds(max(extras))}"
    report.target("Milliseconds more than embedded", "25", figure, max(extras) <= MAX_EXTRA_SECONDS)
