"""Runs the sessions in docs/hql-tutorial.md, and checks what they print."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STEP = re.compile(
    r"^(\$|hypertable>) (.*\n(?: +\.\.\.> .*\n)*)((?:(?!\$ |hypertable> |```).*\n)*)", re.M
)


def without_timings(text):
    return re.sub(r"(Elapsed time|Throughput): +[\d.]+", r"\1", text).rstrip("\n")


def output_of(hql, prompt, typed):
    if prompt != "$":
        statement = re.sub(r"\n +\.\.\.> ", "\n", typed).rstrip()
        return hql.start("-e", statement, stderr=subprocess.STDOUT).stdout
    return subprocess.run(
        ["bash", "-e", "-c", typed],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=hql.folder,
        env={**hql.env, "COLONNADE_DB": str(hql.colonnade.db)},
        timeout=120,
        check=True,
    ).stdout


def test_the_tutorial_prints_what_it_shows(hql):
    (hql.folder / "examples").symlink_to(ROOT / "examples")
    steps = STEP.findall((ROOT / "docs" / "hql-tutorial.md").read_text())
    assert len(steps) > 30
    for prompt, typed, shown in steps:
        assert without_timings(output_of(hql, prompt, typed)) == without_timings(shown), typed
