import functools
import json
import random

import pytest
from colonnade import (
    Table,
    delete,
    disconnect,
    drop,
    get_partitions,
    get_tables,
    h_count,
    h_sum,
    insert,
    partitions,
    schema,
    select,
    star,
    stat,
    tables,
)
from colonnade.core.marble import csv_decoder, fixed_width_decoder, kv_decoder


def described(table):
    return [column.description() for column in star(table)]


def test_both_spellings_of_a_schema(sql):
    columns = ["wide index string Token", "url", "index trie16 s", "uint16 r", "int i", "bit b"]
    long = Table.create("long", [*columns, "lz4 z", "binary x", "index int8 p"], partition="p")
    fields = ["=$Token", "url", "+%2s", "@2r", "#i", "!b", "*z", "&x", "+#1p"]
    Table.create("short", fields=fields, partition="p")
    assert (
        described(long)
        == described(Table.from_tag("short"))
        == [
            "wide index string Token",
            "trie32 url",
            "index trie16 s",
            "uint16 r",
            "int32 i",
            "index bit b",
            "lz4 z",
            "binary x",
            "index int8 *p",
        ]
    )
    assert dict(sql("SHOW TBLPROPERTIES `long`"))["colonnade.index.columns"] == "token,s,b"
    assert Table.create("long", ["a"]) is None
    assert Table.from_tag("absent") is None


@pytest.mark.parametrize(
    "arguments",
    [
        {"columns": ["float a"]},
        {"columns": ["int7 a"]},
        {"columns": ["trie8 a"]},
        {"columns": ["int string a"]},
        {"columns": ["a", "A"]},
        {"fields": ["#3a"]},
        {"columns": ["a"], "partition": "b"},
        {},
    ],
)
def test_bad_schemas(arguments):
    with pytest.raises(ValueError):
        Table.create("t", **arguments)
    assert get_tables() == []


def test_force_keeps_the_rows(ads, sql):
    same_layout = ["uint cost", "index string date", "string site", "int adId"]
    assert min(Table.create("Ads", same_layout, partition="date", force=True))[:2] == (
        4,
        "2014-02-12",
    )
    with pytest.raises(ValueError, match="which does not fit uint8"):
        Table.create("Ads", ["uint8 cost"], force=True)
    new = Table.create(
        "Ads", ["string cost", "int64 adId", "bit new"], partition="adId", force=True
    )
    assert sorted(new) == [("1000", 1, 0), ("2500", 2, 0), ("30", 2, 0), ("4", 3, 0)]
    assert get_partitions("Ads") == [f"hustle:Ads:{n}" for n in (1, 2, 3)]
    assert get_tables() == ["Ads"]
    sql(
        """CREATE TABLE w (k string, v string)
        STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v')"""
    )
    with pytest.raises(ValueError, match="mapped"):
        Table.create("w", ["k"], force=True)


def test_sql_may_change_a_table(ads, sql):
    sql("ALTER TABLE ads ADD COLUMNS (price double)")
    sql("ALTER TABLE ads DROP COLUMN cost")
    assert described(Table.from_tag("ads"))[2:] == ["index int32 adId", "double price"]


def test_the_catalogue(ads, owners, capsys):
    tables()
    partitions("Ads")
    schema(ads, index_only=True)
    assert [line.split() for line in capsys.readouterr().out.splitlines()] == [
        ["Ads", "owners"],
        ["hustle:Ads:2014-01-10", "hustle:Ads:2014-01-11", "hustle:Ads:2014-02-12"],
        "index int32 adId index string *date index trie32 site".split(),
    ]
    assert stat(ads.date < "2014-02") == {"date": 66, "site": 66, "adId": 66, "_": 3}


@pytest.mark.parametrize(
    ("kind", "values"), [("string", ["", "a/b=c'%", "m"]), ("int", [-1, 9, 10])]
)
def test_delete_removes_partitions(make, kind, values):
    t = make("t", [f"{kind} p", "int n"], [(value, 1) for value in values], partition="p")
    assert get_partitions(t) == sorted(f"hustle:t:{value}" for value in values)
    with pytest.raises(ValueError, match="no partition"):
        delete((t.p == values[0]) | (t.n == 1))
    delete(t.p < values[2])
    assert (list(t), get_partitions(t)) == ([(values[2], 1)], [f"hustle:t:{values[2]}"])
    delete(t)
    assert (list(t), get_partitions(t)) == ([], [])


def test_delete_and_drop(owners):
    delete(owners)
    assert list(owners) == []
    with pytest.raises(ValueError, match="takes a Table"):
        drop("owners")
    drop(owners)
    assert (get_tables(), get_partitions(owners)) == ([], [])


def test_nested_columns(ads, owners):
    columns = ads.date, ads.site, owners.site, h_sum(ads.cost), h_count().named("n")
    nested = select(*columns, where=(ads, owners), join="site", nest=True)
    assert described(nested) == [
        "index string date",
        "index trie32 site",
        "string site_2",
        "int64 sum(cost)",
        "int64 n",
    ]
    assert list(select(nested.site, where=nested["sum(cost)"] == 4)) == [("c.org",)]


