"""Hypertable's own regression scripts, against its own output.

They are read from ../shared/data/hypertable. docs/from-hypertable.md explains each difference.
"""

import gzip
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

SCRIPTS = Path(__file__).resolve().parents[3] / "shared" / "data" / "hypertable"
ERROR = ["an error"]

pytestmark = pytest.mark.skipif(
    not SCRIPTS.is_dir(), reason=f"Hypertable's scripts are not in {SCRIPTS}"
)


class Folder:
    """A scratch copy of one folder of scripts, with an empty database."""

    def __init__(self, hql, name):
        self.hql = hql
        for path in (SCRIPTS / name).iterdir():
            hql.write(path.name, path.read_bytes())

    def read(self, name):
        data = (self.hql.folder / name).read_bytes()
        return (gzip.decompress(data) if name.endswith(".gz") else data).decode()

    def run(self, script, mode="--batch"):
        """Returns both streams, merged."""
        # These pauses wait for a compaction, which here has ended when its statement does.
        script = script.replace("pause 5;", "pause 0;").replace("'/tmp/T.gz'", "'T.gz'")
        done = self.hql.start(mode, stdin=script, stderr=subprocess.STDOUT)
        assert done.returncode == 0, done.stdout
        return done.stdout.replace("pause 0;", "pause 5;").replace("'T.gz'", "'/tmp/T.gz'")

    def check_transcript(self, name, differences=None):
        """`differences` maps a script's line number to a function from their output to ours."""
        script = self.read(f"{name}.hql")
        lines = [line.strip() for line in script.splitlines()]
        ours = outputs(lines, self.run(script, "--test-mode"))
        theirs = outputs(lines, self.read(f"{name}.golden"))
        mismatches = []
        for number, (line, got, golden) in enumerate(zip(lines, ours, theirs, strict=True), 1):
            if re.search(r"""(table|from) ["']\^""", line, re.IGNORECASE):
                continue  # Hypertable's index tables.
            expected = normalised(line, golden)
            if number in (differences or {}):
                unchanged, expected = expected, differences[number](expected)
                assert expected != unchanged, f"line {number} no longer differs"
            if normalised(line, got) != expected:
                mismatches.append(f"{number}: {line[:200]}\n  got {got}\n  not {expected}")
        assert not mismatches, "\n".join(mismatches)


def outputs(script_lines, transcript):
    """Returns what follows the echo of each line of a script."""
    found = [[]]
    for line in transcript.splitlines():
        is_echo = len(found) <= len(script_lines) and line == script_lines[len(found) - 1]
        # SHOW CREATE TABLE prints blank lines, and a script may have one next.
        if is_echo and not (line == "" and owes_blank_line(script_lines, found)):
            found.append([])
        else:
            found[-1].append(line)
    return found[1:]


def owes_blank_line(script_lines, found):
    output = found[-1]
    is_show = len(found) > 1 and script_lines[len(found) - 2].upper().startswith("SHOW CREATE")
    return is_show and (not output or output[-1].startswith(")"))


def normalised(statement, output):
    statement = statement.upper()
    if any(line.startswith(("Error: ", "Hypertable CRITICAL")) for line in output):
        return ERROR
    if not statement:
        return [line for line in output if line]
    if statement.startswith("SHOW CREATE"):
        return without_dropped_families([line.rstrip(";") for line in output if line])
    if statement.startswith("DESCRIBE"):
        return families_by_group("".join(output))
    if statement.startswith("SHOW TABLES"):
        return [line.upper() for line in output]
    if statement.startswith("GET LISTING"):
        return [line for line in output if not line.startswith("^")]
    return output


def without_dropped_families(lines):
    declared = {line.split()[0].rstrip(",") for line in lines}

    def live(match):
        return f"({', '.join(name for name in match[1].split(', ') if name in declared)})"

    return [re.sub(r"\((.*)\)", live, line) for line in lines]


def families_by_group(xml):
    def settings(family):
        pairs = {(item.tag.lower(), (item.text or "").strip()) for item in family.iter()}
        ignored = ("generation", "accessgroup")
        return {
            tag: text for tag, text in pairs if tag not in ignored and text not in ("", "false")
        }

    groups = {}
    for group in ElementTree.fromstring(xml).findall("AccessGroup"):
        families = [settings(family) for family in group.findall("ColumnFamily")]
        groups[group.get("name")] = [family for family in families if "deleted" not in family]
    return groups


@pytest.fixture
def folder(hql):
    return lambda name: Folder(hql, name)


