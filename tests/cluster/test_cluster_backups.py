"""Backups between folders, clusters and S3, and checks of a cluster."""

import subprocess
import time

import pytest
from maintenance_support import LOGS, assert_hidden_parts_whole, assert_whole, rows, unpack
from program_support import Colonnade
from s3_support import Prefix, storage_of

ALL_LOGS = "SELECT * FROM logs ORDER BY day"


@pytest.fixture
def stored(tmp_path):
    """A backup of an embedded database that has every kind of table."""
    unpack(tmp_path / "stored")
    return tmp_path / "stored" / "backups"


@pytest.fixture
def prefix(colonnade):
    return Prefix.beside(colonnade.location)


@pytest.fixture
def embedded(tmp_path, new_cluster_url):
    database = Colonnade(tmp_path / "embedded")
    database.sql("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
    return database


def through(server, tmp_path, user=""):
    return Colonnade(tmp_path / "client", f"colonnade://{user}127.0.0.1:{server.ports['http']}")


def test_everything_goes_to_a_cluster_and_back(colonnade, stored, prefix, tmp_path):
    colonnade.run("restore", stored)
    assert_whole(colonnade)
    logs = rows(colonnade, f"{ALL_LOGS}; SHOW CREATE TABLE logs")
    assert logs[:2] == LOGS
    assert f"{storage_of(colonnade.location)}/warehouse/" in str(logs)
    assert "is sound" in colonnade.run("check").stderr
    assert "replaces none" in colonnade.fails("restore", stored)

    assert colonnade.run("backup", prefix.url).stdout == "1\n"
    listed = colonnade.run("backup", "--list", prefix.url).stdout
    assert listed.endswith(f"\t{colonnade.location.partition('?')[0]}\n")
    back = Colonnade(tmp_path / "back")
    back.run("restore", prefix.url)
    assert_whole(back)
    assert rows(back, ALL_LOGS) == LOGS
    back.run("check", "--no-repair")
    queries = [
        {path.name: path.read_bytes() for path in (folder / "saved-queries").iterdir()}
        for folder in (back.db, stored.parent / "db")
    ]
    assert queries[0] and queries[0] == queries[1]
    assert_hidden_parts_whole(back)


def test_a_serving_node_sees_a_restore(colonnade, embedded, server, tmp_path):
    embedded.hbase("create 'w', 'f'; put 'w', 'r', 'f:q', 'v'")
    embedded.run("backup", tmp_path / "backups")
    client = through(server, tmp_path)
    assert client.sql("SHOW TABLES") == []
    colonnade.run("restore", tmp_path / "backups")
    assert client.sql("INSERT INTO t VALUES (2); SELECT sum(n) FROM t") == [["3"]]
    assert "value=v" in client.hbase("get 'w', 'r'")


def test_a_killed_restore_shows_nothing_and_can_be_repeated(colonnade, stored, long_run):
    if not long_run:
        pytest.skip("It waits for the killed node's lease to run out")
    storage = Prefix(storage_of(colonnade.location))
    colonnade.sql("SHOW TABLES")
    with subprocess.Popen(colonnade.command("restore", stored), env=colonnade.env) as restore:
        while restore.poll() is None and not storage.names("tablespaces"):
            time.sleep(0.002)
        restore.kill()
    if not colonnade.sql("SHOW TABLES"):
        assert colonnade.run("user list").stdout == ""
        colonnade.run("restore", stored)
    assert_whole(colonnade)


def test_a_check_reads_the_storage_and_not_a_cache(colonnade, stored, tmp_path):
    colonnade.run("restore", stored)
    colonnade.sql("SELECT * FROM numbers; SELECT * FROM site.views")
    storage = Prefix(storage_of(colonnade.location))
    segment, partition = storage.names("segments")[0], storage.names("tablespaces")[-1]
    storage.remove(segment)
    storage.put(partition, "x" * 100)
    done = colonnade.run("check", check=False)
    assert done.returncode == 3
    assert f"{storage.url}/{segment} is missing" in done.stdout
    assert f"{storage.url}/{partition} is damaged" in done.stdout
    assert "No backup was made" in colonnade.fails("backup", tmp_path / "backups")
    assert "within the storage" in colonnade.fails("backup", f"{storage.url}/backups")


def test_s3_keeps_the_last_backups_and_finds_damage(embedded, prefix, tmp_path):
    embedded.run("backup", prefix.url)
    (first,) = prefix.names("chunks")
    embedded.sql("INSERT INTO t VALUES (2)")
    assert "Removed 1 older backup" in embedded.run("backup", prefix.url, "--keep", 1).stderr
    (second,) = prefix.names("chunks")
    assert (prefix.names("backups"), prefix.names("leases")) == (["backups/2"], [])
    assert second != first
    embedded.run("restore", "--verify", prefix.url.replace("s3:", "s3a:") + "/")

    prefix.put(second, "\0bad")
    assert f"{second} is damaged" in embedded.fails("restore", "--verify", prefix.url)
    assert "written again" in embedded.run("backup", prefix.url).stderr
    back = Colonnade(tmp_path / "back")
    back.run("restore", prefix.url, "--number", 2)
    assert back.sql("SELECT sum(n) FROM t") == [["3"]]


def test_s3_refuses_a_second_writer_and_a_foreign_prefix(embedded, prefix):
    embedded.run("backup", f"{prefix.url}/ours")
    prefix.put("ours/leases/other", "A backup")
    assert "A backup is at work" in embedded.fails("backup", f"{prefix.url}/ours", "--keep", 1)
    assert prefix.names("ours/leases") == ["ours/leases/other"]
    embedded.run("restore", "--verify", f"{prefix.url}/ours")

    prefix.put("theirs/file", "x")
    assert "not a folder of Colonnade's" in embedded.fails("backup", f"{prefix.url}/theirs")
    assert prefix.names("theirs") == ["theirs/file"]


def test_a_mistyped_url_makes_no_database(colonnade, prefix):
    for command in (["check"], ["backup", prefix.url], ["check"]):
        assert "There is no database at" in colonnade.fails(*command)
