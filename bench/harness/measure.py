"""Timing, sizing and comparing."""

import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Values as text, with NULL as "NULL".
Rows = list[list[str]]


@dataclass(frozen=True)
class Timed:
    seconds: float
    rows: Rows
    # The CPU time that a client of a server took within those seconds.
    client_seconds: float = 0


def progress(message: str) -> None:
    print(f"{time.strftime('%T')} {message}", file=sys.stderr, flush=True)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(
    runs: Mapping[str, Callable[[], Timed]], repeats: int, most_seconds: float = math.inf
) -> dict[str, Timed]:
    """Returns each run's median. They take turns, so that a slow spell falls on all of them.

    The first round only warms up. As many follow as fit in `most_seconds`, but three if `repeats`
    allows, so that no single slow run is the median.
    """
    start = time.perf_counter()
    for run in runs.values():
        run()
    repeats = int(min(repeats, max(most_seconds / (time.perf_counter() - start), 3)))
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    return {
        name: Timed(
            statistics.median(r[name].seconds for r in rounds),
            rounds[-1][name].rows,
            statistics.median(r[name].client_seconds for r in rounds),
        )
        for name in runs
    }


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def parse_tsv(text: str) -> Rows:
    return [line.split("\t") for line in text.splitlines()]


def same_rows(left: Rows, right: Rows, places: int | None = None) -> bool:
    """Whole numbers and texts must be equal. Fractions may differ by the order of summing.

    With `places`, they may also differ by a rounding to so many decimal places.
    """
    slack = 0 if places is None else 10**-places

    def same(a: str, b: str) -> bool:
        try:
            return a == b or (
                "." in a + b and math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=slack)
            )
        except ValueError:
            return False

    return len(left) == len(right) and all(
        len(a) == len(b) and all(map(same, a, b)) for a, b in zip(left, right, strict=True)
    )


def run_program(command: Sequence[str], watch: Callable[[int], None] | None = None) -> Timed:
    """Times a program that prints tab-separated rows. Calls `watch` with its id every 5 ms."""
    start = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        while True:
            try:
                output, errors = process.communicate(timeout=0.005 if watch else None)
                break
            except subprocess.TimeoutExpired:
                assert watch
                watch(process.pid)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with status {process.returncode}: {errors}")
    return Timed(seconds, parse_tsv(output))


def run_sampling_memory(command: Sequence[str]) -> tuple[Timed, int]:
    """Like run_program, and also returns the peak of anonymous memory."""
    samples = [0]

    def sample(pid: int) -> None:
        status = Path(f"/proc/{pid}/status").read_text()
        samples.extend(int(kib) * 1024 for kib in re.findall(r"RssAnon:\s*(\d+) kB", status))

    return run_program(command, sample), max(samples)


def file_sizes(folder: Path) -> dict[Path, int]:
    return {file: file.stat().st_size for file in folder.rglob("*") if file.is_file()}


def bytes_in(folder: Path) -> int:
    return sum(file_sizes(folder).values())


@contextmanager
def made_once(folder: Path) -> Iterator[bool]:
    """Yields whether `folder` has still to be filled. One that was left half made is emptied."""
    stamp = folder / ".complete"
    if stamp.exists():
        yield False
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    yield True
    stamp.touch()
    # Or the kernel would write these files out during some later measurement.
    os.sync()
