"""HiveQL and HQL over HTTP: results, sessions, cancelling and downloads."""

import contextlib
import csv
import datetime
import decimal
import gzip
import http.client
import io
import json

import pyarrow.parquet as pq
import pytest
from api_client import ENDLESS, Api, b64, served_description, wait_for

NUMBERS = "SELECT posexplode(split(space(49999), ' ')) AS (i, blank)"


def test_curl_style_requests(api):
    reply = api.send(
        "POST", "sql", "CREATE TABLE t (n INT, s STRING); INSERT INTO t VALUES (1, 'é')"
    )
    assert (reply.status, reply.headers["Colonnade-Rows-Affected"]) == (204, "1")
    assert api.call("POST", "sql", "SELECT 5; SELECT *, n FROM t") == [{"n": 1, "s": "é", "n_2": 1}]
    assert api.send("POST", "sql?format=csv", "SELECT * FROM t").body == "n,s\n1,é\n".encode()
    assert api.call("POST", "sql?maxRows=0", "SELECT * FROM t") == []
    error = api.refused(400, "POST", "sql", "SELECT 1;\n  SELECT é FROM FROM")
    assert (error["code"], error["line"]) == ("invalid", 2)


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("sql", {"sql": "SELECT 1"}, "unknown member 'sql'"),
        ("sql", {}, "lacks `text`"),
        ("sql", {"text": 1}, "`text` must be a string"),
        ("sql", {"text": "", "maxRows": -1}, "`maxRows` must be an integer"),
        ("sql", {"text": "", "format": "xml"}, "one of json, csv, parquet, events"),
        ("sql", {"text": "SELECT ?; SELECT 1", "parameters": [1]}, "single HiveQL statement"),
        ("sql", {"text": "SELECT ?", "parameters": [{"type": "int", "value": "1.5"}]}, "no int"),
        ("sql?fromat=csv", "SELECT 1", "one of format"),
        ("downloads", "{", "not JSON"),
        ("downloads", "[[]]", "must be a JSON object"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests(api, path, body, message):
    assert message in api.refused(400, "POST", path, body)["message"]


def test_values_are_exact(api):
    values = {
        "NULL": None,
        "'NULL'": "NULL",
        "9007199254740993": "9007199254740993",
        "12345678901234567890.12BD": "12345678901234567890.12",
        "CAST('NaN' AS DOUBLE)": "NaN",
        "CAST('ab' AS BINARY)": b64(b"ab"),
        "'<b>\"\\n'": '<b>"\n',
        "TIMESTAMP '2024-01-31 10:00:00.123456789'": "2024-01-31 10:00:00.123456789",
        "array(1, NULL)": "[1,null]",
    }
    assert api.rows("SELECT " + ", ".join(values)) == [list(values.values())]


def test_parameters(api):
    def typed(name, value):
        return {"type": name, "value": value}

    pairs = [
        (None, None),
        (True, "true"),
        (2**63 - 1, str(2**63 - 1)),
        (2**64 - 1, str(2**64 - 1)),
        (0.5, "0.5"),
        ("'; DROP TABLE t --", "'; DROP TABLE t --"),
        (b64(b"\xff\0"), b64(b"\xff\0")),
        (typed("decimal(3,2)", "1.25"), "1.25"),
        (typed("date", "2024-02-29"), "2024-02-29"),
        (typed("timestamp", "9999-01-01 00:00:00.5"), "9999-01-01 00:00:00.5"),
    ]
    sent, shown = map(list, zip(*pairs, strict=True))
    assert api.rows("SELECT " + ", ".join("?" * len(sent)), parameters=sent) == [shown]


def test_a_script_stops_at_its_first_error(api):
    events = api.events(
        "CREATE TABLE t (n INT);\nINSERT INTO t VALUES (1), (2);\nSELECT m FROM t; DROP TABLE t"
    )
    assert [event["type"] for event in events] == ["statement", "done"] * 2 + ["statement", "error"]
    assert events[3]["rowsAffected"] == 2
    assert events[4]["text"] == "SELECT m FROM t"
    assert (events[5]["error"]["line"], events[5]["error"]["column"]) == (3, 8)
    assert "t" in str(api.rows("EXPLAIN ANALYZE SELECT sum(n) FROM t"))


@pytest.mark.parametrize("limit", [0, 2048, 49_999, 50_000])
def test_row_limit(api, limit):
    events = api.events(NUMBERS, maxRows=limit)
    assert sum(len(event["rows"]) for event in events if event["type"] == "rows") == limit
    assert (events[-2]["rows"], events[-2]["truncated"]) == (limit, limit < 50_000)


def test_gzip(api):
    for text in NUMBERS, "SELECT space(2000)":
        packed = api.send("POST", "sql", text, Accept_Encoding="br, gzip")
        assert gzip.decompress(packed.body) == api.send("POST", "sql", text).body
    assert not api.send("POST", "sql", NUMBERS, Accept_Encoding="gzip;q=0").headers[
        "Content-Encoding"
    ]


def test_sessions(api):
    session = api.call("POST", "sessions")["id"]
    setup = "CREATE DATABASE d; USE d; SET hivevar:x=7; CREATE TEMPORARY TABLE t AS SELECT 1 AS n"
    assert api.events(setup, session=session)[-2]["database"] == "d"
    assert api.rows("SELECT n + ${x} FROM t", session=session) == [["8"]]
    assert api.rows("SHOW TABLES", database="d") == []
    assert "line" not in api.refused(404, "POST", "sql", {"text": "SELECT 1", "database": "no"})
    api.call("DELETE", f"sessions/{session}")
    api.refused(404, "POST", "sql", {"text": "SELECT 1", "session": session})


def test_the_longest_idle_session_makes_room(serve):
    api = Api(serve("--max-sessions", 2))
    first, second = (api.call("POST", "sessions")["id"] for _ in range(2))
    api.rows("SELECT 1", session=first)
    api.call("POST", "sessions")
    api.rows("SELECT 1", session=first)
    api.refused(404, "DELETE", f"sessions/{second}")


def test_progress_and_kill(api):
    connection = api.open("POST", "sql", {"text": ENDLESS, "format": "events"})
    events = map(json.loads, connection.getresponse())
    query = next(events)["id"]
    next(event for event in events if event["type"] == "progress")
    assert [(q["id"], q["protocol"]) for q in api.call("GET", "queries")] == [(query, "http")]
    api.call("DELETE", f"queries/{query}")
    assert list(events)[-1]["error"]["code"] == "cancelled"
    connection.close()


def test_leaving_cancels_the_whole_script(api):
    session = api.call("POST", "sessions")["id"]
    script = {"text": f"{ENDLESS}; CREATE TABLE t (n INT)", "session": session}
    connection = api.open("POST", "sql", script)
    wait_for(lambda: api.call("GET", "queries"))
    connection.close()
    wait_for(lambda: not api.call("GET", "queries"))
    assert api.rows("SHOW TABLES", session=session) == []


def test_a_file_that_fails_late_is_cut_off(api):
    text = f"SELECT i, space(50), assert_true(i < 49000) FROM ({NUMBERS}) n"
    connection = api.open("POST", "sql?format=csv", text)
    response = connection.getresponse()
    # The engine may meet the bad row before it gives the first.
    if response.status == 200:
        with pytest.raises(http.client.IncompleteRead):
            response.read()
    else:
        assert json.load(response)["error"]["code"] == "invalid"
    connection.close()


def test_hql(api):
    api.rows(
        "CREATE TABLE t (a); INSERT INTO t VALUES ('r\t1', 'a:q', 'x\ny'), ('s', 'a', 'z')", "hql"
    )
    assert api.rows("SELECT * FROM t", "hql") == [["r\t1", "a:q", "x\ny"], ["s", "a", "z"]]
    events = api.events("SELECT * FROM t KEYS_ONLY DISPLAY_TIMESTAMPS", "hql", maxRows=1)
    assert [column["name"] for column in events[1]["columns"]] == ["timestamp", "row"]
    assert (events[-2]["rows"], events[-2]["truncated"]) == (1, True)
    assert api.events("SHOW TABLES", "hql")[1] == {"type": "text", "text": "METADATA\nT\n"}
    assert api.call("POST", "hql", "SHOW TABLES") == [{"line": "METADATA"}, {"line": "T"}]
    assert api.events("SHOW TABLES;\n SELECT FROM", "hql")[-1]["error"]["line"] == 2


def test_hql_has_no_shell_and_only_the_allowed_files(api, tmp_path):
    outside = tmp_path / "cells.tsv"
    outside.write_text("#row\tcolumn\tvalue\nr\ta\tv\n")
    api.rows("CREATE TABLE t (a)", "hql")
    api.refused(501, "POST", "hql", "system true")
    api.refused(501, "POST", "hql", f"SELECT * FROM t INTO FILE '{tmp_path}/out'")
    api.refused(403, "POST", "hql", f"LOAD DATA INFILE '{outside}' INTO TABLE t")
    outside.rename(api.server.db / "warehouse/cells.tsv")
    api.rows("LOAD DATA INFILE 'cells.tsv' INTO TABLE t", "hql")
    assert api.rows("SELECT * FROM t", "hql") == [["r", "a", "v"]]


def download(api, text, kind, **options):
    url = api.call("POST", "downloads", {"text": text, "format": kind, **options})["url"]
    reply = api.send("GET", url)
    assert reply.status == 200, reply.body
    api.refused(404, "GET", url)
    return reply


def test_csv_holds_no_formula(api):
    text = "SELECT '=1+1' AS `@a`, '-2+3', ' +A1', '-5', -5, 'a=b', NULL"
    reply = download(api, text, "csv", name='é"\r\n')
    assert (
        reply.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A9%22%0D%0A.csv"
    )
    header, row = csv.reader(io.StringIO(reply.body.decode()))
    assert header[0] == "'@a"
    assert row == ["'=1+1", "'-2+3", "' +A1", "-5", "-5", "a=b", ""]


def test_parquet(api):
    text = f"""SELECT i, i, md5(CAST(i AS STRING)) AS s, 1.50BD AS d, DATE '2024-01-31' AS day,
        NULL AS z FROM ({NUMBERS}) n"""
    table = pq.read_table(io.BytesIO(download(api, text, "parquet").body))
    assert table["i_2"].to_pylist() == list(range(50_000))
    assert table.slice(0, 1).select(["d", "day", "z"]).to_pylist() == [
        {"d": decimal.Decimal("1.50"), "day": datetime.date(2024, 1, 31), "z": None}
    ]


def test_parquet_follows_the_setting_for_nanoseconds(api):
    text = "SELECT TIMESTAMP '1970-01-01 00:00:00.000000001' AS t"
    assert "nanos" in api.refused(400, "POST", "sql?format=parquet", text)["message"]
    reply = api.send(
        "POST", "sql?format=parquet", f"SET hive.parquet.timestamp.time.unit=nanos; {text}"
    )
    assert pq.read_table(io.BytesIO(reply.body))["t"][0].value == 1


def test_a_download_sees_its_session_and_leaves_it_free(api):
    session = api.call("POST", "sessions")["id"]
    api.rows("CREATE DATABASE d; USE d; CREATE TABLE t AS SELECT 1 AS n; SET x=2", session=session)
    assert download(
        api, "SELECT n + ${hiveconf:x} AS m FROM t", "json", session=session
    ).json() == [{"m": 3}]
    url = api.call("POST", "downloads", {"text": ENDLESS, "format": "csv", "session": session})[
        "url"
    ]
    with contextlib.closing(api.open("GET", url)):
        wait_for(lambda: api.call("GET", "queries"))
        api.rows("CREATE TEMPORARY TABLE u AS SELECT 4 AS n", session=session)
    assert download(api, "SELECT * FROM u", "json", session=session).json() == [{"n": 4}]


def test_a_download_changes_nothing(api):
    api.rows("CREATE TABLE t (n INT)")
    assert download(api, "SHOW TABLES", "json").json() == [{"tab_name": "t"}]
    for text in (
        "DROP TABLE t",
        "WITH w AS (SELECT 1) INSERT INTO t SELECT * FROM w",
        "SELECT 1; SELECT 2",
    ):
        api.refused(400, "POST", "downloads", {"text": text, "format": "csv"})
    api.refused(
        400, "POST", "downloads", {"text": "DROP TABLE t", "format": "csv", "language": "hql"}
    )
    api.refused(404, "POST", "downloads", {"text": "SELECT * FROM missing", "format": "csv"})


def test_every_described_operation_is_served(api):
    for path, operations in served_description(api.server)["paths"].items():
        for method in operations if path.startswith("/api/v1/") else []:
            reply = api.send(method.upper(), path.replace("{", "").replace("}", ""))
            assert reply.status < 405 or reply.status == 409, (method, path)
            assert b"no such page" not in reply.body, (method, path)


def test_status_counts_requests(api):
    def traffic():
        status = api.call("GET", "status")
        assert status["residentBytes"] > 0
        [found] = (entry for entry in status["traffic"] if entry["protocol"] == "http")
        assert len(found["buckets"]) == len(status["latencyBounds"]) + 1
        return found["requests"], sum(found["buckets"]), found["failures"]

    api.rows("SELECT 1")
    api.events("SELECT FROM")
    wait_for(lambda: traffic()[2] == 1)
    assert traffic()[0] == traffic()[1] >= 2
