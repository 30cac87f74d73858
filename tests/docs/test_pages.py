"""The README and the manual: their examples run as shown, and their links lead somewhere."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from colonnade import disconnect
from pages import PAGES, ROOT, examples_of, prose_of
from performance_chart import chart_of
from program_support import Colonnade, Server
from reader import Reader

# Every example there needs MongoDB or Spark, which tests/cluster starts.
NOT_RUN = {"cluster.md", "spark.md"}


@pytest.fixture
def colonnade(tmp_path: Path) -> Colonnade:
    return Colonnade(tmp_path / "colonnade-data")


@pytest.fixture
def reader(
    serve: Callable[[], Server], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> Iterator[Reader]:
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLONNADE_DB", raising=False)
    for name, value in {"HOME": str(tmp_path), "TZ": "UTC", "no_proxy": "*"}.items():
        monkeypatch.setenv(name, value)
    os.symlink(ROOT / "examples", "examples")
    yield Reader(serve)
    disconnect()


def follow(page: Path, reader: Reader) -> None:
    for example in examples_of(page):
        try:
            reader.follow(example)
        except Exception as error:
            error.add_note(f"In the example at line {example.line} of {page.name}")
            raise
    reader.finish()


@pytest.mark.parametrize("page", [p for p in PAGES if p.name not in NOT_RUN], ids=lambda p: p.stem)
def test_examples_run_as_shown(page: Path, reader: Reader) -> None:
    follow(page, reader)


@pytest.mark.parametrize(
    "wrong",
    [
        "```sh\nfalse\ntrue\n```",
        "```sh\necho 1\n```\n\n```text\n2\n```",
        "```console\n$ echo 1\n2\n```",
        "```console\nhbase> list\nERROR: no\n```",
        "```sql\nSELECT 1;\n-- 2\n```",
        "```python\nprint(1)\n```\n\n```text\n2\n```",
        "```pycon\n>>> 1\n2\n```",
        "```sh\necho localhost\n```",
        "<!-- never run: misspelt -->\n```sh\ntrue\n```",
    ],
)
def test_a_wrong_example_fails(wrong: str, reader: Reader) -> None:
    page = Path("page.md")
    page.write_text(wrong + "\n")
    with pytest.raises(AssertionError):
        follow(page, reader)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_lead_somewhere_and_to_every_page() -> None:
    broken, reached = [], set()
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = (page.parent / path).resolve() if path else page
            reached.add(target)
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    assert set(PAGES[1:]) - reached == set()


def test_the_chart_shows_the_present_figures() -> None:
    drawn = chart_of((ROOT / "docs/performance.md").read_text())
    hint = "Run ./dev run python scripts/performance_chart.py"
    assert (ROOT / "docs/images/performance.svg").read_text() == drawn, hint
