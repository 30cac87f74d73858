"""The catalog, the rows of wide tables, saved queries and the sample."""

import random
import subprocess

import pytest
from api_client import b64

WIDE = "databases/default/wide-tables/w"


@pytest.fixture
def wide(api):
    api.rows("CREATE TABLE w (f MAX_VERSIONS 3, g, hits COUNTER)", "hql")

    def call(verb, **body):
        return api.call("POST", f"{WIDE}/{verb}", body)

    return call


def test_tables_of_every_kind(api, wide):
    api.rows("""
        CREATE DATABASE other COMMENT 'More';
        CREATE TABLE m (n INT COMMENT 'A number') COMMENT 'Sales' PARTITIONED BY (y INT);
        INSERT INTO m VALUES (1, 2023), (2, 2024), (3, 2024), (4, 2024);
        DELETE FROM m WHERE n = 4;
        ALTER TABLE m ADD PARTITION (y = 2025);
        CREATE VIEW v AS SELECT n FROM m;
        CREATE EXTERNAL TABLE x (n INT) LOCATION 'x';
        CREATE EXTERNAL TABLE shown (k STRING, q STRING)
          STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
          WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:q')
          TBLPROPERTIES ('hbase.table.name' = 'w')""")
    wide("put", row="r", family="f", qualifier="q", value="v")
    assert {"name": "other", "comment": "More"} in api.call("GET", "databases")
    listing = api.call("GET", "databases/default/tables")
    kinds = {table["name"]: table["kind"] for table in listing["tables"]}
    assert kinds == {"m": "managed", "shown": "mapped", "v": "view", "x": "external"}
    assert listing["wideTables"][0]["families"][0] == {
        "name": "f",
        "maxVersions": 3,
        "counter": False,
    }

    details = {name: api.call("GET", f"databases/default/tables/{name}") for name in kinds}
    assert [detail.get("rows") for detail in details.values()] == [3, 1, None, None]
    managed = details["m"]
    partitions = [(entry["name"], entry["rows"]) for entry in managed["partitions"]]
    assert partitions == [("y=2023", 1), ("y=2024", 2), ("y=2025", 0)]
    assert managed["table"]["columns"][0] == {"name": "n", "type": "int", "comment": "A number"}
    assert managed["table"]["partitionColumns"] == ["y"]
    assert "PARTITIONED BY" in managed["definition"]
    assert api.call("GET", WIDE)["mappings"] == ["shown"]
    for path in "no/tables", "default/tables/no", "default/wide-tables/no":
        api.refused(404, "GET", f"databases/{path}")
    assert "concat" in api.call("GET", "words")["sqlFunctions"]


def test_partitions_that_share_a_segment_are_counted_apart(api):
    rows = ", ".join(f"({n}, {n % 50})" for n in range(120))
    api.rows(f"CREATE TABLE t (n INT) PARTITIONED BY (p INT); INSERT INTO t VALUES {rows}")
    table = api.call("GET", "databases/default/tables/t")
    assert [entry["rows"] for entry in table["partitions"]] == [3] * 20 + [2] * 30
    assert 0 < sum(entry["bytes"] for entry in table["partitions"]) <= table["bytes"]


def test_a_nested_namespace(api):
    api.rows("CREATE NAMESPACE a; CREATE NAMESPACE 'a/b'; USE 'a/b'; CREATE TABLE T (f)", "hql")
    assert api.call("GET", "databases/a%2Fb/wide-tables/T")["table"]["timeUnit"] == "ns"
    assert api.call("POST", "hql", {"text": "SHOW TABLES", "database": "a/b"}) == [{"line": "T"}]


def test_pages_of_binary_keys(wide):
    rng = random.Random(1)
    keys = sorted({bytes(rng.choices(b"\0a\xff", k=rng.randint(1, 4))) for _ in range(60)})
    for key in keys:
        wide("put", row=b64(key), family="f", qualifier=b64(key), value="")
    for prefix in b"", b"a", b"\xff", b"a\xff", b"b":
        found, page = [], {"next": ""}
        while "next" in page:
            page = wide("scan", prefix=b64(prefix), start=page["next"], limit=7)
            found += [row["key"] for row in page["rows"]]
        wanted = [key for key in keys if key.startswith(prefix)]
        assert found == [b64(key) if b"\xff" in key else key.decode() for key in wanted]


