"""Hive's text formats, which LOAD DATA and external tables must read alike."""

import gzip

import pytest

SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.{}'"


@pytest.fixture
def read(colonnade, tmp_path):
    """Gives the rows of a table that is declared so, as lines of values separated by `|`."""

    def rows(columns, clauses, data, properties="'a'='b'"):
        folder = tmp_path / "in"
        folder.mkdir(exist_ok=True)
        (folder / "data").write_bytes(data if isinstance(data, bytes) else data.encode())
        lines = colonnade.sql(f"""
            DROP TABLE e; DROP TABLE m;
            CREATE EXTERNAL TABLE e ({columns}) {clauses} LOCATION '{folder}'
              TBLPROPERTIES ({properties});
            CREATE TABLE m ({columns}) {clauses} TBLPROPERTIES ({properties});
            LOAD DATA INPATH '{folder}' INTO TABLE m;
            SELECT * FROM e; SELECT * FROM m""")
        half = len(lines) // 2
        assert lines[:half] == lines[half:]
        return ["|".join(line) for line in lines[:half]]

    return rows


def test_no_delimited_field_is_an_error(read, colonnade, tmp_path):
    data = '1\1a\1extra\r\n\\N\1\\N\n\1\nx\n\n9999999999\1"q"'
    expected = ["1|a", "NULL|NULL", "NULL|", "NULL|NULL", "NULL|NULL", 'NULL|"q"']
    assert read("n int, s string", "", data) == expected
    done = colonnade.run("sql", "-e", f"LOAD DATA INPATH '{tmp_path}/in/d*' INTO TABLE m")
    assert "2 fields did not parse" in done.stderr
    assert "line 4, column n: 'x' is not a valid int" in done.stderr


def test_escapes_and_the_null_text(read):
    clauses = r"ROW FORMAT DELIMITED FIELDS TERMINATED BY '44' ESCAPED BY '\\' NULL DEFINED AS '-'"
    data = "1,a\\,b\n-,\\-\n3,c\\\\,d\n"
    assert read("n int, s string", clauses, data) == ["1|a,b", "NULL|-", "3|c\\"]
    takes_rest = "'serialization.last.column.takes.rest'='true'"
    assert read("n int, s string", clauses, "1,a,b\n", takes_rest) == ["1|a,b"]


def test_nested_values(read):
    columns = (
        "a array<int>, m map<int,array<string>>, s struct<x:int,y:date>, u uniontype<int,string>"
    )
    data = "1\2\\N\2x\0011\3a\4b\0021\3c\2x\3d\0022\0015\0011\2t\n\1\1\1\n"
    assert read(columns, "", data) == [
        '[1,null,null]|{1:["a","b"],2:null}|{"x":5,"y":null}|{1:"t"}',
        '[]|{}|{"x":null,"y":null}|NULL',
    ]


def test_headers_and_footers_of_a_large_gzipped_file(read):
    numbers = [str(n) for n in range(60_000)]
    data = gzip.compress("\n".join(["title", "n", *numbers, "total"]).encode())
    skips = "'skip.header.line.count'='2', 'skip.footer.line.count'='1'"
    assert read("n int", "", data, skips) == numbers


def test_open_csv(read):
    data = '"1","a,""b\\""\n2,""\n3\n4,"open\n'
    rows = read("n string, s string", SERDE.format("OpenCSVSerde"), data)
    assert rows == ['1|a,"b"', "2|", "3|NULL", "NULL|NULL"]


def test_csv(read):
    data = '\ufeffn,s,a\r\n1,"x,""y""","[1,2]"\r\n\r\n2,"",\r\n,,\r\n'
    rows = read("n int, s string, a array<int>", "STORED AS CSV", data)
    assert rows == ['1|x,"y"|[1,2]', "2||NULL", "NULL|NULL|NULL"]


