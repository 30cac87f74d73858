"""Shows a result's first rows as a table, and takes none from it."""

import unicodedata
from typing import NamedTuple

from colonnade import _native
from colonnade.dbapi import NUMBER
from colonnade.errors import InterfaceError

MOST_ROWS = 20
MOST_COLUMNS = 50
MOST_CHARACTERS = 60
# A lone column, such as a plan, has the line to itself.
MOST_CHARACTERS_ALONE = 400


class _Preview(NamedTuple):
    names: list[str]
    types: list[str]
    rows: list[list[str]]
    summary: str


def as_text(rows: _native.Rows) -> str:
    """For a terminal."""
    names, types, cells, summary = _preview(rows)
    if not names:
        return f"<{summary}>"
    lines = [names, types, *cells]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    lines.insert(2, ["-" * width for width in widths])

    def padded(text: str, width: int, type_code: str) -> str:
        blanks = " " * (width - _width(text))
        return blanks + text if type_code == NUMBER else text + blanks

    table = ["  ".join(map(padded, line, widths, types)).rstrip() for line in lines]
    return "\n".join([*table, f"({summary})"])


def as_html(rows: _native.Rows) -> str:
    """For a notebook."""
    from html import escape

    names, types, cells, summary = _preview(rows)
    if not names:
        return f"<p>{escape(summary)}</p>"
    sides = ["right" if type_code == NUMBER else "left" for type_code in types]

    def line(tag: str, contents: list[str]) -> str:
        pairs = zip(sides, contents, strict=True)
        return "".join(f'<{tag} style="text-align: {side}">{html}</{tag}>' for side, html in pairs)

    pairs = zip(names, types, strict=True)
    head = line("th", [f"{escape(name)}<br><small>{escape(kind)}</small>" for name, kind in pairs])
    body = "".join(f"<tr>{line('td', list(map(escape, row)))}</tr>" for row in cells)
    # Or a notebook would typeset what lies between two dollar signs.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table><p>{summary}</p>"
    )


def _preview(rows: _native.Rows) -> _Preview:
    try:
        rows.check()
    except InterfaceError:
        return _Preview([], [], [], "Closed")
    if rows.claimed():
        return _Preview([], [], [], "Already read")
    columns = rows.columns()
    if not columns:
        outcome = f"{_rows(rows.count())} written" if rows.count() >= 0 else "No rows"
        return _Preview([], [], [], ". ".join([outcome, *map(_escaped, rows.notices())]))

    first = rows.preview(MOST_ROWS + 1)
    summary = _rows(len(first))
    if len(first) > MOST_ROWS:
        summary = f"first {MOST_ROWS} " + (
            f"of {_rows(rows.count() - rows.taken())}" if rows.count() >= 0 else "rows"
        )
    if rows.taken():
        summary += f", after {rows.taken():,} already read"
    if len(columns) > MOST_COLUMNS:
        summary += f"; first {MOST_COLUMNS} of {len(columns):,} columns"
    most = MOST_CHARACTERS if len(columns) > 1 else MOST_CHARACTERS_ALONE
    return _Preview(
        [_shown(column[0], most) for column in columns[:MOST_COLUMNS]],
        [_shown(column[1], most) for column in columns[:MOST_COLUMNS]],
        [[_shown(text, most) for text in row[:MOST_COLUMNS]] for row in first[:MOST_ROWS]],
        summary,
    )


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"


def _escaped(text: str) -> str:
    """Spells out control characters, and the surrogates of bytes that are not UTF-8."""
    return "".join(c if c.isprintable() else repr(c)[1:-1].replace("\\udc", "\\x") for c in text)


def _shown(text: str | None, most: int) -> str:
    if text is None:
        return "NULL"
    text = _escaped(text[: most + 1])
    return text if len(text) <= most else text[: most - 1] + "…"


def _width(text: str) -> int:
    visible = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)
