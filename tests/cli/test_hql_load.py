"""LOAD DATA INFILE, DUMP TABLE and INTO FILE."""

import gzip
import random
import re

import pytest
from reach import both_ways

pytestmark = both_ways

CREATE = "CREATE TABLE t (a, b);"
ROWS = "# key\ta\tb:q\nr1\t1\t2\nr2\t\t3\n"
CELLS = ["r1 a 1", "r1 b:q 2", "r2 b:q 3"]


def load(options="", name="in"):
    return f"LOAD DATA INFILE {options} '{name}' INTO TABLE t;"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("", ROWS),
        ("", ROWS.replace("\n", "\r\n")),
        ("", ROWS.replace("\n", "\r\n").replace("\r", "", 1)),
        ("", "\ufeff\n \n" + ROWS.replace("\n", "\n\n").rstrip()),
        ("", gzip.compress(ROWS.encode(), mtime=0)),
        ("", "#key\ta\tb:q\nr1\t1\t2\nr2\tNULL\t3\nr3\t\\N\t\n"),
        ("", "\t\t\n" + ROWS + "\t\t\n\t\n"),
        ("FS=','", ROWS.replace("\t", ",")),
        ("ROW_KEY_COLUMN=key NO_LOG", "a\tkey\tb:q\n1\tr1\t2\n\tr2\t3\n"),
        ("IGNORE_UNKNOWN_COLUMNS", "#key\tc\ta\tb:q\nr1\tx\t1\t2\nr2\tx\t\t3\n"),
        ("HEADER_FILE='file://header'", ROWS.split("\n", 1)[1]),
        ("", "r1\ta\t1\nr2\tb:q\t3\nr1\tb:q\t2\n"),
        (
            "ROW_KEY_COLUMN=x",
            "rowkey\tcolumnkey\tvalue\r\nr1\ta\t1\r\nr2\tb:q\t3\r\nr1\tb:q\t2\r\n",
        ),
        (
            "IGNORE_UNKNOWN_CFS",
            "7\tr1\ta\t1\n-7\tr2\tb:q\t3\n2020-01-01T01:02\tr1\tb:q\t2\n7\tr\tc\t1",
        ),
        ("", "r9\t\t\tDELETE\nr1\ta\t1\nr2\ta:x\t0\nr2\tb:q\t3\nr2\ta\t\tDELETE\nr1\tb:q\t2\n"),
    ],
)
def test_forms_of_one_file(hql, options, text):
    hql.write("in", text)
    hql.write("header", "#key\ta\tb:q\n")
    done = hql.run(CREATE + load(options) + "SELECT * FROM t;", "--silent")
    assert (done.stdout.replace("\t", " ").splitlines(), done.stderr) == (CELLS, "")


def test_key_and_timestamp_options(hql):
    hql.write("in", "#a\tn\twhen\tb\nx\t7\t1970-01-01 00:00:01:5\tv\n")
    options = 'ROW_KEY_COLUMN="%-3a"+"%03n"+"%2n" TIMESTAMP_COLUMN=when'
    assert hql(CREATE + load(options) + "DUMP TABLE t") == ["1000000005 x   007  7 b v"]
    hql.write("in", "#a\tb\nx\t1\nx\t2\n")
    lines = hql(
        f"DROP TABLE t; {CREATE} {load('DUP_KEY_COLS ROW_UNIQUIFY_CHARS=9')} SELECT a FROM t"
    )
    assert len(set(lines)) == 2
    assert all(re.fullmatch(r"x \w{9} a x", line) for line in lines)


def test_repeated_rows_become_versions_in_the_order_of_the_file(hql):
    count = 150_000
    hql.write("in", "#key\ta\n" + "".join(f"r{i % 3}\t{i}\n" for i in range(count)))
    assert hql(CREATE + load() + "SELECT * FROM t", "--threads", "4") == [
        f"r{row} a {i}" for row in range(3) for i in reversed(range(row, count, 3))
    ]


