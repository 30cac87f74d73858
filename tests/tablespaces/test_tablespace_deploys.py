"""Deploys, rollbacks and rights, through the REST API."""

import json
import shutil

import pytest
from tablespace_support import ENDLESS, Splout, version_folders, wait_until


def test_a_deploy_as_splouts_client_sends_it(api, own_copy):
    folder = own_copy.rename(own_copy.with_name("a b"))
    (folder / "init-statements").write_text('["PRAGMA case_sensitive_like=true"]')
    entries = json.loads((folder / "partition-map").read_text())["partitionEntries"]
    entries[0]["min"] = "b"
    request = {
        "tablespace": "shop",
        "data_uri": "file:" + str(folder / "store").replace(" ", "%20"),
        "partitionMap": entries,
        "replicationMap": [{"shard": i, "nodes": api.get("dnodelist")} for i in range(4)],
        "initStatements": None,
        "engine": "com.splout.db.engine.DefaultEngine",
    }
    started = api.call("POST", "deploy", [request])
    assert (started["error"], started["tablespacesDeployed"]) == (None, ["shop"])
    assert started["dataURIs"] == [request["data_uri"]]
    assert api.outcome(started["version"])[0] == "finished"

    # It is a copy.
    for partition in (folder / "store").iterdir():
        partition.write_bytes(b"x" * partition.stat().st_size)
    assert api.rows("SELECT edition, 'a' LIKE 'A' FROM meta", key="c") == [(2, 0)]
    assert "No partition holds the key 'a'" in api.query("SELECT 1", key="a")["error"]
    for wrong in ({"partitionMap": []}, {"replicationMap": []}, {"partitionMap": entries[1:]}):
        assert api.raw("POST", "deploy", [request | wrong]).status == 500


def flip_a_byte(folder):
    file = folder / "store" / "3.db"
    data = bytearray(file.read_bytes())
    data[20] ^= 1
    file.write_bytes(data)


def link_to_elsewhere(folder):
    file = folder / "store" / "1.db"
    file.symlink_to(file.rename(folder.parents[1] / "outside.db"))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (flip_a_byte, "copy/store/3.db is damaged"),
        (lambda folder: (folder / "store" / "2.db").write_bytes(b""), "2.db is damaged"),
        (lambda folder: (folder / "store" / "2.db").unlink(), "2.db is missing"),
        (lambda folder: (folder / "partition-map").unlink(), "not a whole tablespace"),
        (lambda folder: (folder / "init-statements").write_text('["NONSENSE"]'), "NONSENSE"),
        (shutil.rmtree, "no folder"),
        (link_to_elsewhere, "outside the folders"),
    ],
)
def test_one_bad_tablespace_fails_the_whole_deploy(
    colonnade, api, editions, own_copy, spoil, reason
):
    before = version_folders(colonnade.db)
    spoil(own_copy)
    started = api.try_deploy({"shop": editions[2], "other": own_copy}, wait="false")
    kind, message = api.outcome(started["version"])
    assert kind == "failed"
    assert reason in message
    assert (api.edition(), api.get("tablespaces")) == (1, ["shop"])
    assert version_folders(colonnade.db) == before


def test_refused_deploys(api, editions, tmp_path):
    for name in ("", "../up", ".hidden", "*", "a" * 201):
        assert "cannot name a tablespace" in api.try_deploy({name: editions[1]})["error"]
    assert "hdfs:" in api.try_deploy({"shop": "hdfs://name/out"})["error"]
    assert "too long" in api.try_deploy({"shop": "x" * 300})["error"]
    assert "must name" in api.try_deploy({})["error"]
    assert "shards" in api.try_deploy({"shop": editions[2]}, partitionMap=[{"shard": 0}])["error"]
    outside = shutil.copytree(editions[2], tmp_path / "outside")
    status, message = api.refusal("POST", "deploy", [{"tablespace": "a", "data_uri": str(outside)}])
    assert status == 403
    assert "--allow-folder" in message
    assert api.edition() == 1


def many(folder):
    """Enough tablespaces for a deploy to last a while."""
    return {"shop": folder} | {f"t{i}": folder for i in range(3000)}


def test_a_cancelled_deploy_leaves_nothing_and_lets_the_next_switch(colonnade, api, editions):
    [old] = version_folders(colonnade.db)
    first = api.try_deploy(many(editions[1]), wait="false")["version"]
    second = api.try_deploy({"shop": editions[2]}, wait="false")["version"]
    wait_until(lambda: len(version_folders(colonnade.db)) > 5)
    assert [d["version"] for d in api.get("deployments")["ongoingDeployments"]] == [second, first]
    assert api.edition() == 1
    assert api.get("canceldeployment", version=first)["status"] == "OK"
    assert api.outcome(first) == ("failed", "Cancelled")
    assert api.outcome(second)[0] == "finished"
    assert api.edition() == 2
    assert version_folders(colonnade.db) == sorted([old, f"{second}-shop"])
    assert api.get("canceldeployment", version=first)["status"] == "ERROR"


