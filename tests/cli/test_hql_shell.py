"""`colonnade hql`: scripts, the shell's own commands, errors and the terminal."""

import time

import pytest
from reach import both_ways
from terminal import Terminal
from test_completion import complete

pytestmark = both_ways

PROMPT = "hypertable> "
SETUP = "CREATE TABLE t (a); INSERT INTO t VALUES ('2020-01-01', 'r', 'a', 'v');\n"


def test_statements_end_only_at_an_unquoted_semicolon(hql):
    assert hql(r"""
        # It's a comment; really.
        CREATE TABLE t (
          help,
          source,  # Another's.
          print
        );;
        INSERT INTO t VALUES ('a;b', "help:it's;", 'x\';
# y'), ("c", 'print', "a\tb\\");
        SELECT help:/'s;/, print FROM t
        """) == [r"a;b help:it's; x\\';\n# y", r"c print a\\tb\\\\"]


def test_every_way_to_give_a_script(hql):
    hql(SETUP)
    hql.write("s.hql", "\ufeffSELECT *\r\nFROM t;\r\n")
    for args in (
        ["-e", "select * from T"],
        ["--exec", "source s.hql;"],
        ["--execute", ". ~/s.hql"],
        ["-f", "s.hql"],
        ["--command-file", "s.hql"],
    ):
        done = hql.run("", *args)
        assert (done.stdout, done.stderr) == ("r\ta\tv\n", "")


def test_batch_echoes_to_standard_error(hql):
    done = hql.run(SETUP + "  DELETE a\n   FROM t WHERE ROW = 'q';\nSELECT * FROM t", "--batch")
    assert done.stdout == "r\ta\tv\n"
    assert done.stderr == (
        f"{SETUP}DELETE a\nFROM t WHERE ROW = 'q';\n"
        "delete: row='q' family=1 ts=0\nSELECT * FROM t\n"
    )
    assert hql.run("DELETE * FROM t WHERE ROW = 'q';", "--silent").stderr == ""


def test_the_first_error_ends_a_script_and_gives_its_line(hql):
    hql.write("inner.hql", "\n\nSELECT *\nFROM missing;\nDROP TABLE t;")
    done = hql.start(stdin=SETUP + "source inner.hql\nDROP TABLE t;")
    assert done.returncode == 2
    assert done.stderr == (
        "Error: There is no table 'missing' in namespace '/' - HYPERTABLE table does not exist\n"
        "  in the statement at line 3 of inner.hql\n"
    )
    assert hql("EXISTS TABLE t") == ["true"]


def test_test_mode_echoes_and_carries_on(hql):
    done = hql.run("  nonsense;\nEXISTS TABLE t;\nquit\nEXISTS TABLE u;", "--test-mode")
    assert done.stdout == "nonsense;\nEXISTS TABLE t;\nfalse\n"
    assert done.stderr.startswith("Error: line 1, column 3: expected a statement")


def test_shell_commands(hql):
    assert hql(
        "SELECT *\n\\p\nFROM nothing \\c\nDROP\nclear\nsystem echo a; echo b;\n\\! echo c"
    ) == [
        "SELECT *",
        "a",
        "b",
        "c",
    ]
    assert hql.start(stdin="exit 7\nnonsense;").returncode == 7
    hql.write("loop.hql", "source loop.hql")
    assert "Does loop.hql run itself?" in hql.error("source loop.hql")
    assert hql("SHUTDOWN; nonsense;") == []


def test_help_covers_each_statement_that_it_lists(hql):
    listing = hql("help")
    assert hql("\\h") == hql("?") == hql("HELP;") == listing
    assert "Interpreter Commands" in listing
    statements = [line.split(" .")[0] for line in listing[listing.index("HQL Statements") :]]
    statements = [name for name in statements if name.isupper()]
    assert len(statements) > 20
    shown = hql("".join(f"help {name.lower()}\n" for name in statements))
    assert [
        line.split(":")[0] for line in shown if line.split(": ")[0] in statements and ": " in line
    ] == statements
    assert "No statement is called 'frob'" in hql.error("help frob")