def test_a_csv_header_places_the_columns(read):
    assert read("n int, my_s string", "STORED AS CSV", 'x,"My\nS",N\n0,a,1\n') == ["1|a"]
    assert read("n int, s string", "STORED AS CSV", "id,name\n1,a\n") == ["1|a"]
    assert read("n int, added string", "STORED AS CSV", "n\n1\n") == ["1|NULL"]


def test_json(read):
    columns = "d decimal(30,2), s string, m map<int,struct<t:timestamp>>, a array<string>"
    data = (
        '{"D": 1234567890123456789012.25, "s": "\\u00e9\\"", "other": [1],'
        ' "a": ["x", null, {"k": 1}],'
        ' "m": {"7": {"T": "2024-01-31T10:00:00Z"}, "bad": null}}\n\n{"s": {"a": 1}, "a": 5}\n'
    )
    assert read(columns, SERDE.format("JsonSerDe"), data) == [
        '1234567890123456789012.25|é"|{7:{"t":"2024-01-31 10:00:00"}}|["x",null,"{\\"k\\": 1}"]',
        'NULL|{"a": 1}|NULL|NULL',
    ]
    lenient = "'ignore.malformed.json'='true'"
    assert read("n int", "STORED AS JSONFILE", '{"n": \n{"n": 2}', lenient) == ["NULL", "2"]


def test_regex(read):
    clauses = (
        SERDE.format("RegexSerDe") + r" WITH SERDEPROPERTIES ('input.regex'='(\\d+)(?: (.*))?')"
    )
    assert read("n int, s string", clauses, "1 a b\n2\nx\n") == ["1|a b", "2|NULL", "NULL|NULL"]


def test_a_delimiter_of_several_bytes(read):
    clauses = SERDE.format("MultiDelimitSerDe") + " WITH SERDEPROPERTIES ('field.delim'='::')"
    rows = read("s string, a array<int>", clauses, "a:b::1\0022::extra\n\\N\n")
    assert rows == ["a:b|[1,2]", "NULL|NULL"]


@pytest.mark.parametrize(
    ("clauses", "name", "data", "message"),
    [
        ("", "f", b"1\r2\r", "lone CR"),
        ("", "f", b"SEQ\x06", "SequenceFile"),
        ("", "f", b"PAR1\x15\x00", "STORED AS PARQUET"),
        ("", "f.snappy", b"1", "packed with snappy"),
        ("STORED AS AVRO", "f", b"1", "avro are not supported"),
        ("STORED AS ORC", "f", b"1\n2\n3\n4\n", "as ORC"),
        ("STORED AS PARQUET", "f", b"1\n2\n3\n4\n", "as Parquet"),
        ("STORED AS JSON", "f", b'{"n": 1}\n{"n":', "f, line 2: expected one JSON object"),
        ("STORED AS CSV", "f", b'n\n"1\n', "line 2: a quoted field is never closed"),
        ("STORED AS CSV", "f", b"n\n1,2\n", "line 2: expected 1 fields, but found 2"),
        ("STORED AS CSV", "f", b"a,b\n1,2\n", "neither by name nor by position"),
        ("TBLPROPERTIES ('timestamp.formats'='millis')", "f", b"1", "timestamp.formats"),
    ],
)
def test_refusals_name_the_cause(colonnade, tmp_path, clauses, name, data, message):
    (tmp_path / name).write_bytes(data)
    script = f"CREATE TABLE t (n int) {clauses}; LOAD DATA INPATH '{tmp_path / name}' INTO TABLE t"
    assert message in colonnade.fails("sql", stdin=script)


def test_a_load_takes_partition_values_from_the_file(colonnade, tmp_path):
    (tmp_path / "f").write_text("1\1a\n2\1\n3\1a\n")
    assert colonnade.sql(f"""
        CREATE TABLE t (n int) PARTITIONED BY (p string);
        LOAD DATA INPATH '{tmp_path}/f' INTO TABLE t;
        SELECT p, sum(n) FROM t GROUP BY p ORDER BY p""") == [["a", "4"], ["NULL", "2"]]
