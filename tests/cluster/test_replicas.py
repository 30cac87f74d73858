"""Tablespaces on three nodes."""

import itertools
import json
import signal
import ssl
from pathlib import Path

import pytest
from cluster_support import connect, repeating, rows
from s3_support import Prefix
from server_support import eventually, make_certificate, request
from tablespace_support import KEYS, Splout, shared_editions

SUM = "SELECT count(*), sum(N), min(edition), max(edition) FROM Sales WHERE item = ?"


@pytest.fixture
def editions(colonnade, tmp_path_factory):
    return shared_editions(colonnade, tmp_path_factory)


@pytest.fixture
def nodes(serve, editions):
    started = [serve("--allow-folder", editions[1].parents[2]) for _ in range(3)]
    return {f"{node.host}:{node.ports['http']}": node for node in started}


def placement(client):
    entries = client.get("tablespace/shop")["replicationMap"]["replicationEntries"]
    return {(entry["shard"], node) for entry in entries for node in entry["nodes"]}


def copies(client, version):
    return {
        (int(file.split("/")[1].split(".")[0]), name)
        for name, status in client.get("overview")["dNodes"].items()
        for file in status["files"]
        if file.startswith(f"{version}-")
    }


def edition_of(client, key):
    [(count, total, low, high)] = client.rows(SUM, key=key, params=f'["{key}"]')
    assert (count, total, low) == (5, 10, high)
    return low


def test_any_node_answers_from_the_placed_replicas(nodes, editions, colonnade):
    clients = [Splout(node) for node in nodes.values()]
    root = editions[1].parent
    version = int(colonnade.run("tablespace deploy", "-root", root, "-ts", "shop", "-r", 2).stdout)
    assert clients[0].get("dnodelist") == sorted(nodes)
    assert len(placement(clients[0])) == 4 * 2
    assert copies(clients[0], version) == placement(clients[1])
    for client in clients:
        assert {edition_of(client, key) for key in KEYS} == {1}
        assert "no such column" in client.query("SELECT absent FROM Sales", key="k00")["error"]
    assert copies(clients[0], version) == placement(clients[0])

    assert clients[0].try_deploy({"shop": editions[2]}, replication=2)["error"] is None
    assert [edition_of(client, "k39") for client in clients] == [2, 2, 2]
    assert clients[1].rollback(shop=version)["status"] == "OK"
    assert [edition_of(client, "k00") for client in clients] == [1, 1, 1]
    assert clients[2].rows("SELECT count(*) FROM Sales") == [(200,)]
    assert rows(connect(next(iter(nodes.values()))), "SELECT count(*) FROM shop.sales") == [(200,)]


def test_a_tablespace_is_deployed_from_s3(colonnade, serve, editions):
    prefix = Prefix.beside(colonnade.location)
    for file in filter(Path.is_file, editions[2].rglob("*")):
        prefix.put(f"shop/{file.relative_to(editions[2])}", file.read_bytes())
    deploy = ("tablespace deploy", "-root", prefix.url, "-ts")
    assert "There is no tablespace under" in colonnade.fails(*deploy, "absent")
    colonnade.run(*deploy, "shop")

    client = Splout(serve())
    assert {edition_of(client, key) for key in KEYS} == {2}
    wanted = {"tablespace": "shop", "data_uri": f"{prefix.url}/shop"}
    status, message = client.refusal("POST", "deploy", [wanted])
    assert status == 403
    assert "--allow-folder" in message


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_queries_survive_a_node_and_its_replicas_come_back(nodes, editions, how):
    first = Splout(next(iter(nodes.values())))
    version = first.try_deploy({"shop": editions[1]}, replication=2)["version"]
    lost = max(nodes, key=[node for _, node in placement(first)].count)
    survivors = [node for name, node in nodes.items() if name != lost]
    watcher = Splout(survivors[0])

    def asking(node):
        client, keys = Splout(node), itertools.cycle(KEYS)
        return lambda: edition_of(client, next(keys))

    with repeating(*map(asking, survivors)):
        nodes[lost].process.send_signal(how)
        try:
            eventually(lambda: lost not in watcher.get("dnodelist"))
            eventually(lambda: len(copies(watcher, version)) == 4 * 2)
        finally:
            nodes[lost].stop(signal.SIGKILL)
        assert watcher.try_deploy({"shop": editions[2]}, replication=2)["error"] is None
    assert edition_of(watcher, "k20") == 2


def test_nodes_know_each_other_over_tls_and_nobody_else(serve, colonnade, editions, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make_certificate(certificate, key)
    colonnade.env["SSL_CERT_FILE"] = str(certificate)
    flags = "--tls-certificate", certificate, "--tls-key", key
    nodes = serve(*flags, users={"ann": ("secret", "admin")}), serve(*flags)
    colonnade.run("tablespace deploy", "-root", editions[1].parent, "-ts", "shop")
    trust = ssl.create_default_context(cafile=certificate)

    def get(node, path):
        return json.loads(request(node, f"/api/{path}", login="ann:secret", tls=trust)[1])

    eventually(lambda: all(len(get(node, "dnodelist")) == 2 for node in nodes))
    for node, shard in itertools.product(nodes, range(4)):
        answer = get(node, f"query/shop?partition={shard}&sql=SELECT+edition+FROM+meta")
        assert answer["result"] == [{"edition": 1}]
    statuses = get(nodes[0], "overview")["dNodes"].values()
    assert [status["systemStatus"] for status in statuses] == ["UP", "UP"]
    for login in (None, "ann:secret", "0:" + "0" * 64):
        assert request(nodes[0], "/api/peer", method="POST", login=login, tls=trust)[0] == 403
