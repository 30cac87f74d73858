"""The REST gateway."""

import base64
import json
import urllib.error
import urllib.request

import pytest
from gateway_support import HOST

JSON = "application/json"
BYTES = "application/octet-stream"


class Rest:
    def __init__(self, server):
        self.root = f"http://{HOST}:{server.ports['rest']}"
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send(self, method, path, body=None, kind=JSON):
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Accept": kind, "Content-Type": kind}
        request = urllib.request.Request(self.root + path, data, headers, method=method)
        try:
            return self._opener.open(request, timeout=30)
        except urllib.error.HTTPError as refusal:
            return refusal

    def status(self, *request):
        return self.send(*request).status

    def get(self, path):
        return json.load(self.send("GET", path))

    def cells(self, path):
        """Each as `key/column=value`."""
        return [
            "{}/{}={}".format(*map(decoded, (row["key"], cell["column"], cell["$"])))
            for row in self.get(path)["Row"]
            for cell in row["Cell"]
        ]

    def open_scanner(self, **options):
        return self.send("POST", "/t/scanner", options).headers["Location"].removeprefix(self.root)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def decoded(text):
    return base64.b64decode(text).decode()


def row(key, *pairs, **more):
    cells = [{"column": encoded(column), "$": encoded(value), **more} for column, value in pairs]
    return {"key": encoded(key), "Cell": cells}


@pytest.fixture
def rest(server):
    rest = Rest(server)
    assert rest.status("PUT", "/t/schema", {"ColumnSchema": [{"name": "f", "VERSIONS": 3}]}) == 201
    rows = [row(key, ("f:p", key), ("f:q", "1"), timestamp=1) for key in ("a", "ab", "b,/*")]
    assert (
        rest.status("PUT", "/t/any", {"Row": [*rows, row("a", ("f:q", "2"), timestamp=2)]}) == 200
    )
    return rest


def test_rows(rest):
    assert rest.cells("/t/a") == ["a/f:p=a", "a/f:q=2"]
    assert rest.cells("/t/a/f:q?v=5") == ["a/f:q=2", "a/f:q=1"]
    assert rest.cells("/t/a/f:q/2") == ["a/f:q=1"]
    assert rest.cells("/t/b%2C%2F%2A/f:p") == ["b,/*/f:p=b,/*"]
    assert rest.cells("/t/a*/f:p") == ["a/f:p=a", "ab/f:p=ab"]
    assert rest.cells("/t/*?startrow=aa&limit=1&column=f:q") == ["ab/f:q=1"]
    assert rest.cells("/t/multiget/f:p?row=ab&row=none&row=a") == ["ab/f:p=ab", "a/f:p=a"]
    assert rest.get("/t/none*") == {"Row": []}
    assert rest.status("DELETE", "/t/a/f:q/1") == 200
    assert rest.cells("/t/a/f:q?v=5") == ["a/f:q=2"]
    assert rest.status("DELETE", "/t/a") == 200
    assert rest.status("GET", "/t/a") == 404


def test_a_long_scan_comes_whole(rest):
    keys = [f"k{number:04}" for number in range(1000)]
    rest.send("PUT", "/t/any", {"Row": [row(key, ("f:", "")) for key in keys]})
    assert rest.cells("/t/k*") == [f"{key}/f:=" for key in keys]


def test_raw_values(rest):
    assert rest.status("PUT", "/t/k/f:q/7", bytes(range(256)), BYTES) == 200
    response = rest.send("GET", "/t/k/f:q", None, BYTES)
    assert (response.read(), response.headers["X-Timestamp"]) == (bytes(range(256)), "7")


def test_checked_writes(rest):
    def write(check, *pairs):
        return rest.status("PUT", f"/t/a?check={check}", {"Row": [row("a", *pairs)]})

    assert write("put", ("f:q", "3"), ("f:q", "1")) == 304
    assert write("put", ("f:q", "3"), ("f:q", "2")) == 200
    assert write("append", ("f:q", "!")) == 200
    assert write("delete", ("f:p", "a")) == 200
    assert write("increment", ("f:r", "65")) == 200
    assert rest.cells("/t/a") == ["a/f:q=3!", "a/f:r=" + "\0" * 7 + "A"]


def test_scanners(rest):
    scanner = rest.open_scanner(endRow=encoded("b"), batch=3, maxVersions=1)
    assert rest.cells(scanner) == ["a/f:p=a", "a/f:q=2", "ab/f:p=ab"]
    assert rest.cells(scanner) == ["ab/f:q=1"]
    assert [rest.status(method, scanner) for method in ("GET", "DELETE", "GET")] == [204, 200, 404]

    def value(text):
        comparator = {"type": "BinaryComparator", "value": encoded(text)}
        return {"type": "ValueFilter", "op": "EQUAL", "comparator": comparator}

    either = {"type": "FilterList", "op": "MUST_PASS_ONE", "filters": [value("ab"), value("')")]}
    both = [either, {"type": "PageFilter", "value": "5"}]
    text = json.dumps({"type": "FilterList", "op": "MUST_PASS_ALL", "filters": both})
    assert rest.cells(rest.open_scanner(filter=text)) == ["ab/f:p=ab"]


def test_schemas(rest):
    def families():
        return {each["name"]: each["TTL"] for each in rest.get("/t/schema")["ColumnSchema"]}

    assert rest.status("POST", "/t/schema", {"ColumnSchema": {"@name": "g", "TTL": "9"}}) == 200
    assert families() == {"f": "2147483647", "g": "9"}
    assert rest.status("PUT", "/t/schema", {"ColumnSchema": [{"name": "h"}]}) == 201
    assert list(families()) == ["h"]
    assert rest.status("POST", "/namespaces/space") == 201
    assert rest.get("/namespaces") == {"Namespace": ["default", "hbase", "space"]}
    assert rest.get("/") == {"table": [{"name": "t"}]}
    assert rest.status("DELETE", "/t/schema") == 200
    assert rest.status("GET", "/t/exists") == 404


def test_bad_requests_change_nothing(rest):
    good = row("new", ("f:q", "v"))
    for status, *request in [
        (400, "PUT", "/t/k", b"{"),
        (400, "PUT", "/t/k", {"Row": [good, {"key": "*", "Cell": good["Cell"]}]}),
        (400, "PUT", "/t/k", {"Row": [good, row("k", ("f", "v"))]}),
        (400, "PUT", "/t/k/f:q", {"Row": [good, {"Cell": [None]}]}),
        (400, "POST", "/t/scanner", b"null"),
        (400, "POST", "/t/schema", b"null"),
        (404, "PUT", "/t/k", {"Row": [good, row("k", ("unknown:q", "v"))]}),
        (413, "PUT", "/t/k", b"[" * 1000),
        (415, "PUT", "/t/k", b"<CellSet/>", "text/xml"),
        (406, "GET", "/t/a", None, "text/xml"),
        (400, "DELETE", "/t/a*"),
        (400, "POST", "/t/scanner", {"filter": '{"type": "FuzzyRowFilter"}'}),
        (405, "DELETE", "/"),
    ]:
        assert rest.status(*request) == status, request
    assert len(rest.cells("/t/*")) == 6
