"""The prompt and the insert command."""

import os
import subprocess
import sys
from types import SimpleNamespace

from colonnade import disconnect
from terminal import Terminal

PROMPT = [sys.executable, "-m", "colonnade.hustle"]
INSERT = [sys.executable, "-m", "colonnade.hustle.insert_command"]


def run(command, **keywords):
    disconnect()
    return subprocess.run(
        command, capture_output=True, text=True, timeout=60, check=False, **keywords
    )


def test_the_prompt_reads_a_script(ads):
    script = "select(Ads.site)\nselect(month(Ads.date), h_sum(Ads.cost), where=Ads)\ncommands()"
    done = run(PROMPT, input=script)
    assert done.stderr == "ValueError: where must give a table, or a condition on one\n"
    assert (done.returncode, "3,530" in done.stdout, "h_avg" in done.stdout) == (1, True, True)
    done = run([*PROMPT, "--no-dump"], input="list(select(h_count(), where=Ads))")
    assert (done.returncode, done.stdout) == (0, "[(4,)]\n")


def test_the_prompt_completes_and_remembers(ads):
    disconnect()
    program = SimpleNamespace(command=lambda _: PROMPT, env=os.environ)
    for keys in "select(h_sum(Ads.co\t), where=Ads)\n", "\x10\n":
        with Terminal(program, "") as terminal:
            terminal.expect(">>> ")
            terminal.type(keys)
            terminal.expect("3,534")
            terminal.expect(">>> ")
            terminal.type("\x04")
            assert terminal.status() == 0


def test_the_insert_command(make, tmp_path):
    t = make("t", ["a", "int n"], [])
    files = {
        "one.json": '{"a": "x", "n": 1}\nbad\n',
        "two.csv": "y|2\n",
        "list": "two.csv\n",
        "steps.py": "def double(record):\n    record['n'] *= 2\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = run([*INSERT, "-p", "steps.double", "t", "one.json"], cwd=tmp_path)
    assert (done.stdout, "one.json:2" in done.stderr) == ("Inserted 1 row into t\n", True)
    csv = ["--csv-fields", "a,n", "--delimiter", "|"]
    assert run([*INSERT, *csv, "-f", "list", "t"], cwd=tmp_path).returncode == 0
    done = run([*INSERT, "--csv-fields", "a,n", "t", "two.csv"], cwd=tmp_path)
    assert (done.returncode, "--delimiter" in done.stderr) == (1, True)
    done = run([*INSERT, "t", "one.json", "absent.json"], cwd=tmp_path)
    assert (done.returncode, "absent.json" in done.stderr) == (1, True)
    assert sorted(t) == [("x", 2), ("y", 2)]
