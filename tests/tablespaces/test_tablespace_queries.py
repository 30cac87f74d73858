"""The endpoints that read."""

import gzip
import json
import re

import fastjsonschema
import pytest
from tablespace_support import ENDLESS, KEYS, Splout, wait_until


def test_each_key_goes_to_the_partition_of_its_rows(api):
    entries = api.get("tablespace/shop")["partitionMap"]["partitionEntries"]
    assert [entry["shard"] for entry in entries] == [0, 1, 2, 3]
    for key in KEYS:
        reply = api.query(f'SELECT COUNT(*) FROM sales WHERE item = "{key}";', key=key)
        shard = sum(key > entry["max"] for entry in entries[:-1])
        assert isinstance(reply.pop("millis"), int)
        assert reply == {"result": [{"COUNT(*)": 5}], "shard": shard, "error": None}
    assert api.query("SELECT 1", key=["k", "3", "9"])["shard"] == 3
    assert api.query("SELECT 1", key="")["shard"] == 0
    assert api.query("SELECT 1", partition=2)["shard"] == 2
    assert {api.query("SELECT 1", partition="random")["shard"] for _ in range(200)} == {0, 1, 2, 3}


def test_no_key_means_all_partitions_as_one(api):
    reply = api.query("SELECT n, count(*) c FROM sales, meta GROUP BY n ORDER BY n DESC LIMIT 2")
    assert reply["result"] == [{"N": 4, "c": 40}, {"N": 3, "c": 40}]
    assert reply["shard"] is None


@pytest.mark.parametrize(
    ("fields", "shard"),
    [
        ({"key": ["k", None, 39]}, 3),
        ({"key": "k39"}, 3),
        ({"key": []}, 0),
        ({"key": [None], "partition": "1"}, 1),
        ({"partition": 2}, 2),
        ({}, None),
    ],
)
def test_posted_keys(api, fields, shard):
    reply = api.call("POST", "query/shop", {"sql": "SELECT 1", **fields})
    assert (reply["result"], reply["shard"]) == ([{"1": 1}], shard)


def test_parameters_stay_values(api):
    values = ["' OR 1=1 --\u00e9\"", -(2**63), 0.5, None, True]
    sql = "SELECT ? a, ? b, ? c, ? d, ? e"
    assert api.rows(sql, key="", params=json.dumps(values)) == [tuple(values)]
    body = {
        "sql": "SELECT sum(n), 7 FROM sales WHERE item = :item",
        "key": ["k07"],
        "params": {"item": "k07"},
        "columns": True,
    }
    reply = api.call("POST", "query/shop", body)
    assert (reply["result"], reply["columns"]) == ([{"sum(n)": 10, "7": 7}], ["sum(n)", "7"])


def test_multiquery_answers_for_each_partition_touched(api):
    sql = "SELECT count(*) c FROM sales"
    everywhere = api.get("multiquery/shop", sql=sql)
    assert [reply["shard"] for reply in everywhere] == [0, 1, 2, 3]
    assert sum(reply["result"][0]["c"] for reply in everywhere) == 200
    some = api.get("multiquery/shop", sql=sql, keymins=["k39", "a"], keymaxs=["z", "k00"])
    assert [reply["shard"] for reply in some] == [0, 3]
    [missing] = api.get("multiquery/other", sql=sql)
    assert "no tablespace" in missing["error"]


def test_failures_are_reported_in_the_reply(api):
    for reason, reply in [
        ("no `sql`", api.get("query/shop", key="a")),
        ("not both", api.query("SELECT 1", key="a", partition=0)),
        ("no tablespace 'other'", api.query("SELECT 1", "other", key="a")),
        ("no partition 4", api.query("SELECT 1", partition=4)),
        ("number or `random`", api.query("SELECT 1", partition="first")),
        ("no such column", api.query("SELECT missing FROM sales", key="a")),
        ("", api.query("DELETE FROM sales", key="a")),
    ]:
        assert reason in reply.pop("error")
        assert reply == {"result": None, "shard": None, "millis": None}
    assert api.rows("SELECT count(*) FROM sales") == [(200,)]


def test_malformed_requests(api):
    for reason, (status, message) in [
        ("not JSON", api.refusal("POST", "query/shop", "{")),
        ("a text in `sql`", api.refusal("POST", "query/shop", {"sql": 1})),
        ("`params`", api.refusal("POST", "query/shop", {"sql": "SELECT ?", "params": [[1]]})),
        ("only once", api.refusal("GET", "query/shop", sql=["SELECT 1", "SELECT 2"])),
        ("as many", api.refusal("GET", "multiquery/shop", sql="SELECT 1", keymins="a")),
        ("a list", api.refusal("POST", "rollback", {"tablespace": "shop"})),
        ("`verison`", api.refusal("POST", "rollback", [{"tablespace": "shop", "verison": 1}])),
    ]:
        assert status == 500
        assert reason in message


def test_headers_and_gzip(api):
    sql = "SELECT * FROM sales" + " " * 64_000
    plain = api.raw("GET", "query/shop", sql=sql)
    assert plain.headers["Content-Type"] == "application/json;charset=UTF-8"
    assert "no-store" in plain.headers["Cache-Control"]
    packed = api.raw("GET", "query/shop", headers={"Accept-Encoding": "gzip"}, sql=sql)
    assert json.loads(gzip.decompress(packed.body))["result"] == json.loads(plain.body)["result"]


