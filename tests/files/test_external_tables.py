"""Tables in the user's folders, and results written to them."""

import csv
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.{}'"


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.fixture
def events(colonnade, tmp_path):
    folder = tmp_path / "events"
    put(
        folder,
        {
            "city=a%2Fb/month=01/000000_0": "1\n2\n",
            "city=a%2Fb/month=01/.000000_0.crc": "9\n",
            "city=a%2Fb/month=2/HIVE_UNION_SUBDIR_1/000000_0": "3\n",
            "city=__HIVE_DEFAULT_PARTITION__/month=2/part-0": "4\n",
            "city=x/month=never/part-0": "9\n",
            "_SUCCESS": "9\n",
        },
    )
    colonnade.sql(f"""CREATE EXTERNAL TABLE e (n int) PARTITIONED BY (city string, month int)
        LOCATION 'file://{folder}'""")
    return folder


def test_repair_finds_the_partitions(colonnade, events):
    assert colonnade.sql("SELECT * FROM e") == []
    assert ["city=a%2Fb/month=1", "is not in the catalog"] in colonnade.sql("MSCK TABLE e")
    notices = colonnade.run("sql", "-e", "MSCK REPAIR TABLE e").stderr
    assert "added: 3" in notices and "city=x/month=never" in notices
    assert colonnade.sql("SELECT * FROM e ORDER BY n") == [
        ["1", "a/b", "1"],
        ["2", "a/b", "1"],
        ["3", "a/b", "2"],
        ["4", "NULL", "2"],
    ]
    (events / "city=a%2Fb").rename(events / "city=c")
    assert colonnade.sql("MSCK REPAIR TABLE e SYNC PARTITIONS; SHOW PARTITIONS e") == [
        ["city=__HIVE_DEFAULT_PARTITION__/month=2"],
        ["city=c/month=1"],
        ["city=c/month=2"],
    ]


def test_partitions_that_are_ruled_out_are_not_read(colonnade, events):
    put(events, {"city=z/month=3/f": "SEQ\x06"})
    assert "SequenceFile" in colonnade.fails("sql", stdin="MSCK REPAIR TABLE e; SELECT n FROM e")
    assert colonnade.sql("SELECT sum(n) FROM e WHERE month % 3 <> 0 AND n > 1") == [["9"]]


def test_inserts_add_and_replace_files(colonnade, events):
    totals = "SELECT city, month, sum(n) FROM e GROUP BY city, month ORDER BY city, month"
    assert colonnade.sql(f"""
        MSCK REPAIR TABLE e;
        INSERT INTO e PARTITION (city, month) VALUES (10, 'a/b', 1), (20, 'n=w', 5);
        INSERT OVERWRITE TABLE e PARTITION (city = 'a/b', month = 2) VALUES (30);
        {totals}""") == [
        ["a/b", "1", "13"],
        ["a/b", "2", "30"],
        ["n=w", "5", "20"],
        ["NULL", "2", "4"],
    ]
    assert len(os.listdir(events / "city=a%2Fb/month=01")) == 3
    assert [p.read_text() for p in (events / "city=n%3Dw/month=5").iterdir()] == ["20\n"]

    before = contents(events)
    colonnade.sql("ALTER TABLE e DROP PARTITION (month = 5); DROP TABLE e")
    assert contents(events) == before


def test_many_partitions_are_what_pyarrow_expects(colonnade, tmp_path):
    rows = pa.table({"n": range(30_000), "p": [n % 13 for n in range(30_000)]})
    pq.write_table(rows, tmp_path / "in")
    colonnade.run("import", tmp_path / "in", "--table", "m")
    assert colonnade.sql(f"""
        CREATE EXTERNAL TABLE e (n bigint) PARTITIONED BY (p bigint) STORED AS PARQUET
          LOCATION '{tmp_path}/e';
        INSERT INTO e SELECT * FROM m;
        SELECT count(*) FROM e JOIN m ON e.n = m.n AND e.p = m.p""") == [["30000"]]
    assert pq.read_table(tmp_path / "e").sort_by("n").to_pydict() == rows.to_pydict()


def test_hives_parquet_times_are_read_in_the_writers_zone(colonnade, tmp_path):
    times = pa.table({"t": pa.array([0], pa.timestamp("s"))})
    noted = times.replace_schema_metadata({"writer.time.zone": "US/Pacific"})
    pq.write_table(noted, tmp_path / "in", use_deprecated_int96_timestamps=True)
    assert colonnade.sql(f"""
        CREATE EXTERNAL TABLE e (t timestamp) STORED AS PARQUET LOCATION '{tmp_path}/in';
        SELECT * FROM e WHERE t < '1970-01-01'""") == [["1969-12-31 16:00:00"]]


@pytest.mark.parametrize(
    "clauses",
    [
        r"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'",
        "STORED AS CSV",
        "STORED AS JSON",
        "STORED AS PARQUET",
        "STORED AS ORC",
    ],
)
def test_awkward_values_read_back(colonnade, tmp_path, clauses):
    columns = "s string, m map<string,array<string>>, d double"
    assert colonnade.sql(rf"""
        CREATE TABLE m ({columns});
        INSERT INTO m SELECT s, map(nvl(s, 'k'), array(s, 'x')), double('NaN')
        FROM (VALUES ('a,"b"\r\n\\'), (''), (NULL), ('\\N'), ('\002\003')) v (s);
        CREATE EXTERNAL TABLE e ({columns}) {clauses} LOCATION '{tmp_path}/e';
        INSERT INTO e SELECT * FROM m;
        SELECT count(*) FROM (SELECT * FROM e INTERSECT SELECT * FROM m) x;
        SELECT count(*) FROM e""") == [["5"], ["5"]]


