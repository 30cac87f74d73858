"""Options, help, completion, and what a wrong command line is told."""

import subprocess

import pytest
from terminal import Terminal


@pytest.fixture
def program(colonnade, tmp_path):
    """Runs the program with exactly these arguments."""

    def run(*args):
        options = {"capture_output": True, "text": True, "env": colonnade.env, "cwd": tmp_path}
        return subprocess.run([colonnade.program, *args], input="", check=False, **options)

    return run


@pytest.mark.parametrize("dash", ["-", "--"])
def test_hives_options_take_one_dash_or_two(colonnade, tmp_path, dash):
    colonnade.sql("create database d")
    (tmp_path / "first.sql").write_text("create table t as select ${a} as n; set hivevar:c=3")
    (tmp_path / "second.sql").write_text("insert into t values (${c});")
    flags = [f"{dash}hivevar", "a=1", f"{dash}define", "b=2", f"{dash}database", "d"]
    flags += [f"{dash}hiveconf", "hive.cli.print.header=true"]
    flags += ["-i", tmp_path / "first.sql", "-i", tmp_path / "second.sql"]
    done = colonnade.run("sql", *flags, "-e", "select sum(n) + ${b} as total from d.t")
    assert done.stdout == "total\n6\n"


def test_verbose_prints_each_statement_and_a_value_keeps_its_dash(colonnade):
    done = colonnade.run("sql", "-v", "-e", "select 1;\n select 2")
    assert done.stdout == "select 1\n1\nselect 2\n2\n"
    assert "Cannot open -hiveconf" in colonnade.fails("sql", "-f", "-hiveconf")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("sql -hiveconv a=b", "There is no option '--hiveconv'. Did you mean '--hiveconf'?"),
        ("sqll", "Did you mean 'sql'?"),
        ("help nope", "There is no command 'nope'"),
        ("hbase script.rb", "Give a script with -f FILE"),
        ("sql --format xml", "give one of table, tsv, csv, json, not 'xml'"),
        ("sql --threads 0", "give a number from 1 to 1024, not '0'"),
        ("tablespace generate -tf hdfs://a/b -o out", "give a local path"),
        ("tablespace generate -tf file://a/b -o out", "file://a/b names a machine"),
    ],
)
def test_a_wrong_command_line_names_its_cause_and_does_nothing(program, tmp_path, words, cause):
    done = program(*words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_address_without_its_scheme_makes_no_folder(colonnade, program, tmp_path):
    colonnade.env["COLONNADE_DB"] = "localhost:1"
    for flags in [], ["--db", "localhost:1"]:
        done = program("sql", *flags)
        assert done.returncode == 1
        assert "For a server write colonnade://localhost:1" in done.stderr
    assert "needs the database's folder, not an address" in program("serve").stderr
    assert list(tmp_path.iterdir()) == []


def test_a_missing_hql_script_is_not_called_a_bad_command(program):
    done = program("hql", "-f", "missing.hql")
    assert done.returncode == 2
    assert done.stderr == "Error: Cannot open missing.hql: No such file or directory\n"


def test_each_command_has_help_and_completes(program):
    def words_after(*words):
        lines = program("complete-words", *words).stdout.splitlines()
        return [line.split("\t")[0] for line in lines]

    commands = words_after("")
    assert {"sql", "serve", "check"} <= set(commands)
    for command in commands:
        text = program("help", command).stdout
        assert f"Usage: colonnade {command}" in text
        assert "Excludes" not in text
    assert words_after("sql", "--hive") == ["--hivevar", "--hiveconf"]
    assert words_after("sql", "--format", "t") == ["table", "tsv"]
    assert program("-V").stdout == program("--version").stdout != ""


def test_what_a_mistyped_name_creates_is_announced(colonnade):
    with Terminal(colonnade, "sql") as terminal:
        terminal.expect(f"Created the database {colonnade.db}")
        terminal.expect("> ")
    mapped = """create external table {} (k string, v string)
        stored by 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        with serdeproperties ('hbase.columns.mapping' = ':key,f:v')
        tblproperties ('hbase.table.name' = 'flihgts')"""
    assert "no wide table 'flihgts'" in colonnade.run("sql", "-e", mapped.format("a")).stderr
    assert colonnade.run("sql", "-e", mapped.format("b")).stderr == ""
    assert "Did you mean 'count'?" in colonnade.fails("sql", "-e", "select cont(*) from a")


def test_orc_is_loaded_only_for_a_command_that_needs_it(colonnade, tmp_path):
    colonnade.env["LD_DEBUG"] = "files"
    assert "liborc" not in colonnade.run("sql", "-e", "select 1").stderr
    export = f"insert overwrite directory '{tmp_path}/out' stored as orc select 1"
    assert "liborc" in colonnade.run("sql", "-e", export).stderr