def test_jsonp_is_off_unless_enabled(shop_server, api):
    script_tag = {"Sec-Fetch-Site": "cross-site"}
    assert "--tablespace-jsonp" in api.refusal("GET", "query/shop", sql="SELECT 1", callback="f")[1]
    assert api.raw("GET", "query/shop", headers=script_tag, sql="SELECT 1").status == 403

    shop_server.flags.append("--tablespace-jsonp")
    shop_server.restart()
    api = Splout(shop_server)
    called = api.raw("GET", "query/shop", headers=script_tag, sql="SELECT 1", callback="app.f")
    assert called.body.startswith(b'app.f({"result":[{"1":1}]')
    assert called.headers["Content-Type"].startswith("text/javascript")
    assert api.raw("GET", "multiquery/shop", sql="SELECT 1", callback="f").body.startswith(b"f([{")
    assert api.raw("GET", "canceldeployment", version=1, callback="f").body.startswith(b"f({")
    assert api.raw("GET", "query/shop", sql="SELECT 1", callback="alert(1);f").status == 500
    for changing in ("canceldeployment", "cleanoldversions"):
        assert api.raw("GET", changing, headers=script_tag).status == 403


def test_limits_are_errors(serve_shop, editions):
    limits = ("max-rows=199", "max-millis=100", "slow-millis=50")
    server = serve_shop(*(f"--tablespace-{limit}" for limit in limits))
    api = Splout(server)
    api.deploy(shop=editions[1])
    assert len(api.rows("SELECT * FROM sales LIMIT 199")) == 199
    assert "199" in api.query("SELECT * FROM sales")["error"]
    assert "100 ms" in api.query(ENDLESS)["error"]
    [node] = api.get("overview")["dNodes"].values()
    assert (node["nQueries"], node["failedQueries"]) == (3, 2)
    assert node["slowQueries"] >= 1
    assert "slow_query" in server.log()


def running(colonnade):
    return [line.split("\t") for line in colonnade.run("query list").stdout.splitlines()]


def test_a_slow_query_is_listed_and_can_be_killed(colonnade, api):
    api.send("GET", "query/shop", sql=ENDLESS)
    [(number, _, protocol, state, _, text)] = wait_until(lambda: running(colonnade))
    assert (protocol, state, text) == ("tablespace", "running", ENDLESS)
    colonnade.run("query kill", number)
    assert json.loads(api.receive().body)["error"] == "Cancelled"
    assert running(colonnade) == []


def test_a_slow_query_ends_when_its_client_leaves(colonnade, serve_shop, editions):
    api = Splout(serve_shop("--tablespace-max-millis=1000000"))
    api.deploy(shop=editions[1])
    api.send("GET", "query/shop", sql=ENDLESS)
    wait_until(lambda: running(colonnade))
    api.connection.close()
    wait_until(lambda: not running(colonnade))


def test_descriptions(api, editions):
    [address] = api.get("dnodelist")
    node = api.get(f"dnode/{address}/status")
    assert (node["systemStatus"], node["lastExceptionTime"], node["average"]) == ("UP", -1, "NaN")
    sizes = [file.stat().st_size for file in sorted((editions[1] / "store").iterdir())]
    assert [int(re.fullmatch(r".*\.db \((\d+) bytes\)", f)[1]) for f in node["files"]] == sizes
    assert node["occupiedSpaceInDisk"] == sum(sizes)
    assert api.raw("GET", "dnode/elsewhere:1").status == 404

    shop = api.get("tablespace/shop")
    assert shop["partitionMap"] == json.loads((editions[1] / "partition-map").read_text())
    assert shop["replicationMap"]["replicationEntries"][3]["nodes"] == [address]
    assert shop["version"] >> 32 == 1
    assert abs(shop["version"] % 2**32 - shop["creationDate"] / 1000) < 60
    assert api.get("tablespaces") == ["shop"]
    assert api.get("overview")["tablespaceMap"] == {"shop": shop}
    assert api.get("tablespace/shop/versions") == {str(shop["version"]): shop}
    assert (api.get("tablespace/other"), api.get("tablespace/other/versions")) == (None, {})

    contents = api.get("tablespace/shop/contents")
    assert contents == api.get("tablespace/shop/contents", version=shop["version"])
    tables = {table["name"]: (table["replicated"], table["rows"]) for table in contents["tables"]}
    assert tables == {"Sales": (False, 200), "meta": (True, 1)}
    assert [partition["bytes"] for partition in contents["partitions"]] == sizes


def test_replies_have_the_published_shapes(api, editions):
    document = api.get("openapi.json")
    api.try_deploy({"shop": editions[1] / "missing"})
    requests = {
        "deploy": [{"tablespace": "shop", "data_uri": str(editions[2])}],
        "rollback": [{"tablespace": "shop", "version": 1}],
        "query/shop": {"sql": "SELECT * FROM sales", "key": ["a"]},
    }
    names = {"name": "shop", "tablespace": "shop", "address": api.get("dnodelist")[0]}
    operations = [
        (method.upper(), pattern.format(**names).removeprefix("/api/"), operation)
        for pattern, methods in document["paths"].items()
        for method, operation in methods.items()
        if operation.get("tags") == ["tablespaces"]
    ]
    assert len(operations) == 18
    for method, path, operation in sorted(operations, reverse=True):
        body = requests[path] if method == "POST" else None
        reply = api.call(method, path, body, sql="SELECT * FROM meta", wait="true")
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        fastjsonschema.validate({"allOf": [schema], "components": document["components"]}, reply)