def test_exports_keep_order_and_have_headers(colonnade, tmp_path):
    put(tmp_path, {"in": "".join(f"{n}\n" for n in range(50_000))})
    out = tmp_path / "out"
    colonnade.sql(f"CREATE EXTERNAL TABLE e (n int) LOCATION '{tmp_path}/in'")
    query = "SELECT n, 'a,b' AS s FROM e ORDER BY n DESC"
    expected = [[str(n), "a,b"] for n in reversed(range(50_000))]

    colonnade.sql(f"INSERT OVERWRITE LOCAL DIRECTORY '{out}' STORED AS CSV {query}")
    lines = (out / "000000_0.csv").read_text().splitlines()
    assert list(csv.reader(lines)) == [["n", "s"], *expected]

    colonnade.sql(f"INSERT OVERWRITE DIRECTORY '{out}' {SERDE.format('OpenCSVSerde')} {query}")
    assert list(csv.reader((out / "000000_0.csv").read_text().splitlines())) == expected

    colonnade.sql(f"INSERT OVERWRITE DIRECTORY '{out}' STORED AS JSON {query} LIMIT 1")
    assert os.listdir(out) == ["000000_0.json"]
    assert json.loads((out / "000000_0.json").read_text()) == {"n": 49_999, "s": "a,b"}


def test_parquet_row_groups_are_bounded_in_bytes_and_keep_order(colonnade, tmp_path):
    count = 40_000
    colonnade.sql(f"""INSERT OVERWRITE DIRECTORY '{tmp_path}/out' STORED AS PARQUET
        SELECT n, repeat(md5(concat(n, '')), 32) AS s
        FROM (SELECT posexplode(split(space({count - 1}), ' ')) AS (n, blank)) t ORDER BY n DESC""")
    file = pq.ParquetFile(tmp_path / "out/000000_0.parquet")
    assert file.num_row_groups == 3
    assert file.read()["n"].to_pylist() == list(reversed(range(count)))


def test_a_failed_export_changes_nothing(colonnade, tmp_path):
    colonnade.sql(f"INSERT OVERWRITE DIRECTORY '{tmp_path}/x/out' SELECT 1, array(2, 3), NULL")
    before = contents(tmp_path / "x")
    assert before["out/000000_0"] == b"1\x012\x023\x01\\N\n"
    for folder in ["out", "new/out"]:
        script = rf"INSERT OVERWRITE DIRECTORY '{tmp_path}/x/{folder}' SELECT 'a\nb'"
        assert "would not read back" in colonnade.fails("sql", stdin=script)
    assert contents(tmp_path / "x") == before


@pytest.mark.parametrize(
    ("folder", "message"),
    [
        ("mine", "notes.txt is no earlier output"),
        ("mine/notes.txt", "is a file"),
        ("db/segments", "is the database's"),
        ("link", "is the database's"),
        ("home", "the home folder"),
        (".", "holds the database's files"),
    ],
)
def test_an_export_wipes_no_foreign_folder(colonnade, tmp_path, folder, message):
    put(tmp_path, {"mine/notes.txt": "keep", "home/.profile": "keep"})
    (tmp_path / "link").symlink_to("db/segments")
    colonnade.env["HOME"] = str(tmp_path / "home")
    script = f"INSERT OVERWRITE DIRECTORY '{tmp_path / folder}' SELECT 1"
    assert message in colonnade.fails("sql", stdin=script)
    assert contents(tmp_path / "mine") == {"notes.txt": b"keep"}


def test_unreadable_folders_are_refused(colonnade, tmp_path):
    create = "DROP TABLE e; CREATE EXTERNAL TABLE e (n int) LOCATION '{}'; SELECT * FROM e"
    assert "hdfs:// is not supported" in colonnade.fails("sql", stdin=create.format("hdfs://nn/t"))
    put(tmp_path, {"acid/delta_0000001_0000001_0000/bucket_00000": "1\n", "loop/f": "1\n"})
    assert "transactional" in colonnade.fails("sql", stdin=create.format(tmp_path / "acid"))
    (tmp_path / "loop/again").symlink_to(".")
    assert "folder that holds it" in colonnade.fails("sql", stdin=create.format(tmp_path / "loop"))


def test_an_import_checks_json_against_nested_columns(colonnade, tmp_path):
    put(tmp_path, {"good": '{"a": [{"x": 1}]}\n', "bad": '{"a": []}\n{"a": [{"x": 1.5}]}\n'})
    colonnade.run("import", tmp_path / "good", "--table", "t", "--type", "a=array<struct<x:int>>")
    assert "line 2" in colonnade.fails("import", tmp_path / "bad", "--table", "t")
    assert colonnade.sql("SELECT a[0].x FROM t") == [["1"]]