def test_stopping_the_server_cancels_a_deploy(colonnade, shop_server, api, editions):
    before = version_folders(colonnade.db)
    api.try_deploy(many(editions[2]), wait="false")
    wait_until(lambda: len(version_folders(colonnade.db)) > 5)
    shop_server.stop()
    assert version_folders(colonnade.db) == before


def test_rollback_is_all_or_nothing_and_lasts(colonnade, shop_server, api, editions):
    first = api.deploy(shop=editions[1], other=editions[1])
    second = api.deploy(shop=editions[2], other=editions[2])
    refused = api.rollback(shop=first, other=7)
    assert (refused["status"], api.edition()) == ("ERROR", 2)
    assert "no version 7" in refused["statusMessage"]
    assert api.rollback(shop=first, other=None) == {"status": "OK", "statusMessage": "Done"}
    assert "no version before" in api.rollback(other=None)["statusMessage"]

    shop_server.stop()
    (colonnade.db / "tablespaces" / f"{second}-other" / "1.db").unlink()
    shop_server.start()
    api = Splout(shop_server)
    assert (api.edition(), api.edition("other")) == (1, 1)
    assert "cannot be read" in api.rollback(shop=second, other=second)["statusMessage"]
    assert api.rollback(shop=second)["status"] == "OK"
    assert (api.edition(), api.edition("other")) == (2, 1)
    assert api.deploy(shop=editions[1]) >> 32 == 4


def test_the_served_version_nine_before_and_all_newer_are_kept(
    colonnade, shop_server, api, editions
):
    numbers = [api.deploy(shop=editions[1]) for _ in range(12)][2:]
    assert api.versions() == numbers
    api.rollback(shop=numbers[3])
    assert api.versions() == numbers
    shop_server.flags.append("--tablespace-versions=2")
    shop_server.restart()
    api = Splout(shop_server)
    assert api.get("cleanoldversions")["status"] == "OK"
    assert api.versions() == numbers[2:]
    assert version_folders(colonnade.db) == sorted(f"{number}-shop" for number in numbers[2:])


def test_a_dropped_version_outlives_its_queries(colonnade, shop_server, api):
    slow = Splout(shop_server)
    slow.send("GET", "query/shop", sql=ENDLESS)
    number = wait_until(lambda: colonnade.run("query list").stdout).split("\t")[0]
    assert api.call("DELETE", "tablespace/shop")["status"] == "OK"
    assert api.get("tablespaces") == []
    assert len(version_folders(colonnade.db)) == 1
    colonnade.run("query kill", number)
    wait_until(lambda: not version_folders(colonnade.db))
    assert api.call("DELETE", "tablespace/shop")["status"] == "ERROR"


def test_a_lost_partition_harms_only_its_version(colonnade, shop_server, api, editions):
    number = api.deploy(shop=editions[2])
    shop_server.stop()
    (colonnade.db / "tablespaces" / f"{number}-shop" / "0.db").unlink()
    shop_server.start()
    api = Splout(shop_server)
    error = api.query("SELECT 1", key="")["error"]
    assert "roll back" in error
    assert [node["systemStatus"] for node in api.get("overview")["dNodes"].values()] == [error]
    api.rollback(shop=None)
    assert api.edition() == 1


def test_rights(serve_shop, editions):
    users = {"root": ("r", "admin"), "ann": ("a", "write:shop"), "bob": ("b", "admin:other")}
    server = serve_shop(users=users)
    root, ann, bob = (Splout(server, login) for login in ("root:r", "ann:a", "bob:b"))
    number = root.deploy(shop=editions[1])
    bob.deploy(other=editions[2])
    assert Splout(server).raw("GET", "query/shop", sql="SELECT 1").status == 401
    assert (ann.edition(), bob.edition("other")) == (1, 2)

    for path in ("query/shop", "multiquery/shop", "tablespace/shop", "tablespace/shop/versions"):
        assert bob.raw("GET", path, sql="SELECT 1").status == 403
    for path in ("tablespace/shop/contents", "query/missing", "deploy/home"):
        assert bob.raw("GET", path, sql="SELECT 1").status == 403
    for path in ("tablespaces", "overview", "deployments"):
        listing = json.dumps(bob.get(path))
        assert "other" in listing
        assert str(number) not in listing
        assert '"shop"' not in listing
    for user in (ann, bob):
        deploy = [{"tablespace": "shop", "data_uri": str(editions[2])}]
        assert user.raw("POST", "deploy", deploy).status == 403
        assert user.raw("POST", "rollback", [{"tablespace": "shop"}]).status == 403
        assert user.raw("DELETE", "tablespace/shop").status == 403
    assert ann.raw("GET", "cleanoldversions").status == 403
    assert root.versions() == [number]
