"""Hive's own query tests, with the answers that Hive recorded, if ../shared has them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RUNNER = ROOT.parent / "shared" / "tools" / "hive_conformance.py"


@pytest.mark.skipif(not RUNNER.exists(), reason="../shared/data/hive is absent")
def test_only_the_documented_cases_differ(colonnade):
    page = (ROOT / "docs" / "hive-compatibility.md").read_text()
    explained = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| `.*?\|", page, re.MULTILINE))))

    done = subprocess.run(
        [sys.executable, RUNNER, colonnade.program], capture_output=True, text=True, check=True
    )

    *failures, totals = done.stdout.splitlines()
    assert {line.split()[1].split("/")[1] for line in failures} == explained, done.stdout
    assert totals.split(" (")[0] in page
