"""What it costs to load and keep the table: time, disk and memory."""

from bench.harness.engines import DuckDB
from bench.harness.measure import bytes_in, progress, run_sampling_memory, seconds_of
from bench.harness.report import Report, mebibytes
from bench.live import peers
from bench.live.workspace import Workspace

MEMORY_BYTES = 2**30


def time_duckdb_load(work: Workspace, text_type: str) -> tuple[float, float]:
    """Returns the seconds without a primary key, and with one."""
    progress(f"Timing DuckDB's load, {text_type}")
    with work.scratch() as folder, DuckDB(folder, work.threads) as duck:
        plain = seconds_of(lambda: peers.load_duckdb(duck, text_type, work.data.initial))
        return plain, plain + seconds_of(lambda: peers.add_duckdb_key(duck))


def measure_load(work: Workspace, report: Report) -> None:
    for name in work.ours:
        work.colonnade(name, reload=True)
    seconds = dict(work.load_seconds)
    if "duckdb" in work.engines:
        plain, keyed = zip(
            *(time_duckdb_load(work, t) for t in peers.DUCKDB_TEXT_TYPES), strict=True
        )
        seconds |= {"duckdb, primary key": min(keyed), "duckdb, no key": min(plain)}
        for name in work.ours:
            ratio = seconds[name] / min(keyed)
            target = "at most 2x DuckDB with a primary key"
            report.target(f"Load time, {name}", target, f"{ratio:.2f}x", ratio <= 2)
    report.table(
        "Load",
        ["Table", "Seconds"],
        [[name, f"{value:.2f}"] for name, value in seconds.items()],
        f"One run each, from {mebibytes(work.data.initial.stat().st_size)} MiB of CSV until "
        "synced. Ours is `colonnade import --key` and then a first query. DuckDB is given the "
        "types.",
    )


def measure_size(work: Workspace, report: Report) -> None:
    sizes = {}
    for name in work.ours:
        sizes[f"{name}, segments"] = bytes_in(work.colonnade(name) / "segments")
        sizes[f"{name}, with the store"] = bytes_in(work.colonnade(name))
    if "duckdb" in work.engines:
        duck, text_type = min((bytes_in(work.duckdb(t)), t) for t in peers.DUCKDB_TEXT_TYPES)
        sizes[f"duckdb {text_type}, no key"] = duck
        sizes[f"duckdb {text_type}, primary key"] = bytes_in(work.duckdb(text_type, key=True))
        for name in work.ours:
            ratio = sizes[f"{name}, segments"] / duck
            figure = f"{ratio:.2f}x; {sizes[f'{name}, with the store'] / duck:.2f}x with the store"
            target = "at most 1.5x DuckDB's file with no key"
            report.target(f"Segment bytes, {name}", target, figure, ratio <= 1.5)
    report.table(
        "Size on disk",
        ["Files", "MiB"],
        [[name, mebibytes(size)] for name, size in sizes.items()],
        "After the upserts. DuckDB's files are freshly loaded, with the text type that is smaller.",
    )


def measure_memory(work: Workspace, report: Report) -> None:
    mapping = work.ours[0]
    expected = [row for rows in work.answers().values() for row in rows]
    progress("Loading and querying within 1 GiB")
    with work.scratch() as folder:
        commands = {
            "Load": work.import_command(mapping, folder, work.data.initial),
            "Import the upserts": work.import_command(mapping, folder, work.data.upserts),
            "Run every query": work.query_command(mapping, folder, *work.queries),
        }
        results = {
            step: run_sampling_memory([*command, f"--memory={MEMORY_BYTES}"])
            for step, command in commands.items()
        }
    answers = {"the data": expected, mapping: results["Run every query"][0].rows}
    report.compare("Queries within 1 GiB", answers)
    report.table(
        "With a 1 GiB memory setting",
        ["Command", "Seconds", "Peak anonymous MiB"],
        [[step, f"{run.seconds:.2f}", mebibytes(peak)] for step, (run, peak) in results.items()],
    )
    peak = max(peak for _, peak in results.values())
    figure = f"{mebibytes(peak)} MiB"
    report.target(f"Peak memory, {mapping}", "under 1,024 MiB", figure, peak < MEMORY_BYTES)
