"""Reads the examples in the README and the manual. docs/development.md has the conventions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

BLOCK = re.compile(
    r"^(?P<marks>(?:<!-- .*-->\n)*)```(?P<language>\w*)\n(?P<text>(?:.*\n)*?)```\n"
    r"(?:\n```text\n(?P<shown>(?:.*\n)*?)```\n)?",
    re.MULTILINE,
)
MARK = re.compile(r"<!-- (not run|given|file): (.+) -->")


@dataclass
class Example:
    line: int
    language: str
    text: str
    shown: str | None
    marks: dict[str, str] = field(default_factory=dict)


def examples_of(page: Path) -> Iterator[Example]:
    text = page.read_text()
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start("language")) + 1
        example = Example(line, block["language"], block["text"], block["shown"])
        for comment in block["marks"].splitlines():
            mark = MARK.fullmatch(comment)
            assert mark, f"{page.name}, line {line}: {comment} is not a mark"
            example.marks[mark[1]] = mark[2]
        yield example


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text())
