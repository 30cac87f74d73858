"""Draws docs/images/performance.svg from the tables of docs/performance.md."""

import math
import re
from itertools import takewhile
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
RATIO_COLUMN = re.compile(r"speed-up|^Ratio|^Against|^Faster peer", re.IGNORECASE)
TICKS = (0.01, 0.1, 0.5, 1, 2, 4, 10, 100)
LEFT, WIDTH, ROW_HEIGHT = 270, 560, 24


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def ratios_by_heading(page: str) -> dict[str, list[float]]:
    """Those in columns that are named as ratios, and all those of the grid's matrices."""
    found: dict[str, list[float]] = {}
    section = heading = ""
    lines = iter(page.splitlines())
    for line in lines:
        if line.startswith("## "):
            section = heading = line[3:]
        elif line.startswith("### "):
            heading = f"{section}: {line[4:]}"
        elif line.startswith("|"):
            header = cells_of(line)
            is_matrix = header[0] == "Feature" and "Speed-up" not in header
            for row in map(cells_of, takewhile(bool, lines)):
                for name, cell in zip(header, row, strict=True):
                    number = re.fullmatch(r"(\d+(?:\.\d+)?)x?", cell)
                    if number and (is_matrix or RATIO_COLUMN.search(name)):
                        found.setdefault(heading, []).append(float(number[1]))
    return found


def place_of(ratio: float) -> str:
    bounded = min(max(ratio, TICKS[0]), TICKS[-1])
    return f"{LEFT + WIDTH * math.log(bounded / TICKS[0], TICKS[-1] / TICKS[0]):.0f}"


def chart_of(page: str) -> str:
    rows = ratios_by_heading(page)
    bottom = (len(rows) + 1) * ROW_HEIGHT
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in TICKS:
        x, colour = place_of(tick), "black" if tick == 1 else "#ddd"
        shapes.append(f'<path d="M{x} 8V{bottom}" stroke="{colour}"/>')
        shapes.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for number, (heading, ratios) in enumerate(rows.items(), 1):
        y = number * ROW_HEIGHT
        shapes.append(f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end">{heading}</text>')
        shapes += [
            f'<circle cx="{place_of(ratio)}" cy="{y}" r="4" opacity="0.45" '
            f'fill="{"#c2410c" if ratio < 1 else "#1d4ed8"}"/>'
            for ratio in ratios
        ]
    size = f'width="{LEFT + WIDTH + 30}" height="{bottom + 28}"'
    root = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([root, *shapes, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images/performance.svg").write_text(chart_of((DOCS / "performance.md").read_text()))
