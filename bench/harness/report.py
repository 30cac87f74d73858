"""Prints a benchmark's results as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bench.harness.measure import Rows, progress, same_rows


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 1}f}"


def mebibytes(size: int) -> str:
    return f"{size / 2**20:,.1f}"


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores, {memory / 2**30:.0f} GiB"


class Report:
    """Prints each table as it comes, and the targets together at the end."""

    def __init__(self) -> None:
        self._targets: list[list[str]] = []
        self._compared = 0
        self._wrong: list[str] = []

    def table(
        self, title: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = ""
    ) -> None:
        cells = [header, *rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells]
        print(f"## {title}\n", *([f"{note}\n"] if note else []), *lines, "", sep="\n", flush=True)

    def target(self, measure: str, target: str, figure: str, met: bool) -> None:
        self._targets.append([measure, target, figure, "met" if met else "MISSED"])

    def compare(self, what: str, answers: Mapping[str, Rows], places: int | None = None) -> None:
        """Notes whether several engines gave one answer. `places` is as for same_rows."""
        (first, expected), *others = answers.items()
        for name, rows in others:
            self._compared += 1
            if not same_rows(rows, expected, places):
                self._wrong.append(f"{what}: {name} differs from {first}")
                progress(f"{self._wrong[-1]}\n  {name}: {rows[:3]}\n  {first}: {expected[:3]}")

    def finish(self) -> bool:
        """Returns whether all the answers agreed."""
        if self._targets:
            self.table("Targets", ["Measure", "Target", "Figure", "Result"], self._targets)
        print(f"{self._compared - len(self._wrong)} of {self._compared} compared answers agree.")
        for line in self._wrong:
            print(f"- {line}")
        return not self._wrong
