"""Text, typed files, and Colonnade's own tables as inputs."""

import datetime
import decimal
import gzip

import pyarrow as pa
import pytest
from generate_support import Tablespace
from pyarrow import orc, parquet

CSV = {"separatorChar": ",", "quotesChar": '"'}
MYSQL = CSV | {"escapeChar": "\\", "nullString": "\\N"}


@pytest.mark.parametrize(
    ("specs", "text", "rows"),
    [
        ({}, 'a\t"b"\r\n\n\t\\N', [("a", '"b"'), ("", "\\N")]),
        ({"skipHeader": True}, "\ufeffk\tv\na\tb\n", [("a", "b")]),
        ({"nullString": "-"}, "-\t--\n", [(None, "--")]),
        ({"nullString": ""}, "\t \n", [(None, None)]),
        ({"separatorChar": "§"}, "¢§ b\n", [("¢", " b")]),
        ({"quotesChar": "\0", "escapeChar": None}, "a\0\tb\n", [("a\0", "b")]),
        ({"escapeChar": "\\"}, "a\\\tb\t\\\\\n", [("a\tb", "\\")]),
        (CSV, '"a,""b""",5" disk\r\n "c" ,""\n', [('a,"b"', '5" disk'), ("c", "")]),
        (CSV, '"a\n\nb",c\n', [("a\n\nb", "c")]),
        (CSV | {"escapeChar": '"'}, '"a""b",c\n', [('a"b', "c")]),
        (CSV | {"quotesChar": "'", "strictQuotes": True}, "'a',b\n", [("a", None)]),
        (MYSQL, '\\N,"\\\\N"\n"a\\"b",\\\\N\n', [(None, "\\N"), ('a"b', "\\N")]),
        ({"fixedWidthFields": [0, 2, 1, 4]}, "aé b \nabcd\n", [("aé ", "é b "), ("abc", "bcd")]),
        ({"fixedWidthFields": [0, 1, 2, 4], "nullString": "?"}, "a  ? \n", [("a ", None)]),
    ],
)
def test_text_formats(gen, specs, text, rows):
    table = gen.table(gen.text(text, **specs), schema="k:string,v:string")
    space = gen.run(table, partitions=2)
    assert sorted(space.rows(), key=repr) == sorted(rows, key=repr)
    assert "NULL" not in space.messages


def test_fields_that_do_not_parse_become_null_and_are_reported(gen):
    good = "a\t +7 \t-9223372036854775808\t0.1\t1e3\tTRUE\nb\t\t\t\tNaN\t0\n"
    bad = "c\t1.5\t9223372036854775808\tx\t1,5\tyes\nd\t2147483648\ne\t1\t1\t1\t1\t1\t1\n"
    schema = "k:string, i:int, l:long, f:float, d:double, b:boolean"
    space = gen.run(gen.table(good, bad, schema=schema))
    assert space.rows() == [
        ("a", 7, -(2**63), 0.10000000149011612, 1000.0, 1),
        ("b", None, None, None, None, 0),
        ("c", None, None, None, None, None),
        ("d", None, None, None, None, None),
        ("e", 1, 1, 1.0, 1.0, 1),
    ]
    where = gen.folder / "file2"
    assert (
        f"10 fields became NULL. The first: {where}, line 1: i cannot hold '1.5'" in space.messages
    )
    assert f"more fields than the schema, which were left out. The first: {where}, line 3" in (
        space.messages
    )


def test_part_of_a_fixed_width_number_is_not_a_number(gen):
    space = gen.run(gen.table(gen.text("a 12\nb 1\n", fixedWidthFields=[0, 0, 1, 3])))
    assert space.rows() == [("a", 12), ("b", None)]
    assert "line 2: the line is too short for v" in space.messages


def test_bytes_that_are_not_utf8_are_replaced(gen):
    space = gen.run(gen.table(gen.text(b"\xe9a\t1\n\xe9b\t2\n\xf4\x8f\xbf\xbf\t3\n")), partitions=3)
    assert space.by_shard() == [[("\ufffda", 1)], [("\ufffdb", 2)], [("\U0010ffff", 3)]]
    assert "2 texts had bytes that are not UTF-8" in space.messages


def test_quoted_newlines_across_many_chunks(gen):
    rows = [(f'line\n"{i}",\n', i) for i in range(40_000)]
    text = "".join('"{}",{}\n'.format(k.replace('"', '""'), v) for k, v in rows)
    space = gen.run(gen.table(gen.text(text, **CSV)), partitions=3)
    assert space.rows("SELECT * FROM t ORDER BY v") == rows


@pytest.mark.parametrize(
    ("specs", "content", "message"),
    [
        (CSV, 'a,1\n"b,2\n', "line 2: a quoted field is never closed"),
        (MYSQL, '"a\nb",1\n', "line 1: a quoted field is never closed"),
        (CSV, '"a"b,1\n', "line 1: text follows the closing quote"),
        ({"separatorChar": "||"}, "", "separator must be one character"),
        ({"fixedWidthFields": [0, 1, 2]}, "", "Fixed-width field 2"),
        ({"fixedWidthFields": [0, 1]}, "", "2 columns, but the fixed widths give 1"),
        ({"skipHeader": True}, "k\tv\ra\t1\r", "lines end in CR alone"),
        ({}, b"SEQ\x06...", "SequenceFile. Export it"),
        ({}, gzip.compress(b"a\t1\n" * 999, mtime=0)[:-9], "gzip data ends too early"),
    ],
)
def test_bad_text_is_refused(gen, specs, content, message):
    assert message in gen.fails(gen.table(gen.text(content, **specs)))
    assert list(gen.output.iterdir()) == []