def test_the_shell_script(folder):
    def keep_nanos(lines):
        return [line.replace(":13.000000000", ":13.000000001") for line in lines]

    def orange_first(lines):
        return [*lines[:-2], lines[-1], lines[-2]]

    differences = {
        **dict.fromkeys([81, 82, 83], keep_nanos),
        **dict.fromkeys([351, 360], orange_first),
        # `Red` is not added again, which leaves room for `256`.
        354: lambda _: ERROR,
        355: lambda lines: [line.replace(", Red)", ")") for line in lines if line != "  Red,"],
        367: lambda _: [],
        368: lambda groups: {**groups, "default": [{"name": "Pink"}, {"name": "256"}]},
        # A row's marker is listed once, not for each access group.
        471: lambda lines: lines[1:],
    }
    shell = folder("shell")
    shell.check_transcript("hypertable_test", differences)
    assert shell.read("hypertable_select_gz_test.output.gz") == shell.read(
        "hypertable_select_gz_test.golden"
    )


def test_indexes(folder):
    def without_deleted_row(lines):
        return [line for line in lines if not line.startswith("rowa2")]

    shell = folder("shell")
    shell.run("CREATE NAMESPACE '/tmp';")
    shell.check_transcript("indices_test", dict.fromkeys([166, 167, 483, 484], without_deleted_row))


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("create-alter", "hql-create-alter-table"),
        ("scan-limit", "ScanLimit_test"),
        ("issue719", "test"),
    ],
)
def test_transcripts(folder, name, script):
    folder(name).check_transcript(script)


@pytest.mark.parametrize(
    ("name", "script", "output", "golden"),
    [
        ("shell", "delete_test", "delete_test_output.tsv", "delete_test_golden.tsv"),
        (
            "shell",
            "field_separator_test",
            "field_separator_test_output.tsv",
            "field_separator_test.tsv",
        ),
        ("counter", "hql-counter-test", "hql-counter-test.output.1", "hql-counter-test.golden"),
        ("counter", "hql-counter-test", "hql-counter-test.output.2", "hql-counter-test.golden"),
    ],
)
def test_scripts_that_write_a_file(folder, name, script, output, golden):
    files = folder(name)
    files.run(files.read(f"{script}.hql"))
    assert files.read(output) == files.read(golden)


def test_loads_from_standard_input_and_gzip(folder):
    shell = folder("shell")
    shell.run("CREATE NAMESPACE '/test';")
    transcript = "".join(
        shell.run(shell.read(f"hypertable_ldi_stdin_test_{step}.hql"), "--test-mode")
        for step in ("load", "select")
    )
    shell.run("""CREATE TABLE t (TestColumnFamily);
        LOAD DATA INFILE ROW_KEY_COLUMN=rowkey 'hypertable_test.tsv.gz' INTO TABLE t;
        SELECT * FROM t INTO FILE 'out';""")
    assert transcript + shell.read("out") == shell.read("hypertable_ldi_select_test.golden")


def test_escapes(folder):
    shell = folder("shell")
    shell.run("""CREATE TABLE t (TestColumnFamily);
        LOAD DATA INFILE 'hypertable_escape_test.tsv' INTO TABLE t;
        SELECT * FROM t NO_ESCAPE INTO FILE 'out';""")
    assert shell.read("out") == shell.read("hypertable_escape_test.golden")


def test_load_into_a_file(folder):
    files = folder("issue720")
    files.run(files.read("test.hql"))
    header, *cells = (line.split("\t", 1)[1] for line in files.read("test.output").splitlines())
    assert header == "columnkey\tvalue"
    assert cells == files.read("test.golden").splitlines()[1:]


def test_qualifiers_with_spaces(folder):
    files = folder("issue842")
    files.run(files.read("create-table.hql") + "LOAD DATA INFILE 'data.tsv' INTO TABLE metrics;")
    key = files.read("data.tsv").splitlines()[1].split("\t")[0]
    script = f"""SELECT metric:'2012-05-14 00' FROM metrics WHERE ROW = '{key}';
        SELECT metric:"2012-05-14 00" FROM metrics WHERE ROW = '{key}';
        SELECT metric:^"2012-05-14" FROM metrics WHERE ROW = '{key}' CELL_LIMIT 1;"""
    assert files.run(script, "--silent") == files.read("test.golden")


def test_the_2009_tutorial_as_printed(hql):
    """Its access log is lost, which leaves the statements that need no loaded rows."""
    text = (SCRIPTS.parents[1] / "sources" / "hypertable-hql-tutorial.txt").read_text()
    hql.env["TZ"] = "PST8PDT,M3.2.0,M11.1.0"
    steps = re.findall(r"^hypertable> (.+;)\n(\nCREATE.+\n)?((?:(?!hypertable>).+\n)*)", text, re.M)
    steps = [
        step
        for step in steps
        if not step[0].lower().startswith(("select", "load", "source")) or ".org" in step[0]
    ]
    assert len(steps) == 20
    for statement, *printed in steps:
        done = hql.start("-e", statement, stderr=subprocess.STDOUT)
        assert done.stdout.split() == "".join(printed).replace(",\n)", "\n)").split(), statement