def test_revisions_are_the_times_of_writing(hql):
    start = time.time_ns()
    hql(SETUP + "INSERT INTO t VALUES ('r', 'a', 'auto');")
    hql("INSERT INTO t VALUES ('2020-01-01', 'r', 'a:q', 'same'), ('2030-01-01', 'r', 'a', 'w')")
    hql("DELETE 'a:gone' FROM t WHERE ROW = 'r' TIMESTAMP '2001-01-01'")
    select = "SELECT * FROM t DISPLAY_REVISIONS DISPLAY_TIMESTAMPS"
    flags = ["--timestamp-format", "nanoseconds"]
    marked = hql(select + " RETURN_DELETES", *flags)
    assert [line for line in marked if "DELETE" not in line] == hql(select, *flags)
    cells = sorted(line.split(" ", 4) for line in marked)
    values = [cell[4].strip() for cell in cells]
    assert values == ["v", "auto", "same", "w", "DELETE CELL"]
    assert start < int(cells[0][0]) < int(cells[-1][0]) < time.time_ns()
    assert [revision == stamp for revision, stamp, *_ in cells] == [
        False,
        True,
        False,
        False,
        False,
    ]


def test_namespace_and_timestamp_flags(hql):
    hql("CREATE NAMESPACE n; USE n;" + SETUP)
    flags = ["--namespace", "n", "--timestamp-format", "nanoseconds"]
    assert hql("SELECT * FROM t DISPLAY_TIMESTAMPS", *flags) == ["1577836800000000000 r a v"]
    assert "no namespace '/m'" in hql.start("--namespace", "m").stderr


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("\nSELECT * FROM t\n  WHERE ROW = 'r", "line 3, column 15: this ' is never closed"),
        ("SELECT * FROM t WHERE ROW = \u2018r\u2019", "typographic quote"),
        ("SELECT refer-url FROM t", "needs quotes"),
        ("SELECT * FROM t LIMIT -1", "expected a number from 0"),
        ("SELECT * FROM t LIMIT 99999999999999999999", "expected a number from 0"),
        ("SELECT * FROM t LIMIT 1 LIMIT 2", "LIMIT is given twice"),
        ("SELECT * FROM t WHERE " + "(" * 100_000, "parentheses nest 32 deep at most"),
        ("SELECT * FROM t WHERE ROW = 'a' OR a = 'v'", "OR joins two column tests"),
        ("SELECT * FROM t WHERE ROW > 'a' AND ROW < 'c' OR ROW = 'x'", "OR joins"),
        ("SELECT * FROM t WHERE ROW = 'a' AND CELL = 'a','a'", "cannot be used together"),
        ("SELECT * FROM t WHERE 'a' < ROW > 'b'", "the start of the range is given twice"),
        ("SELECT * FROM t WHERE TIMESTAMP > '2020-01-01' AND TIMESTAMP = '2021-01-01'", "twice"),
        ("SELECT * FROM t WHERE EXISTS(a)", "EXISTS needs a qualifier"),
        ("INSERT INTO t VALUES ('2021-02-30', 'r', 'a', 'v')", "'2021-02-30' is not a time"),
        ("INSERT INTO t VALUES ('2300-01-01', 'r', 'a', 'v')", "years 1678 to 2261"),
        ("INSERT INTO t VALUES ('r', 'a')", "expected a value"),
        ("CREATE TABLE u (a TTL 1 TTL 2)", "TTL is given twice"),
        ("CREATE TABLE u (a BLOCKSIZE 1)", "BLOCKSIZE is an option of an access group"),
        ("CREATE TABLE u (a) COMPRESSOR 'rar'", "none|snappy"),
    ],
    ids=lambda text: text[:40],
)
def test_parse_errors_give_their_cause(hql, script, message):
    error = hql.error(script)
    assert message in error
    assert error.endswith(" - HYPERTABLE HQL parse error")


def test_the_prompt(colonnade):
    with Terminal(colonnade, "hql") as terminal:
        assert "Welcome to the HQL command interpreter.\n\nType" in terminal.expect(PROMPT)
        terminal.type("SELECT * FROM nothing; CREATE TABLE skipped (a);\n")
        terminal.expect("HYPERTABLE table does not exist")
        terminal.expect(PROMPT)
        terminal.type("EXISTS TABLE\n")
        terminal.expect("...> ")
        terminal.type("skipped; system printf 'wait%s' ing\n")
        terminal.expect("false")
        terminal.expect("waiting")
        terminal.expect(PROMPT)
        terminal.type("quit\n")
        assert terminal.status() == 0
    history = (colonnade.db.parent / ".colonnade_hql_history").read_text()
    assert "TABLE\\012skipped;" in history


def test_tab_completes_keywords_tables_and_families(colonnade, hql):
    hql("CREATE TABLE pages (referrer); INSERT INTO pages VALUES ('r', 'referrer', 'v');")
    with Terminal(colonnade, "hql") as terminal:
        terminal.expect(PROMPT)
        complete(terminal, "sele", "ct")
        complete(terminal, " * from pag", "es")
        complete(terminal, " where refe", "rrer")
        complete(terminal, " = 'v' KEYS", "_ONLY")
        terminal.type(";\r")
        terminal.expect("\nr\r\n")
