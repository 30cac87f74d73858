"""Prints rows as Hustle does."""

from collections.abc import Iterable, Sequence
from typing import Any

from colonnade.hustle.expressions import Projection

WIDTH = 80


def cat(result: Iterable[Sequence[Any]], width: int = WIDTH) -> None:
    """Prints a result's or a table's rows, in columns that share `width`."""
    on_right: list[bool] = []
    for row in result:
        on_right = on_right or [_is_number(cell) for cell in row]
        _print_row(row, on_right, width // len(on_right))


def dump(projections: Sequence[Projection], rows: Iterable[Sequence[Any]]) -> None:
    rule = "- - " * (WIDTH // 4)
    print(rule)
    labels = [each.label for each in projections]
    _print_row(labels, [each.is_numeric for each in projections], WIDTH // len(labels))
    print(rule)
    cat(rows)


def print_list(items: Sequence[str], width: int = WIDTH) -> None:
    """Prints three to a line."""
    for start in range(0, len(items), 3):
        _print_row(items[start : start + 3], [False] * 3, width // 3)


def _print_row(cells: Sequence[Any], on_right: Sequence[bool], width: int) -> None:
    texts = (f"{cell:,}" if type(cell) is int else str(cell) for cell in cells)
    padded = zip(texts, on_right, strict=False)
    print(" ".join(text.rjust(width) if right else text.ljust(width) for text, right in padded))


def _is_number(cell: Any) -> bool:
    try:
        float(cell)
    except (TypeError, ValueError):
        return False
    return True
