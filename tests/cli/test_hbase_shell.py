"""`colonnade hbase`: its syntax, commands and output shapes."""

import re
import subprocess
import time

import pytest
from reach import both_ways
from terminal import Terminal

pytestmark = both_ways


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


def test_filters(shell):
    for options, expected in {
        "FILTER => \"ValueFilter(=, 'binary:one')\"": ["one"],
        "FILTER => \"PrefixFilter('b') AND KeyOnlyFilter(true)\", LIMIT => 1": [
            r"\x00\x00\x00\x02"
        ],
        "FILTER => \"SingleColumnValueFilter('g', '', =, 'substring:AR', true, true)\"": [
            "two",
            "bare",
        ],
        "FILTER => \"InclusiveStopFilter('b2')\", REVERSED => true": ["y", "x"],
    }.items():
        assert values(shell(f"scan 't', {{{options}}}")) == expected, options
    assert values(shell("get 't', 'a', FILTER => 'TimestampsFilter(1, 3)'")) == ["one", "bare"]
    assert shell("count 't', FILTER => \"RowFilter(=, 'regexstring:\\\\d')\"") == ["2 row(s)"]


def test_variables(shell):
    script = """u = create 'u', 'f'; row = 'r'; u.put row, 'f:q', 'é'
                v = get_table 'u'; v.scan(FORMATTER => 'toString'); disable v; v.drop"""
    assert values(shell(script)) == ["é"]
    assert shell("exists 'u'") == ["Table u does not exist"]


def test_alter_changes_only_what_it_names(shell):
    assert shell("alter 't', {NAME => 'f', TTL => 'FOREVER'}, 'h', 'delete' => 'g'") == [
        "Updating all regions with the new schema...",
        "1/1 regions updated.",
        "Done.",
    ]
    lines = shell("alter 't', MAX_FILESIZE => 9; describe 't'")[3:]
    assert lines[:2] == ["Table t is ENABLED", "t, {TABLE_ATTRIBUTES => {MAX_FILESIZE => '9'}}"]
    assert re.match("{NAME => 'f', VERSIONS => '3'.*COMPRESSION => 'GZ'}", lines[3])
    assert lines[5].startswith("{NAME => 'h'") and lines[7] == "2 row(s)"
    assert shell(f"create 'u', {lines[3]}, {lines[5]}; describe 'u'")[3:] == lines[2:]

    shell("alter 't', 'g', NAME => 'f', VERSIONS => 1; alter 't', NAME => 'f', VERSIONS => 5")
    assert values(shell("get 't', 'a', {COLUMNS => ['f', 'g'], VERSIONS => 5}")) == ["two"]


def test_disable_truncate_and_drop(colonnade, shell):
    assert shell("disable 't'; disable 't'; is_enabled 't'; is_disabled 't'") == ["false", "true"]
    for command in ("scan 't'", "put 't', 'a', 'f:q', 1"):
        assert "ERROR: Table t is disabled!" in colonnade.fails("hbase", stdin=command)
    assert shell("enable 't'; major_compact 't'; count 't'") == ["4 row(s)"]
    assert shell("disable 't'; truncate 't'; count 't'") == [
        "Truncating 't' table (it may take a while):",
        "Disabling table...",
        "Truncating table...",
        "0 row(s)",
    ]
    assert shell("disable 't'; drop 't'; list") == ["TABLE", "0 row(s)"]


def test_namespaces(colonnade, shell):
    shell("create_namespace 'n'; create 'n:t', 'f'")
    assert shell("list_namespace") == ["NAMESPACE", "default", "hbase", "n", "3 row(s)"]
    assert shell("list; list_namespace_tables 'n'") == [
        *("TABLE", "n:t", "t", "2 row(s)"),
        *("TABLE", "t", "1 row(s)"),
    ]
    assert colonnade.sql("show databases") == [["default"], ["n"]]
    assert "has 1 tables" in colonnade.fails("hbase", stdin="drop_namespace 'n'")
    shell("disable 'n:t'; drop 'n:t'; drop_namespace 'n'")
    assert colonnade.sql("show databases") == [["default"]]


def test_snapshots_outlive_their_table_and_sql_follows_a_restore(colonnade, shell):
    colonnade.sql("""create external table t (k string, q string)
        stored by 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        with serdeproperties ('hbase.columns.mapping' = ':key,f:q')""")
    before = shell("scan 't', VERSIONS => 9")
    assert shell("snapshot 't', 's'; deleteall 't', 'a'") == []
    assert colonnade.sql("select count(*) from t") == [["3"]]
    assert "Disable it first" in colonnade.fails("hbase", stdin="restore_snapshot 's'")
    assert shell("disable 't'; restore_snapshot 's'; enable 't'; scan 't', VERSIONS => 9") == before
    assert colonnade.sql("select count(*) from t") == [["4"]]

    shell("disable 't'; drop 't'")
    heading, line, count = shell("list_snapshots")
    assert (heading, count) == ("SNAPSHOT  TABLE + CREATION TIME", "1 row(s)")
    assert re.fullmatch(r" s t \(\d{4}-\d\d-\d\d [\d:]{8} [+-]\d{4}\)", line)
    shell("clone_snapshot 's', 'u'; delete_snapshot 's'")
    assert shell("scan 'u', VERSIONS => 9") == before


