"""A database and a backup that release 0.3.0 wrote must open, whole, and take writes.

They have every kind of thing that is stored. release_0_3/ holds them, with the scripts that made
them. tests/maintenance/newer_format_test.cc has the newer formats that lie within the store.
"""

import base64
import json
import shutil
import urllib.request

import pytest
from maintenance_support import (
    LOGS,
    assert_hidden_parts_whole,
    assert_whole,
    files_in,
    rows,
    unpack,
)


@pytest.fixture(params=["folder", "backup"])
def stored(request, colonnade, tmp_path):
    unpack(tmp_path)
    if request.param == "backup":
        shutil.rmtree(colonnade.db)
        colonnade.run("restore", tmp_path / "backups")
    return request.param


def saved_queries(server):
    login = {"Authorization": "Basic " + base64.b64encode(b"ann:secret").decode()}
    request = urllib.request.Request(f"{server.url}/api/v1/saved-queries", headers=login)
    with urllib.request.urlopen(request, timeout=100) as reply:
        return [(query["name"], query["text"]) for query in json.load(reply)]


def test_it_is_whole_and_takes_writes(stored, colonnade, serve):
    assert colonnade.run("check").stdout == ""
    assert_whole(colonnade)
    assert_hidden_parts_whole(colonnade)
    # A folder that was moved still names the place where its external table was.
    assert rows(colonnade, "SELECT * FROM logs ORDER BY day") == (
        LOGS if stored == "backup" else []
    )
    for table in ("numbers", "mapped_numbers"):
        script = f"INSERT INTO {table} VALUES (-1, ''); SELECT count(*), min(n) FROM {table}"
        assert rows(colonnade, script) == ["991|-1"]
    assert "NOT NULL" in colonnade.fails("sql", "-e", "UPDATE sales SET item = NULL")
    assert saved_queries(serve()) == [("one", "SELECT 1")]
    assert colonnade.run("check").stdout == ""


def test_its_backups_can_be_added_to(colonnade, tmp_path):
    unpack(tmp_path)
    assert colonnade.run("backup", tmp_path / "backups").stdout == "2\n"
    for number in (1, 2):
        colonnade.run("restore", tmp_path / "backups", "--verify", "--number", number)


def test_newer_backups_are_refused_and_left_alone(colonnade, tmp_path):
    unpack(tmp_path)
    backups = tmp_path / "backups"
    (backups / "colonnade-backup").write_text("Colonnade backups, format 2\n")
    (backups / "partial" / "0").write_text("being written")
    before = files_in(backups)
    for command in (["backup"], ["backup", "--list"], ["restore"], ["restore", "--verify"]):
        assert "has format 2, and this program reads up to format 1. Use a newer" in (
            colonnade.fails(command[0], backups, *command[1:])
        )
    assert files_in(backups) == before


def raise_version(path):
    file = json.loads(path.read_text())
    # A file that starts with its version, as release 0.2.0 wrote them, needs no checksum.
    del file["checksum"]
    path.write_text(json.dumps({"version": file.pop("version") + 1, **file}))
    return path.read_bytes()


def test_newer_users_are_refused_and_left_alone(colonnade, tmp_path):
    unpack(tmp_path)
    newer = raise_version(colonnade.db / "users.json")
    for command in (["user remove", "bob"], ["serve", "--http-port=0"]):
        assert "later version of Colonnade" in colonnade.fails(*command)
    assert (colonnade.db / "users.json").read_bytes() == newer


def test_newer_saved_queries_are_refused_and_left_alone(colonnade, tmp_path, serve):
    unpack(tmp_path)
    (file,) = (colonnade.db / "saved-queries").iterdir()
    newer = raise_version(file)
    with pytest.raises(urllib.error.HTTPError) as refusal:
        saved_queries(serve())
    assert b"later version" in refusal.value.read()
    assert file.read_bytes() == newer