def test_folders_patterns_and_gzip(gen):
    gen.file("h\na\t1\n", "in/part-0")
    gen.file(gzip.compress(b"h\nb\t2\n"), "in/sub/part-1.gz")
    gen.file("", "in/z-empty")
    for hidden in ("in/_SUCCESS", "in/.part-0.crc", "more/_x.tsv"):
        gen.file("h\nhidden\t0\n", hidden)
    gen.file("h\nc\t3\n", "more/c.tsv")
    gen.file("h\nd\t4\n", "more/d[1].txt")
    paths = [f"file://{gen.folder}/in", f"{gen.folder}/mor?/*.{{tsv,csv}}"]
    paths.append(f"{gen.folder}/more/d[1].txt")
    space = gen.run(gen.table({"paths": paths, "inputSpecs": {"skipHeader": True}}))
    assert space.rows() == [("a", 1), ("b", 2), ("c", 3), ("d", 4)]
    assert "No file or folder matches" in gen.fails(gen.table({"paths": [f"{gen.folder}/*.no"]}))
    assert "not a local path" in gen.fails(gen.table({"paths": ["hdfs://localhost/in"]}))


@pytest.mark.parametrize(("kind", "module"), [("PARQUET", parquet), ("ORC", orc)])
def test_typed_files(gen, kind, module):
    columns = {
        "K": ["a", "b"],
        "big": [2**40, 5],
        "price": [decimal.Decimal("1.25"), None],
        "day": [datetime.date(2012, 1, 31), None],
        "tags": [["x"], []],
        "ok": [True, False],
    }
    path = gen.folder / "typed"
    module.write_table(pa.table(columns), path)
    space = gen.run(gen.table({"inputType": kind, "paths": [str(path)]}, schema=None), partitions=2)
    assert space.by_shard() == [
        [("a", 2**40, 1.25, "2012-01-31", '["x"]', 1)],
        [("b", 5, None, None, "[]", 0)],
    ]
    unnamed = {"paths": [str(path)]}
    space = gen.run(gen.table(unnamed, "7\t8\tc\n", schema="big:int,price:string,k:string"))
    assert space.rows() == [(None, "1.25", "a"), (5, None, "b"), (7, "8", "c")]
    assert f"{path}, row 1: big cannot hold '{2**40}'" in space.messages
    assert "There is no column v in" in gen.fails(gen.table(unnamed))


@pytest.fixture
def sales(colonnade):
    colonnade.sql(
        "CREATE DATABASE shop; CREATE TABLE shop.sales (k STRING, v INT, made TIMESTAMP, b BINARY);"
        "INSERT INTO shop.sales VALUES ('a', 1, '2012-01-02 03:04:05.5', 'x'),"
        "('b', 2, NULL, NULL), ('c', 3, NULL, NULL);"
    )
    return {"inputType": "HIVE", "hiveDbName": "shop", "hiveTableName": "sales"}


def test_tables_and_queries(gen, colonnade, sales):
    table = gen.table(sales | {"hiveFilter": 'k != "b"'}, schema="k:string,made:string,b:string")
    assert gen.run(table, partitions=2).by_shard() == [
        [("a", "2012-01-02 03:04:05.5", "x")],
        [("c", None, None)],
    ]
    assert "b is BINARY" in gen.fails(gen.table(sales, schema=None))
    query = "SELECT k, v * 1.5 AS w, NULL AS n FROM shop.sales ORDER BY v DESC"
    space = gen.simple("-it", "HIVE", "--hiveQuery", query, "-pby", "k", "-p", 1)
    assert space.rows() == [("c", 4.5, None), ("b", 3.0, None), ("a", 1.5, None)]
    assert gen.run(gen.table(sales | {"hiveFilter": "v > 9"}), partitions=2).by_shard() == [[]]

    writing = {"inputType": "HIVE", "hiveQuery": "DROP TABLE shop.sales"}
    assert "must be a query" in gen.fails(gen.table(writing))
    assert colonnade.sql("SELECT count(*) FROM shop.sales") == [["3"]]


def test_a_table_through_a_server(gen, colonnade, sales, serve):
    server = serve(users={"ann": ("secret", "read:shop"), "bob": ("secret", "read:default")})
    flags = ["-it", "HIVE", "-hdb", "shop", "-htn", "sales", "-hfl", "v < 3", "-s", "k:string"]
    flags += ["-tb", "s", "-t", "t", "-pby", "k", "-p", 1, "-o", gen.output]
    colonnade.db = f"colonnade://bob:secret@{server.host}:{server.ports['http']}"
    assert "shop" in colonnade.fails("tablespace simple-generate", *flags)
    colonnade.db = colonnade.db.replace("bob", "ann")
    colonnade.run("tablespace simple-generate", *flags)
    assert Tablespace(gen.output / "s", "").rows() == [("a",), ("b",)]


def test_a_missing_database_is_not_created(gen, colonnade):
    assert "There is no database" in gen.fails(
        gen.table({"inputType": "HIVE", "hiveTableName": "x"})
    )
    assert not colonnade.db.exists()


@pytest.mark.parametrize("kind", ["TUPLE", "CASCADING"])
def test_java_formats_are_refused_with_advice(gen, kind):
    table = gen.table({"inputType": kind, "paths": ["x"], "cascadingColumns": "a,b"})
    assert "Export the data as Parquet" in gen.fails(table)