def test_each_skipped_line_is_reported_in_order(hql):
    lines = [f"r{i}\t{i}\tvalue\n" for i in range(100_000)]
    causes = {
        3: ("r\t1\n", "it has 2 fields, not 3"),
        30_000: ("r\t1\tv\tDELETE\n", "it has 4 fields, not 3"),
        60_000: ("\t1\tv\n", "its row key is empty or NULL"),
        60_001: ("#key\twhen\ta\n", "it repeats the header"),
        100_001: ("r\tnoon\tv\n", "'noon' is not a time"),
    }
    for number, (line, _) in causes.items():
        lines[number - 2] = line
    hql.write("in", "#key\twhen\ta\n" + "".join(lines))
    script = CREATE + load("TIMESTAMP_COLUMN=when") + "SELECT * FROM t;"
    done = hql.run(script, "--silent", "--threads", "4")
    assert done.stdout.count("\n") == 100_000 - len(causes)
    *warnings, summary = done.stderr.splitlines()
    for warning, (number, (_, cause)) in zip(warnings, causes.items(), strict=True):
        assert warning.startswith(f"Warning: in, line {number}: skipped, because {cause}")
    assert summary == "Warning: 5 lines were skipped."


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ("", "r\ta\t1\n" * 90_000 + "r\tc\t1\n", "in, line 90001: Unknown column family 'c'"),
        ("", "#key\ta\tc\nr\t1\t2\n", "in, line 1: Unknown column family 'c'"),
        ("", "r\ta\t1\n" + "r" * 40_000 + "\ta\t1\n", "line 2: the row key has 40000 bytes"),
        ("", "r\tn\t1\nr\tn\tone\n", "line 2: a counter takes n, +n, -n or =n, not 'one'"),
        ("", gzip.compress(ROWS.encode() * 9, mtime=0)[:-9], "ends too early"),
        ("", ROWS.replace("\t", ";"), "add FS=';'"),
        ("", "key,a,b\nr,1,2\n", "add FS=','"),
        ("", "key\ta\tb\tn\nr\t1\t2\t3\n", "neither a header"),
        ("", ROWS.replace("\n", "\t\n"), "field 4 of the header has no name"),
        ("", '"r"\t"a"\t"1"\t"2"\n', "Fields cannot be quoted"),
        ("", "1.5E+18\tr\ta\t1\n", "'1.5E+18' is not a time"),
        ("", "#key\ta\ta\nr\t1\t2\n", "names 'a' twice"),
        ("", ROWS.replace("\n", "\r"), "bare carriage return"),
        ("", ROWS.encode("utf-16"), "UTF-16"),
        ("", ROWS.encode("utf-16-le"), "UTF-16"),
        ("ROW_KEY_COLUMN=id", ROWS, "the header has no field 'id'"),
        ("HEADER_FILE='missing'", ROWS, "Cannot open"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failed_load_changes_nothing(hql, options, text, message):
    hql.write("in", text)
    assert message in hql.error("CREATE TABLE t (a, b, n COUNTER);" + load(options))
    assert hql("SELECT * FROM t") == []


def test_standard_input(hql):
    many = "".join(f"s{i}\t{i}\t\n" for i in range(50_000))
    done = hql.run(f"{CREATE}\n{load(name='-')}\n{ROWS}{many}")
    assert done.stderr.startswith("\nLoad complete.\n")
    assert "Total inserts:  50003\n" in done.stderr

    done = hql.start("-e", load(name="-"), stdin=gzip.compress(ROWS.encode()))
    assert "Total inserts:  3\n" in done.stderr
    assert hql("SELECT * FROM t WHERE ROW = 'r2'") == ["r2 b:q 3"] * 2


def test_an_empty_file_loads_nothing(hql):
    hql.write("in", "")
    assert "Total inserts:  0\n" in hql.run(CREATE + load()).stderr


def test_a_dump_restores_any_bytes(hql):
    rng = random.Random(1)
    pieces = [b"\\\\", b"\\n", b"\\t", b"\\0", b"\\\\N", b"\r", b"#", b":", b"\xff", b"long text "]

    def text():
        return b"".join(rng.choices(pieces, k=rng.randrange(5)))

    lines = {b"%d\tr%b\ta:q%b\t%b" % (i, text(), text(), text()) for i in range(-500, 500)}
    hql.write("in", b"#timestamp\trow\tcolumn\tvalue\n" + b"\n".join(lines) + b"\n")
    done = hql.run(f"""{CREATE} {load()} DUMP TABLE t BUCKETS 20 INTO FILE 'dump.gz'; DROP TABLE t;
        LOAD DATA INFILE 'dump.gz' INTO FILE 'copy'; {CREATE} {load(name="copy")} DUMP TABLE t;""")
    assert set(done.stdout.encode(errors="surrogateescape").split(b"\n")[:-1]) == lines


def test_into_file_forms(hql):
    hql.write("in", "#key\twhen\ta:q\nr\t5\tx\\ty\n")
    done = hql.run("LOAD DATA INFILE TIMESTAMP_COLUMN=when 'in' INTO FILE 'in';")
    assert hql.read("in") == "timestamp\trowkey\tcolumnkey\tvalue\n5\tr\ta:q\tx\\ty\n"
    assert "Resends" not in done.stderr
    hql(CREATE + load())
    for statement, expected in {
        "SELECT * FROM t KEYS_ONLY": "#row\nr\n",
        "SELECT * FROM t FS=','": "#row,column,value\nr,a:q,x\ty\n",
        "DUMP TABLE t COLUMNS a NO_TIMESTAMPS": "#row\tcolumn\tvalue\nr\ta:q\tx\\ty\n",
        "DUMP TABLE t COLUMNS b": "#timestamp\trow\tcolumn\tvalue\n",
    }.items():
        assert hql(f"{statement} INTO FILE '~/out'") == []
        assert hql.read("out") == expected


def test_a_failed_statement_leaves_its_output_file_as_it_was(hql):
    hql.write("out", "precious")
    hql.write("in", "r\ta\t1\n" * 90_000 + "r\t\t1\n")
    assert "line 90001" in hql.error("LOAD DATA INFILE 'in' INTO FILE 'out'")
    assert hql.read("out") == "precious"
    assert {path.name for path in hql.folder.iterdir()} - {"server.log"} == {"db", "in", "out"}
    assert "No space left" in hql.error(CREATE + "SELECT * FROM t INTO FILE '/dev/full'")
    assert "not a local file" in hql.error("SELECT * FROM t INTO FILE 'hdfs://x/y'")