def test_a_kill_leaves_each_change_whole_or_undone(colonnade, shell, tmp_path, reach):
    if reach == "url":
        pytest.skip("a server may finish the killed shell's command after the next has begun")
    whole = shell("snapshot 't', 's'; scan 't'")
    script = tmp_path / "script"
    script.write_text("truncate 't'; disable 't'; restore_snapshot 's'; alter 't', 'h'\n" * 10_000)
    for millis in range(0, 40, 5):
        command = colonnade.command("hbase", "-f", script)
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(millis / 1000)
            process.kill()
        assert shell("enable 't'; scan 't'") in (whole, ["ROW  COLUMN+CELL", "0 row(s)"])
    assert shell("clone_snapshot 's', 'u'; scan 'u'") == whole


def test_timestamps_print_as_local_time_on_request(colonnade, shell):
    colonnade.env["TZ"] = "UTC"
    done = colonnade.run("hbase", "--timestamp-format", "iso", "-e", "get 't', 'c'")
    assert "timestamp=1970-01-01T00:00:00.006, value=y" in done.stdout


def test_a_table_made_in_hql_counts_in_milliseconds_here(colonnade):
    colonnade.env["TZ"] = "UTC"
    script = """create table h (f, n counter);
        insert into h values ('1970-01-01 00:00:02.000000001', 'r', 'f:q', 'a'),
            ('1970-01-01 00:00:02.000000002', 'r', 'f:q', 'b'),
            ('1969-12-31 23:59:59.9999', 'r', 'f:q', 'old'), ('r', 'n', '40');"""
    colonnade.run("hql", stdin=script)

    def shown(commands):
        return re.findall(r"timestamp=(\S+), value=(.*)", colonnade.hbase(commands))

    everything = "get 'h', 'r', {COLUMN => 'f', VERSIONS => 9}"
    assert shown(everything) == [("2000", "b"), ("2000", "a"), ("-1", "old")]
    assert shown("scan 'h', FILTER => 'TimestampsFilter(2000)'") == [("2000", "b")]
    assert shown("put 'h', 'r', 'f:q', 'c', 2000; get 'h', 'r', TIMESTAMP => 2000") == [
        ("2000", "c")
    ]
    assert shown(f"delete 'h', 'r', 'f:q', 2000; {everything}") == [("-1", "old")]
    counted = colonnade.hbase("incr 'h', 'r', 'n', 2; get_counter 'h', 'r', 'n'")
    assert counted.count("COUNTER VALUE = 42") == 2
    colonnade.hbase("put 'h', 's', 'f:q', 'new', 3000")
    cell = colonnade.run("hql", "-e", "select f from h where row = 's' display_timestamps;").stdout
    assert cell == "1970-01-01 00:00:03.000000000\ts\tf:q\tnew\n"


def test_errors_name_their_cause_and_end_the_script(colonnade, shell):
    for command, cause in {
        "get 'x', 'a'": "Unknown table x!",
        "get 'ns:t', 'a'": "Unknown table ns:t!",
        "create 'flights', 'f'; scan 'flihgts'": "Unknown table flihgts! Did you mean 'flights'?",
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
        "scan 't', {FILTER => 'KeyOnlyFilter(1)'}": "position 15: expected true or false",
        "scan 't', {FILTER => \"PrefixFilter(\u2018a\u2019)\"}": "typographic quote",
        "scan 't', {FILTER => PrefixFilter.new('a')}": "objects are not supported",
        "scan 't', {LIMT => 1}": "LIMT",
        "grant 'u', 'RW'": "no command grant",
        "\n\ndrop 't'": "Table t is enabled. Disable it first.\nAt line 3. For usage try 'help",
        "u.scan": "u is no table",
        "import java.util.Date": "Ruby's import",
        "create 'u', '.f'": "cannot start with .",
        "create 'hbase:u', 'f'": "reserved",
        "alter 't', 'delete' => 'x'": "Unknown column family 'x'",
        "alter 't', 'delete' => ['f', 'g']": "at least one column family",
        "create_namespace 'a-b'": "Illegal namespace name",
        "drop_namespace 'default'": "Reserved namespace",
        "restore_snapshot 's'": "Unknown snapshot s!",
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
        terminal.type("list\r")
        assert '=> ["t"]\n' in terminal.expect("hbase> ")
        terminal.type("exit\r")
        assert terminal.status() == 0
