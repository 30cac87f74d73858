"""No reader sees a switch half made, and no crash leaves one so."""

import json
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tablespace_support import KEYS, Splout, version_folders, wait_until

BOTH_TABLES = "SELECT s.edition s, m.edition m, count(*) FROM sales s, meta m {} GROUP BY 1, 2"


def one_key(api, chance):
    key = chance.choice(KEYS)
    [(sales, meta, count)] = api.rows(BOTH_TABLES.format(f"WHERE item = '{key}'"), key=key)
    assert count == 5
    return {sales, meta}


def all_partitions(api, _):
    [(sales, meta, count)] = api.rows(BOTH_TABLES.format(""))
    assert count == 200
    return {sales, meta}


def each_partition(api, _):
    replies = api.get("multiquery/shop", sql="SELECT max(edition) e FROM sales")
    assert len(replies) == 4
    return {reply["result"][0]["e"] for reply in replies}


def both_tablespaces(api, _):
    sql = "SELECT max(edition) e FROM shop.sales UNION ALL SELECT edition FROM twin.meta"
    rows = api.call("POST", "v1/sql", sql, {"Content-Type": "text/plain"})
    assert len(rows) == 2
    return {row["e"] for row in rows}


def test_ten_clients_through_100_deploys_and_rollbacks(colonnade, serve_shop, editions):
    server = serve_shop("--tablespace-versions=2")
    admin = Splout(server)
    served = admin.deploy(shop=editions[1], twin=editions[1])
    done = threading.Event()

    def client(seed):
        api, chance, seen = Splout(server), random.Random(seed), set()
        while not done.is_set():
            read = chance.choice(
                (one_key, one_key, all_partitions, each_partition, both_tablespaces)
            )
            [edition] = read(api, chance)
            seen.add(edition)
        return seen

    with ThreadPoolExecutor(10) as pool:
        clients = [pool.submit(client, seed) for seed in range(10)]
        try:
            for step in range(100):
                edition = 2 - step % 2
                before, served = (
                    served,
                    admin.deploy(shop=editions[edition], twin=editions[edition]),
                )
                assert admin.edition() == edition
                assert admin.rollback(shop=before, twin=before)["status"] == "OK"
                assert admin.edition("twin") == 3 - edition
        finally:
            done.set()
        assert [client.result() for client in clients] == [{1, 2}] * 10
    wait_until(lambda: len(version_folders(colonnade.db)) == 4)


def test_sigkill_during_a_deploy_leaves_the_old_version(colonnade, shop_server, api, editions):
    before = version_folders(colonnade.db)
    folders = {"shop": editions[2]} | {f"t{i}": editions[2] for i in range(3000)}
    killed = api.try_deploy(folders, wait="false")["version"]
    wait_until(lambda: len(version_folders(colonnade.db)) > 5)
    shop_server.stop(signal.SIGKILL)
    assert f"{killed}-shop" in version_folders(colonnade.db)
    shop_server.start()
    api = Splout(shop_server)
    assert (api.edition(), api.get("tablespaces")) == (1, ["shop"])
    assert version_folders(colonnade.db) == before
    assert api.deploy(shop=editions[2]) >> 32 > killed >> 32
    shop_server.restart(signal.SIGKILL)
    assert Splout(shop_server).edition() == 2


def test_sigkill_at_any_moment_switches_all_or_none(colonnade, serve_shop, editions):
    server = serve_shop("--tablespace-versions=1")
    names = ("a", "b", "c")
    start = time.monotonic()
    Splout(server).deploy(**dict.fromkeys(names, editions[1]))
    span, edition = time.monotonic() - start, 1
    for tenth in range(12):
        body = [{"tablespace": name, "data_uri": str(editions[3 - edition])} for name in names]
        api = Splout(server)
        api.send("POST", "deploy", json.dumps(body))
        time.sleep(span * tenth / 10)
        server.restart(signal.SIGKILL)
        api = Splout(server)
        [edition] = {e for name in names for (e,) in api.rows("SELECT edition FROM sales", name)}
        [number] = {number for name in names for number in api.versions(name)}
        assert version_folders(colonnade.db) == [f"{number}-{name}" for name in names]