def test_versions_and_deletes(api, wide):
    cell = {"row": "r", "family": "f", "qualifier": "q"}
    times = [str(2**60 + n) for n in range(3)]
    for time in times:
        wide("put", **cell, value=f"at {time}", timestamp=time)
    wide("delete", **cell, timestamp=times[1])
    versions = [(version["timestamp"], version["value"]) for version in wide("versions", **cell)]
    assert versions == [(time, f"at {time}") for time in (times[2], times[0])]

    def columns():
        return [(c["family"], c["qualifier"]) for row in wide("scan")["rows"] for c in row["cells"]]

    wide("put", row="r", family="f", qualifier="", value="v")
    wide("put", row="r", family="g", qualifier="q", value="v")
    api.refused(400, "POST", f"{WIDE}/delete", {"row": "r", "qualifier": "q"})
    wide("delete", row="r", family="f", qualifier="")
    assert columns() == [("f", "q"), ("g", "q")]
    wide("delete", row="r", family="f")
    assert columns() == [("g", "q")]
    wide("delete", row="r")
    assert columns() == []


def test_a_put_sets_a_counter(wide):
    for value in "5", "-3":
        wide("put", row="r", family="hits", qualifier="", value=value)
        assert wide("scan")["rows"][0]["cells"][0]["value"] == value


def test_large_rows_are_shown_in_part(api, wide):
    cells = ", ".join(f"('a', 'f:{n}', 'v')" for n in range(1001))
    api.rows(f"INSERT INTO w VALUES {cells}", "hql")
    cell = {"row": "b", "family": "f", "qualifier": "q"}
    wide("put", **cell, value="€" * 30_000)
    many, long = wide("scan")["rows"]
    assert (len(many["cells"]), many["moreCells"]) == (1000, True)
    assert (long["cells"][0]["value"], long["cells"][0]["size"]) == ("€" * 21_845, 90_000)
    assert wide("versions", **cell)[0]["value"] == "€" * 30_000


def test_saved_queries_outlast_the_server(api):
    api.call("PUT", "saved-queries/..%2F%C3%A9", {"language": "sql", "text": "SELECT 1"})
    api.call("PUT", "saved-queries/b", {"language": "sql", "text": "old"})
    api.call("PUT", "saved-queries/b", {"language": "hql", "text": "new"})
    api.server.restart()
    saved = [(query["name"], query["text"]) for query in api.call("GET", "saved-queries")]
    assert saved == [("../é", "SELECT 1"), ("b", "new")]
    api.call("DELETE", "saved-queries/b")
    api.refused(404, "DELETE", "saved-queries/b")


def test_sample_data(api):
    sample = api.call("POST", "sample-data")
    assert [len(api.rows(query["text"])) for query in sample["queries"]] == [7, 17, 100]
    assert api.rows("SELECT count(*) FROM flights") == [["100000"]]
    flights = "databases/default/wide-tables/flights"
    key = api.call("POST", f"{flights}/scan", {"prefix": "2024-07-04|"})["rows"][0]["key"]
    api.call(
        "POST",
        f"{flights}/put",
        {"row": key, "family": "delay", "qualifier": "arr", "value": "9999"},
    )
    assert api.rows("SELECT id FROM flights WHERE arr_delay = 9999") == [[key]]
    cell = {"row": key, "family": "delay", "qualifier": "arr"}
    assert len(api.call("POST", f"{flights}/versions", cell)) == 2
    api.refused(409, "POST", "sample-data")
    api.rows("DROP TABLE flights; DROP TABLE carriers")
    assert api.call("GET", "databases/default/tables") == {"tables": [], "wideTables": []}


def test_a_tablespace_is_listed_like_a_database(api, colonnade, tmp_path):
    cities, out = tmp_path / "cities.csv", colonnade.db / "warehouse/out"
    cities.write_text("Oslo,NOR\nLima,PER\nBergen,NOR\n")
    flags = "-tb world -t city -sep , -s name:string,country:string -pby country -p 2".split()
    for command in (
        ["simple-generate", "-i", cities, "-o", out, *flags],
        ["deploy", "-q", api.server.url, "-root", out, "-ts", "world"],
    ):
        subprocess.run([colonnade.program, "tablespace", *command], check=True, env=colonnade.env)
    detail = api.call("GET", "databases/world/tables/city")
    assert (detail["table"]["kind"], detail["rows"]) == ("tablespace", 3)
    assert "world" in [database["name"] for database in api.call("GET", "databases")]
