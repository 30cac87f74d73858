"""Logging in, rights, privacy, and pages of other sites."""

import contextlib

import pytest
from api_client import Api

USERS = {"ann": ("secret", "admin"), "bob": ("hunter2", "read:sales")}
SELECT = {"text": "SELECT 1"}


@pytest.fixture
def guarded(serve):
    return serve(users=USERS)


def browser(server, user=None):
    api = Api(server, X_Requested_With="fetch")
    if user:
        api.call("POST", "login", {"user": user, "password": USERS[user][0]})
    return api


def test_without_users_no_log_in_is_needed(api):
    assert api.call("GET", "login") == {
        "loginRequired": False,
        "loggedIn": True,
        "user": "",
        "grants": {"*": "admin"},
    }


def test_logging_in_and_out(guarded):
    api = browser(guarded)
    assert not api.call("GET", "login")["loggedIn"]
    assert "Basic" not in api.send("GET", "databases").headers["WWW-Authenticate"]
    assert "Basic" in Api(guarded).send("GET", "databases").headers["WWW-Authenticate"]
    api.refused(403, "POST", "login", {"user": "bob", "password": "wrong"})

    reply = api.send("POST", "login", {"user": "bob", "password": "hunter2"})
    assert reply.headers["Set-Cookie"].endswith("; HttpOnly; SameSite=Strict")
    assert api.call("GET", "login")["grants"] == {"sales": "read"}
    api.call("POST", "sql", SELECT)

    # A form or an image could send the cookie, but not the script's header.
    follower = Api(guarded, Cookie=api.headers["Cookie"])
    follower.refused(401, "POST", "sql", "SELECT 1")
    link = api.call("POST", "downloads", {**SELECT, "format": "json"})["url"]
    assert follower.call("GET", link) == [{"_c0": 1}]

    api.call("DELETE", "login")
    follower.refused(401, "GET", "databases", X_Requested_With="fetch")


def test_a_log_in_follows_its_user(guarded):
    api = browser(guarded, "bob")
    session = api.call("POST", "sessions")["id"]
    guarded.colonnade.run("user revoke", "bob", "read:sales")
    assert api.call("GET", "login")["grants"] == {}
    api.refused(404, "POST", "sql", {**SELECT, "session": session})
    guarded.colonnade.run("user password", "bob", stdin="new")
    api.refused(401, "GET", "databases")


def test_each_request_of_a_connection_needs_its_password(guarded):
    ann = Api(guarded, "ann:secret")
    with contextlib.closing(ann.open("GET", "databases")) as connection:
        statuses = []
        for headers in ann.headers, ann.headers | {"Origin": "http://other.example"}, {}, {}:
            response = connection.getresponse()
            response.read()
            statuses.append(response.status)
            connection.request("GET", "/api/v1/databases", headers=headers)
    assert statuses == [200, 200, 403, 401]


def test_rights(guarded):
    ann, bob = Api(guarded, "ann:secret"), Api(guarded, "bob:hunter2")
    ann.rows("CREATE DATABASE sales; CREATE TABLE t (n INT)")
    ann.rows("CREATE TABLE w (f); USE sales; CREATE TABLE w (f)", "hql")
    assert [database["name"] for database in bob.call("GET", "databases")] == ["sales"]
    assert bob.call("POST", "databases/sales/wide-tables/w/scan") == {"rows": []}
    cell = {"row": "r", "family": "f", "qualifier": ""}
    for method, path, body in [
        ("GET", "databases/default/tables", None),
        ("GET", "databases/default/tables/t", None),
        ("GET", "databases/default/wide-tables/w", None),
        ("POST", "databases/default/wide-tables/w/scan", None),
        ("POST", "databases/default/wide-tables/w/versions", cell),
        ("POST", "databases/sales/wide-tables/w/put", {**cell, "value": "v"}),
        ("POST", "databases/sales/wide-tables/w/delete", cell),
        ("POST", "sql", "SELECT * FROM t"),
        ("POST", "hql", "SHUTDOWN"),
        ("POST", "uploads", "n\n1\n"),
        ("POST", "sample-data", {"database": "sales"}),
    ]:
        bob.refused(403, method, path, body)

    guarded.colonnade.run("user grant", "bob", "write:sales")
    upload = bob.call("POST", "uploads", "n\n1\n")["id"]
    bob.refused(403, "POST", f"uploads/{upload}/import", {"database": "sales", "table": "new"})
    bob.refused(403, "POST", f"uploads/{upload}/import", {"table": "t", "append": True})


def test_what_one_user_leaves_is_private(serve):
    server = serve(users={"ann": ("a", "admin"), "eve": ("e", "admin")})
    ann, eve = Api(server, "ann:a"), Api(server, "eve:e")
    session = ann.call("POST", "sessions")["id"]
    upload = ann.call("POST", "uploads", "n\n1\n")["id"]
    link = ann.call("POST", "downloads", {**SELECT, "format": "json"})["url"]
    ann.call("PUT", "saved-queries/q", {**SELECT, "language": "sql"})
    eve.refused(404, "POST", "sql", {**SELECT, "session": session})
    eve.refused(404, "POST", f"uploads/{upload}/preview")
    eve.refused(404, "GET", link)
    assert eve.call("GET", "saved-queries") == []
    assert ann.call("GET", link) == [{"_c0": 1}]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Referer": "http://other.example/page"},
        {"Sec_Fetch_Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
    ],
    ids=str,
)
def test_other_sites_are_refused(api, headers):
    api.refused(403, "POST", "sql", "CREATE TABLE t (n INT)", **headers)
    api.refused(403, "GET", "databases", **headers)
    api.refused(403, "POST", "login", {"user": "", "password": ""}, **headers)
    own = {
        "Origin": api.server.url,
        "Referer": f"{api.server.url}/",
        "Sec_Fetch_Site": "same-origin",
    }
    assert api.send("POST", "sql", "SHOW TABLES", **own).json() == []
