"""`colonnade sql`: scripts, output formats and the terminal."""

import csv
import io
import json
import signal
import subprocess

import pytest
from reach import both_ways
from terminal import Terminal

pytestmark = both_ways

PROMPT = "colonnade:default> "
AWKWARD = r"""select 1 as n, 'a,"b"\n' as s, '' as e, cast(null as int) as z, true as b, 1.5 as d"""


@pytest.fixture
def numbers(colonnade):
    text = "n\n" + "".join(f"{i}\n" for i in range(100_000))
    colonnade.run("import", "-", "--table", "numbers", stdin=text)


def test_text_files_and_standard_input_run_alike(colonnade, tmp_path):
    script = "select 1, ';'; -- a comment;\nselect\n  null"
    path = tmp_path / "script.sql"
    path.write_text("\ufeff" + script, newline="\r\n")
    for done in (
        colonnade.run("sql", "-e", script),
        colonnade.run("sql", "-f", path),
        colonnade.run("sql", stdin=script),
    ):
        assert (done.stdout, done.stderr) == ("1\t;\nNULL\n", "")


def test_the_first_error_ends_a_script_and_is_pointed_at(colonnade):
    done = colonnade.run("sql", stdin="select 1;\nselect '日本',\tnope;\nselect 2;", check=False)
    assert (done.returncode, done.stdout) == (1, "1\n")
    assert done.stderr.startswith("ERROR: line 2, column 14: ")
    assert done.stderr.endswith("  select '日本', nope\n" + " " * 17 + "^\n")


def test_csv(colonnade):
    output = colonnade.run("sql", "--format", "csv", "-e", AWKWARD).stdout
    assert '"",,' in output
    assert list(csv.reader(io.StringIO(output))) == [
        ["n", "s", "e", "z", "b", "d"],
        ["1", 'a,"b"\n', "", "", "true", "1.5"],
    ]


def test_json(colonnade):
    def run(query):
        return json.loads(colonnade.run("sql", "--format", "json", "-e", query).stdout)

    assert run(AWKWARD) == [{"n": 1, "s": 'a,"b"\n', "e": "", "z": None, "b": True, "d": 1.5}]
    assert run("select cast('NaN' as double) as x, 'é' as y") == [{"x": "NaN", "y": "é"}]
    assert run("select 1 limit 0") == []


def test_tables_align_by_display_width(colonnade):
    query = r"select 7 as count, '日本' as a, 'x\033\n' as b"
    assert colonnade.run("sql", "--format", "table", "-e", query).stdout.splitlines() == [
        "┌───────┬──────┬─────────┐",
        "│ count │ a    │ b       │",
        "├───────┼──────┼─────────┤",
        r"│     7 │ 日本 │ x\x1B\n │",
        "└───────┴──────┴─────────┘",
    ]


def test_bad_usage_has_its_own_status(colonnade):
    for arguments in (["--format", "xml"], ["--memory", "1"], ["-e", "x", "-f", "y"]):
        assert colonnade.run("sql", *arguments, check=False).returncode == 2
    assert "No such file" in colonnade.fails("sql", "-f", "absent.sql")
    assert (
        colonnade.run("sql", "--memory", "1GiB", "--threads", 1, "-e", "select 1").stdout == "1\n"
    )


def test_a_full_disk_is_an_error(colonnade):
    with open("/dev/full", "w") as full:
        command = colonnade.command("sql", "-e", "select 1")
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1
    assert "No space left" in done.stderr


def test_a_closed_pipe_ends_quietly(colonnade, numbers):
    command = colonnade.command("sql", "-e", "select * from numbers")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 128 + signal.SIGPIPE


def test_the_prompt_survives_errors_and_remembers(colonnade):
    with Terminal(colonnade, "sql") as terminal:
        terminal.expect(PROMPT)
        terminal.type("select nope;\r")
        assert "ERROR: line 1, column 8" in terminal.expect(PROMPT)
        terminal.type("select 6 *\r")
        terminal.expect("...> ")
        terminal.type("7;\r")
        assert "42 │" in terminal.expect("1 row (")
        terminal.expect(PROMPT)
        terminal.type("\x04")
        assert terminal.status() == 0
    with Terminal(colonnade, "sql") as terminal:
        terminal.expect(PROMPT)
        terminal.type("\x1b[A\r")
        terminal.expect("42 │")
        terminal.expect(PROMPT)
        terminal.type("quit\r")
        assert terminal.status() == 0


def test_ctrl_c_cancels_the_query_or_clears_the_line(colonnade, numbers):
    with Terminal(colonnade, "sql", "--format", "tsv") as terminal:
        terminal.expect(PROMPT)
        terminal.type("select 6 * 7; select max(a.n * b.n % 7) from numbers a, numbers b;\r")
        terminal.expect("1 row (")
        terminal.type("\x03")
        assert "Cancelled" in terminal.expect(PROMPT)
        terminal.type("select 'unfinished\r")
        terminal.expect("...> ")
        terminal.type("more")
        terminal.expect("more")
        terminal.await_reading()
        terminal.type("\x03")
        terminal.expect(PROMPT)
        terminal.type("select count(*) from numbers;\r")
        terminal.expect("100000")


def test_json_nests_nested_values(colonnade):
    query = (
        "select array(named_struct('a', 1, 'b', unhex('00')), null) as s, "
        "map(2, array(cast('NaN' as double))) as m, interval '1-2' year to month as i"
    )
    assert json.loads(colonnade.run("sql", "--format", "json", "-e", query).stdout) == [
        {"s": [{"a": 1, "b": "AA=="}, None], "m": {"2": ["NaN"]}, "i": "1-2"}
    ]
