"""Requests over HTTP. Each protocol's own tests cover its messages, sessions and uploads."""

import gzip
import json

import pytest
from limits_support import MEMORY, MIB, Limit, Refused, check_limit, name_of, nested

JSON = {"Content_Type": "application/json", "Accept": "application/json"}


def script_in_json(size):
    return '{"text": "SELECT 1 a"}'.ljust(size)


def test_a_json_body(watched):
    limit = Limit("bytes", script_in_json, 16 * MIB, [{"a": 1}], "limit of 16777216", 17 * MIB)
    check_limit(limit, lambda body: json.loads(watched.post("/api/v1/sql", body, **JSON)))
    for parameters in nested("[", "", "]", 8_000_000), f"[{'{},' * 5_000_000}0]":
        with pytest.raises(Refused, match="at most 2000000 values, in 128 levels"):
            watched.post("/api/v1/sql", f'{{"parameters": {parameters}}}', **JSON)


def cells_in_json(count):
    cells = [{"column": "Zjo=", "$": "dg=="}] * count
    return json.dumps({"Row": [{"key": "aw==", "Cell": cells}]})


def filter_in_json(levels):
    inner = '{"type": "PageFilter", "value": "1"}'
    text = nested('{"type": "FilterList", "op": "MUST_PASS_ALL", "filters": [', inner, "]}", levels)
    return json.dumps({"filter": text})


@pytest.fixture
def rest(watched):
    watched.shell("hbase", stdin="create 't', 'f'")
    return lambda path, body: watched.post(path, body, "rest", **JSON)


REST = [
    Limit("filter", filter_in_json, 50, b"", "50 levels|128 levels", 50_000),
    Limit("body", lambda n: nested('{"a": ', "1", "}", n), 128, b"", "128 levels", 2_000_000),
]


@pytest.mark.parametrize("limit", REST, ids=name_of)
def test_json_for_hbase(rest, limit):
    check_limit(limit, lambda body: rest("/t/scanner", body))


def test_many_cells_in_one_body_work(watched, rest):
    rest("/t/k", cells_in_json(200_000))
    assert watched.rows("SELECT * FROM t NO_TIMESTAMPS", "hql") == [["k", "f", "v"]]


@pytest.mark.parametrize(
    ("port", "path"), [("http", "/api/v1/sql"), ("rest", "/t/k"), ("hive", "/")]
)
def test_no_request_is_unpacked(watched, rest, port, path):
    with pytest.raises(Refused, match="Content-Encoding: gzip is not supported"):
        watched.post(path, gzip.compress(b" " * MIB) * 1000, port, Content_Encoding="gzip", **JSON)


@pytest.mark.parametrize(("language", "most"), [("sql", 256 * MIB), ("hql", 128 * MIB - 1)])
@pytest.mark.usefixtures("only_in_long_run")
def test_the_longest_statement(watched, language, most):
    watched.cap = MEMORY + 4 * most
    make = "DROP TABLE IF EXISTS t".ljust
    limit = Limit(language, make, most, [], "limit of (268435456|128 MiB)", 300 * MIB)
    check_limit(limit, lambda script: watched.rows(script, language))


def test_the_watch_sees_a_server_pass_its_cap(watched):
    watched.rows(f"SELECT length(repeat('x', {64 * MIB}))")
    watched.cap = 64 * MIB
    with pytest.raises(AssertionError):
        watched.check()
    watched.cap = 2 * MEMORY
