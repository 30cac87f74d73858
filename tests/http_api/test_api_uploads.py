"""Making tables of uploaded files."""

import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from api_client import Api, wait_for

TEXT = "Dep. Time;a:b;City\r\n517;x;Zürich\r\n533;;€\r\n"


def upload(api, data):
    return "uploads/" + api.call("POST", "uploads?name=my%20file.csv", data)["id"]


def run_import(api, path, **request):
    """Returns the last event but `end`."""
    reply = api.send("POST", f"{path}/import", {"table": "t", **request})
    assert reply.status == 200, reply.body
    return [event for event in reply.events() if event["type"] != "end"][-1]


def columns_of(preview):
    return [(column["name"], column["type"]) for column in preview["columns"]]


def held_files(api):
    return list((api.server.db / "tmp").glob("scratch-*/*"))


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        (TEXT.encode(), "UTF-8"),
        (TEXT.encode("utf-8-sig"), "UTF-8"),
        (TEXT.encode("cp1252"), "WINDOWS-1252"),
        (gzip.compress(TEXT.encode("utf-16"), mtime=0), "UTF-16"),
    ],
    ids=["plain", "marked", "windows", "gzipped-utf-16"],
)
def test_files_from_windows(api, data, encoding):
    path = upload(api, data)
    preview = api.call("POST", f"{path}/preview")
    options = preview["options"]
    assert (options["encoding"], options["delimiter"], options["header"]) == (encoding, ";", True)
    assert columns_of(preview) == [("dep_time", "bigint"), ("a_b", "string"), ("city", "string")]
    assert run_import(api, path, options=options)["rows"] == 2
    assert (
        api.rows("SELECT * FROM t")
        == preview["rows"]
        == [["517", "x", "Zürich"], ["533", None, "€"]]
    )
    wait_for(lambda: not held_files(api))


def test_names_types_key_and_comment(api):
    path = upload(api, "a.b,a:b,n,,\n1,007,2.5,,\n1,008,3,,\n")
    assert [name for name, _ in columns_of(api.call("POST", f"{path}/preview"))] == [
        "a_b",
        "a_b_2",
        "n",
    ]
    columns = [{"name": "n"}, {"name": "Zip Code"}, {"name": "a_b", "type": "decimal(4,2)"}]
    assert (
        run_import(api, path, columns=columns, key=["n", "Zip Code"], comment="It's")["rows"] == 2
    )
    table = api.call("GET", "databases/default/tables/t")["table"]
    assert (table["kind"], table["comment"]) == ("mapped", "It's")
    assert api.rows("SELECT row_key, zip_code, a_b FROM t") == [
        ["1|007", "007", "2.50"],
        ["1|008", "008", "3.00"],
    ]

    more = upload(api, "n,zip code,a b\n1,007,9\n")
    api.refused(409, "POST", f"{more}/import", {"table": "t"})
    run_import(api, more, append=True)
    assert api.rows("SELECT sum(a_b) FROM t") == [["12.00"]]


def test_headers(api):
    only_header = upload(api, "a,b\r\n")
    assert api.call("POST", f"{only_header}/preview")["rows"] == []
    assert run_import(api, only_header)["rows"] == 0
    assert api.rows("SELECT count(b) FROM t") == [["0"]]

    path = upload(api, "1\tann\n2\tbob\n")
    preview = api.call("POST", f"{path}/preview")
    assert (preview["options"]["header"], len(preview["rows"])) == (False, 2)
    assert api.call("POST", f"{path}/preview", {"header": True})["rows"] == [["2", "bob"]]


def test_json_and_parquet_take_new_names(api):
    parquet = io.BytesIO()
    pq.write_table(pa.table({"a": [1], "b": ["x"]}), parquet)
    for kind, data in ("parquet", parquet.getvalue()), ("jsonl", '{"a": 1, "b": "x"}'):
        path = upload(api, data)
        preview = api.call("POST", f"{path}/preview")
        assert (preview["options"]["format"], preview["rows"]) == (kind, [["1", "x"]])
        clash = run_import(api, path, table=kind, columns=[{"name": "b"}] * 2)
        assert "two columns" in clash["error"]["message"]
        run_import(
            api,
            path,
            table=kind,
            options=preview["options"],
            columns=[{"name": "b"}, {"name": "a"}],
        )
        assert api.rows(f"SELECT a, b FROM {kind}") == [["x", "1"]]


def test_a_late_bad_line_can_be_mended(api):
    lines = (f"{n},Zoë {'x' * 20}\n".encode("cp1252") for n in range(200_000))
    # An iterable is sent in chunks.
    path = upload(api, iter([b"n,s\n", b"".join(lines), b"n/a,last\n"]))
    preview = api.call("POST", f"{path}/preview")
    assert (columns_of(preview)[0], len(preview["rows"])) == (("n", "bigint"), 100)
    error = run_import(api, path, columns=preview["columns"])["error"]
    assert error["message"].startswith("my file.csv, line 200002")
    assert api.rows("SHOW TABLES") == []
    run_import(api, path, options={"nullTexts": ["n/a"]})
    assert api.rows("SELECT count(*), max(n) FROM t") == [["200001", "199999"]]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"", {}, "my file.csv is empty"),
        (b"PK\x03\x04\x81\xff", {}, "save it as CSV"),
        (b"a\n\xff\n", {"encoding": "UTF-8"}, "line 2: the text is not UTF-8"),
        (b"a\nb\n\x81", {"encoding": "SHIFT_JIS"}, "line 3: the text is not SHIFT_JIS"),
        (b"a\n", {"encoding": "ASCII//IGNORE"}, "no encoding"),
    ],
)
def test_a_preview_says_what_is_wrong(api, data, options, message):
    assert message in api.call("POST", f"{upload(api, data)}/preview", options)["error"]["message"]


def test_the_limit_counts_what_is_held(serve):
    api = Api(serve("--max-uploads", 2000))
    first = upload(api, "x" * 1200)
    api.refused(413, "POST", "uploads", "x" * 1200)
    api.call("DELETE", first)
    cut_off = api.open("POST", "uploads", b"x" * 1900, Content_Length="2000")
    wait_for(lambda: held_files(api))
    cut_off.close()
    wait_for(lambda: api.send("POST", "uploads", "x" * 2000).status == 200)
    assert len(held_files(api)) == 1


@pytest.mark.parametrize("through_server", [False, True])
def test_the_command_takes_an_encoding(colonnade, serve, tmp_path, through_server):
    if through_server:
        serve()
    # Its characters lie across the reader's pieces.
    text = "s\n" + "日本語\n" * 100_000
    path = tmp_path / "japanese.csv"
    path.write_bytes(text.encode("shift_jis"))
    assert "--encoding" in colonnade.fails("import", path, "--table", "t")
    colonnade.run("import", path, "--table", "t", "--encoding", "shift_jis")
    assert colonnade.sql("SELECT s, count(*) FROM t GROUP BY s") == [["日本語", "100000"]]
