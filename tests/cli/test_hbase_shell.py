"""`colonnade hbase`: its syntax, commands and output shapes."""

import re

import pytest
from terminal import Terminal


@pytest.fixture
def shell(colonnade):
    """Runs commands on a small table, and returns the lines printed, without timings."""

    def run(script):
        lines = colonnade.hbase(script).splitlines()
        assert re.fullmatch(r"Took \d+\.\d{4} seconds", lines[-1])
        return [line for line in lines if not line.startswith("Took ")]

    assert run(
        """create 't', 'g', {NAME => 'f', VERSIONS => '3', COMPRESSION => 'GZ'}, SPLITS => ['m']
        put 't', 'a', 'f:q', 'one', 1; put 't', 'a', 'f:q', 'two', 2
        put 't', 'a', 'g', 'bare', 3  # A comment.
        put 't', 'b1', 'f:q', 10, 4
        put('t', 'b2', 'f:q',
            'x', 5)
        put 't', 'c', 'f:q', 'y', 6"""
    ) == ["Created table t"]
    return run


def keys(lines):
    return [line.split()[0] for line in lines if line.startswith(" ")]


def values(lines):
    return [line.partition("value=")[2] for line in lines if line.startswith(" ")]


def test_output_shapes(shell):
    assert shell("get 't', 'a'; get 't', 'none'; scan 't', {STARTROW => 'c'}") == [
        "COLUMN  CELL",
        " f:q timestamp=2, value=two",
        " g: timestamp=3, value=bare",
        "1 row(s)",
        "COLUMN  CELL",
        "0 row(s)",
        "ROW  COLUMN+CELL",
        " c column=f:q, timestamp=6, value=y",
        "1 row(s)",
    ]


def test_get_options(shell):
    for options, expected in {
        "'g'": ["bare"],
        "'g:', ['f:q']": ["two", "bare"],
        "{COLUMN => 'f:q', VERSIONS => 5}": ["two", "one"],
        "TIMESTAMP => 1": ["one"],
        "{TIMERANGE => [1, 3], VERSIONS => 2}": ["two", "one"],
        "{COLUMNS => ['g'], MAXLENGTH => 21}": ["ba"],
    }.items():
        assert values(shell(f"get 't', 'a', {options}")) == expected, options


def test_scan_options(shell):
    for options, expected in {
        "COLUMNS => 'f', LIMIT => 2": ["a", "b1"],
        "STARTROW => 'b', STOPROW => 'c'": ["b1", "b2"],
        "STARTROW => 'c', STOPROW => 'c'": ["c"],
        "STARTROW => 'c', STOPROW => 'b'": [],
        "STARTROW => 'b2', STOPROW => 'a', REVERSED => true": ["b2", "b1"],
        "ROWPREFIXFILTER => 'b', STARTROW => 'c', REVERSED => true, CACHE => 9": ["b2", "b1"],
    }.items():
        assert keys(shell(f"scan 't', {{{options}}}")) == expected, options


def test_bytes_in_and_out(shell):
    script = r"""put 't', "\xFF\0", 'f:q', "é\n\\\101"; put 't', "\xFF\0", 'g:q', 'it\'s\n'
                 scan 't', {ROWPREFIXFILTER => "\xFF"}"""
    lines = shell(script)
    assert keys(lines) == [r"\xFF\x00"] * 2
    assert values(lines) == [r"\xC3\xA9\x0A\x5CA", r"it's\x5Cn"]


def test_deletes(shell):
    assert values(shell("delete 't', 'a', 'f:q'; get 't', 'a', 'f'")) == ["one"]
    assert values(shell("deleteall 't', 'a', 'f:q'; get 't', 'a'")) == ["bare"]
    assert "type=DeleteColumn" in "".join(shell("scan 't', {RAW => true, VERSIONS => 9}"))
    script = "deleteall 't', 'a'; deleteall 't', {ROWPREFIXFILTER => 'b'}; scan 't'"
    assert keys(shell(script)) == ["c"]


def test_counters_and_appends(shell):
    script = """get_counter 't', 'n', 'f:n'; incr 't', 'n', 'f:n'; incr 't', 'n', 'f:n', -3
                get_counter 't', 'n', 'f:n'; append 't', 'c', 'f:q', 'z'"""
    assert shell(script) == [
        "No counter found at specified coordinates",
        "COUNTER VALUE = 1",
        "COUNTER VALUE = -2",
        "COUNTER VALUE = -2",
        "CURRENT VALUE = yz",
    ]
    assert values(shell("get 't', 'n', 'f:n:toLong'")) == ["-2"]


def test_table_commands(shell):
    script = (
        "create 'u', NAME => 'f', TTL => 90000; list 't.*'; exists 'x'; count 't', INTERVAL => 3"
    )
    assert shell(script) == [
        "Created table u",
        "TABLE",
        "t",
        "1 row(s)",
        "Table x does not exist",
        "Current count: 3, row: b2",
        "4 row(s)",
    ]
    assert "TTL => '90000 SECONDS (1 DAY 1 HOUR)'" in shell("describe 'u'")[3]


def test_errors_name_their_cause_and_end_the_script(colonnade, shell):
    for command, cause in {
        "get 'x', 'a'": "Unknown table x!",
        "create 't', 'f'": "Table already exists: t!",
        "create 'ns:t', 'f'": "Unknown namespace ns!",
        "create 'bad name', 'f'": "bad name",
        "put 't', 'a', 'nope:q', 1": "nope",
        "put 't', 'a'": "Usage: put 't'",
        "get_counter 't', 'c', 'f:q'": "Field is not a long, it's 1 bytes wide",
        "get 't' 'a'": "line 1, column 9: expected a comma",
        "get 't', 010": "write '010'",
        "scan \u2018t\u2019": "typographic quote",
        "put 't\u2019,\u2019a','f:q','v'": "typographic quote",
        "scan 't', {FILTER => 'KeyOnlyFilter()'}": "FILTER is not supported",
        "scan 't', {LIMT => 1}": "LIMT",
        "disable 't'": "disable is not supported",
        "scan " + "[" * 100_000: "limit of 32",
    }.items():
        assert cause in colonnade.fails("hbase", stdin=command + "\nput 't', 'z', 'f:q', 1")
    assert keys(shell("get 't', 'z'")) == []


def test_a_terminal_gets_padded_columns_and_survives_errors(colonnade, shell):
    with Terminal(colonnade, "hbase") as terminal:
        terminal.expect("hbase> ")
        terminal.type("get 't\u2019, 1\r")
        assert "typographic" in terminal.expect("hbase> ")
        terminal.type("get 't', 'c'\r")
        assert f"{' f:q':<20} timestamp=6, value=y\n" in terminal.expect("hbase> ")
        terminal.type("exit\r")
        assert terminal.status() == 0