def test_nested_tables_go_unless_they_are_kept(ads, colonnade):
    def nest(**keywords):
        return select(ads.site, where=ads.cost == 4, nest=True, **keywords)

    for _ in range(5):
        nest()
    _live, tagged, handle, _ = nest(), nest().tag(), nest().dumps(), nest(tag="Named")
    assert get_tables() == ["Ads", "Named", tagged._name]
    assert len(ads._database.run("SHOW TABLES")) == 5
    disconnect()
    assert len(colonnade.sql("SHOW TABLES")) == 4
    assert list(Table.loads(handle)) == list(tagged) == [("c.org",)]


def test_abandoned_nested_tables_expire(ads, sql):
    for name, expires in ("_nested_old", 1), ("_nested_new", 2**40):
        sql(f"CREATE TABLE `{name}` (a int) TBLPROPERTIES ('hustle.expires' = '{expires}')")
    select(ads.site, where=ads, nest=True).purge()
    assert sql("SHOW TABLES").fetchall() == [("_nested_new",), ("ads",)]


def test_insert_converts_skips_and_reports(tmp_path, capsys):
    t = Table.create("t", ["uint8 n", "s", "index int p"], partition="p")
    lines = [
        b'\xef\xbb\xbf{"n": "7", "s": 12, "p": 1, "extra": []}',
        b'{"n": null, "s": false}',
        b"",
        b'{"n": 256}',
        b'{"n": "many"}',
        b"{",
        b'{"s": "\xff"}',
        b"[]",
        b'{"n": 1.9, "s": "\xc3\xa9", "p": true}',
    ]
    (tmp_path / "in").write_bytes(b"\r\n".join(lines))
    result = insert(t, File=tmp_path / "in")
    assert result == ("t", 3, {0: "hustle:t:0", 1: "hustle:t:1"})
    assert sorted(t) == [(0, "", 0), (1, "é", 1), (7, "12", 1)]
    assert (result.skipped, result.out_of_range) == (5, 1)
    report = capsys.readouterr().err
    assert "Skipped 5 records, 1 with a value out of range" in report
    assert "in:4: n: 256 is outside uint8's 0 to 255" in report


def test_plain_json_is_read_as_python_reads_it():
    pick = random.Random(2)
    odd = [
        None,
        True,
        False,
        -1,
        2,
        128,
        2**63,
        2**64,
        1.5,
        0.0,
        "",
        "5",
        "é\n",
        "\ud800",
        [],
        {"a": 1},
    ]
    columns = ["int8 a", "uint64 b", "bit c", "string d", "binary e", "string p"]
    usual = {"a": 1, "b": 2**40, "c": 0, "d": "x", "e": "y", "p": "5", "A": 3}
    lines = [
        json.dumps(
            {
                k: pick.choice(odd) if pick.random() < 0.1 else v
                for k, v in usual.items()
                if pick.random() < 0.95
            }
        )
        for _ in range(6000)
    ]
    for wanted in None, [5, ""]:
        outcomes = []
        for name, decoder in ("quick", None), ("slow", json.loads):
            t = Table.create(name, columns, partition="p")
            result = insert(t, streams=[lines], decoder=decoder, partition_filter=wanted)
            outcomes.append((sorted(t), result[1], set(result[2]), result.skipped, result.problems))
            drop(t)
        assert outcomes[0] == outcomes[1]
        assert len(outcomes[0][0]) > 4000


def test_insert_is_atomic(owners):
    def failing():
        yield from ['{"site": "new"}'] * 10_000
        raise OSError("The disk is gone")

    with pytest.raises(OSError, match="The disk is gone"):
        insert(owners, streams=[failing()])
    assert list(select(h_count(), where=owners)) == [(3,)]


def test_decoders_and_preprocess():
    t = Table.create("t", ["a", "int n"])

    def preprocess(record):
        record["n"] = 12 // int(record["n"])
        return None if record["a"] != "drop" else 0

    csv = functools.partial(csv_decoder, fieldnames=["a", "n"], delimiter=";")
    streams = [["a;n", "x;4\n", "drop;1"], ["a;n", "zero;0"]]
    result = insert(t, streams=streams, decoder=csv, preprocess=preprocess, header=True)
    assert (result[1], result.skipped) == (1, 1)
    assert result.problems[0].startswith("stream 2:2: ZeroDivisionError")
    insert(t, streams=[[(("y",), [5])]], decoder=functools.partial(kv_decoder, kvs=["a", "n"]))
    fixed = functools.partial(fixed_width_decoder, indexes=[(0, "a"), (3, "_"), (5, "n")])
    insert(t, streams=[[" z ?? 6 "]], decoder=fixed)
    assert sorted(t) == [("x", 3), ("y", 5), ("z", 6)]
