"""Queries on a table that nobody is writing to."""

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from statistics import geometric_mean

from bench.harness.engines import ClickHouse, Colonnade, DuckDB, Engine
from bench.harness.measure import file_sizes, interleaved, progress, run_program
from bench.harness.report import Report, milliseconds
from bench.live.peers import DUCKDB_TEXT_TYPES
from bench.live.queries import query_text
from bench.live.workspace import OURS, PEERS, Workspace, text_for

# Seconds by engine, then by query.
Times = dict[str, dict[str, float]]


def keep_best(times: Times, name: str, query: str, seconds: float) -> None:
    """A name such as "duckdb ENUM" is one way to run an engine. The quickest way counts."""
    known = times.setdefault(name.split()[0], {})
    known[query] = min(seconds, known.get(query, seconds))


def report_speedups(report: Report, title: str, times: Times, note: str) -> dict[str, float]:
    """Prints the times, and returns each mapping's mean speed-up over each query's faster peer."""
    queries = list(next(iter(times.values())))
    peers = [times[name] for name in times if name in PEERS]
    speedups = {
        name: {query: min(peer[query] for peer in peers) / ours[query] for query in queries}
        for name, ours in times.items()
        if name in OURS and peers
    }

    def column(values: Mapping[str, float]) -> list[float]:
        return [*(values[query] for query in queries), geometric_mean(values.values())]

    columns = {"Query": [*queries, "Geometric mean"]}
    columns |= {f"{name}, ms": [*map(milliseconds, column(times[name]))] for name in times}
    columns |= {
        f"{name} speed-up": [f"{x:.2f}x" for x in column(speedups[name])] for name in speedups
    }
    report.table(title, list(columns), zip(*columns.values(), strict=True), note)
    return {name: geometric_mean(ratios.values()) for name, ratios in speedups.items()}


def time_queries(work: Workspace, report: Report) -> Times:
    answers = work.answers()
    openers: dict[str, Callable[[int], Engine]] = {
        name: partial(Colonnade, work.colonnade(name)) for name in work.ours
    }
    if "duckdb" in work.engines:
        openers |= {f"duckdb {t}": partial(DuckDB, work.duckdb(t)) for t in DUCKDB_TEXT_TYPES}
    if "clickhouse" in work.engines:
        openers["clickhouse"] = partial(ClickHouse, work.clickhouse())

    progress("Timing queries")
    times: Times = {}
    with ExitStack() as stack:
        engines = {
            name: stack.enter_context(start(work.threads)) for name, start in openers.items()
        }
        for query in work.queries:
            runs = {name: partial(e.run, text_for(name, query)) for name, e in engines.items()}
            results = interleaved(runs, work.repeats)
            report.compare(
                query, {"the data": answers[query]} | {n: r.rows for n, r in results.items()}
            )
            for name, result in results.items():
                keep_best(times, name, query, result.seconds)
    return times


def recall_peers(work: Workspace, times: Times) -> Times:
    """Saves the peers' times beside their databases, and returns those of peers not run now."""
    file = work.databases / f"times-{work.threads}-threads.json"
    saved: Times = json.loads(file.read_text()) if file.exists() else {}
    recalled = {}
    for peer in PEERS:
        by_text = saved.setdefault(peer, {})
        if peer in times:
            by_text |= {query_text(query): seconds for query, seconds in times[peer].items()}
        elif all(query_text(query) in by_text for query in work.queries):
            recalled[peer] = {query: by_text[query_text(query)] for query in work.queries}
    file.write_text(json.dumps(saved))
    return recalled


def measure_queries(work: Workspace, report: Report) -> None:
    times = time_queries(work, report)
    note = (
        f"Medians of {work.repeats} interleaved warm runs, with no result caches. The peers' "
        "tables are freshly loaded and enforce no key. DuckDB's time is the better of ENUM and "
        "VARCHAR columns. A speed-up is over the faster peer on that query."
    )
    if recalled := recall_peers(work, times):
        times |= recalled
        note += f" **The times of {' and '.join(recalled)} come from an earlier run.**"
    for name, speedup in report_speedups(report, "Queries", times, note).items():
        report.target(
            f"Query time, {name}", "2x faster than the faster peer", f"{speedup:.2f}x", speedup >= 2
        )
        if duck := times.get("duckdb"):
            ratio, query = min((duck[query] / times[name][query], query) for query in duck)
            figure = f"{ratio:.2f}x its speed ({query})"
            report.target(f"Worst query, {name}", "no slower than DuckDB", figure, ratio >= 1)


def measure_first_query(work: Workspace, report: Report) -> None:
    query = "by_carrier" if "by_carrier" in work.queries else work.queries[0]
    folders = {name: work.colonnade(name) for name in work.ours}
    commands = {name: work.query_command(name, folder, query) for name, folder in folders.items()}
    if "duckdb" in work.engines:
        for text_type in DUCKDB_TEXT_TYPES:
            command = DuckDB.command(work.duckdb(text_type), work.threads, query_text(query))
            commands[f"duckdb {text_type}"] = command
    expected = work.answers()[query]

    progress("Timing first queries")
    segments = {name: file_sizes(folder / "segments") for name, folder in folders.items()}
    results = interleaved({n: partial(run_program, c) for n, c in commands.items()}, work.repeats)
    report.compare("First query", {"the data": expected} | {n: r.rows for n, r in results.items()})
    report.table(
        "A new process's first query",
        ["Command line", "ms"],
        [[name, milliseconds(result.seconds)] for name, result in results.items()],
        f"From start to exit, running {query} on files in the page cache.",
    )
    if duck := [result.seconds for name, result in results.items() if name not in OURS]:
        for name, folder in folders.items():
            ratio = results[name].seconds / min(duck)
            rebuilt = file_sizes(folder / "segments") != segments[name]
            report.target(
                f"First query, {name}",
                "no rebuild; under 3x DuckDB's time",
                f"{'segments rewritten' if rebuilt else 'no rebuild'}; {ratio:.2f}x",
                ratio < 3 and not rebuilt,
            )
