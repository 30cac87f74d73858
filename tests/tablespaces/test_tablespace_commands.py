"""The commands that deploy, and HiveQL over what they deployed."""

import json
from pathlib import Path

import pytest
from tablespace_support import Splout, run, version_folders

ROOT = Path(__file__).parents[2]
SPLOUT = ROOT.parent / "shared" / "data" / "splout"


def deploy(colonnade, folder, name="shop"):
    return int(colonnade.run("tablespace deploy", "-root", folder, "-tn", name).stdout)


def listed(colonnade):
    lines = colonnade.run("tablespace list").stdout.splitlines()
    return [(name, int(number), state) for name, number, _, state in (x.split("\t") for x in lines)]


@pytest.mark.parametrize("with_server", [False, True])
def test_a_tablespaces_life(colonnade, serve, editions, with_server):
    if with_server:
        serve()
    first, second = deploy(colonnade, editions[1]), deploy(colonnade, editions[2])
    assert listed(colonnade) == [("shop", first, "kept"), ("shop", second, "served")]
    assert str(first) in colonnade.run("tablespace rollback", "shop").stderr
    assert colonnade.sql("SELECT * FROM shop.meta") == [["1"]]
    colonnade.run("tablespace rollback", f"shop={second}")
    assert colonnade.sql("SELECT * FROM shop.meta") == [["2"]]
    assert "no version 5" in colonnade.fails("tablespace rollback", "shop=5")
    assert "no folder" in colonnade.fails("tablespace deploy", "-root", "nowhere", "-ts", "shop")
    assert "Say what" in colonnade.fails("tablespace deploy", "-root", editions[1])
    colonnade.run("tablespace drop", "shop")
    assert (listed(colonnade), version_folders(colonnade.db)) == ([], [])
    assert colonnade.sql("SHOW DATABASES") == [["default"]]
    assert "no tablespace" in colonnade.fails("tablespace drop", "shop")


def test_the_owner_deploys_any_folder_by_url(colonnade, server, editions):
    flags = ("-root", "out", "-ts", "shop", "-r", 2, "-is", "PRAGMA case_sensitive_like=true")
    done = run(colonnade, "deploy", "-q", server.url, *flags, cwd=editions[1].parents[1])
    assert done.returncode == 0, done.stderr
    assert Splout(server).rows("SELECT edition, 'a' LIKE 'A' FROM meta") == [(1, 0)]

    # As for another account, or another machine.
    (colonnade.db / "server.sock").unlink()
    refused = run(colonnade, "deploy", "-q", server.url, "-root", editions[2], "-tn", "shop")
    assert refused.returncode == 1
    assert "--allow-folder" in refused.stderr


def test_a_url_gives_only_its_users_rights(colonnade, serve_shop, editions):
    server = serve_shop(users={"ann": ("secret", "admin:shop")})
    assert "COLONNADE_PASSWORD" in run(colonnade, "list", "-q", server.url).stderr
    colonnade.env["COLONNADE_PASSWORD"] = "secret"
    flags = ("deploy", "-q", server.url.replace("//", "//ann@"), "-root", editions[1], "-tn")
    assert "lacks the admin right" in run(colonnade, *flags, "other").stderr
    number = int(run(colonnade, *flags, "shop", "--no-wait").stdout)
    assert Splout(server, "ann:secret").outcome(number)[0] == "finished"


def test_the_servers_count_of_kept_versions_holds_without_it(colonnade, serve, editions):
    serve("--tablespace-versions=1").stop()
    numbers = [deploy(colonnade, editions[n]) for n in (1, 2)]
    assert listed(colonnade) == [("shop", numbers[1], "served")]


def test_empty_partitions_deploy(colonnade, server, editions, tmp_path):
    descriptor = json.loads((editions[1].parents[1] / "shop.json").read_text())
    descriptor["partitionedTables"][0]["finalStatements"] = ["DELETE FROM sales WHERE item > 'k00'"]
    (tmp_path / "few.json").write_text(json.dumps(descriptor))
    colonnade.run("tablespace generate", "-tf", tmp_path / "few.json", "-o", tmp_path / "out")
    deploy(colonnade, tmp_path / "out" / "shop")
    replies = Splout(server).get("multiquery/shop", sql="SELECT count(*) c FROM sales")
    assert [reply["result"][0]["c"] for reply in replies] == [5, 0, 0, 0]
    assert colonnade.sql("SELECT count(*) FROM shop.sales") == [["5"]]


def test_hiveql_reads_all_partitions_and_a_replicated_table_once(colonnade, editions):
    number = deploy(colonnade, editions[2])
    assert colonnade.sql("SHOW DATABASES; USE shop; SHOW TABLES; DESCRIBE sales") == [
        ["default"],
        ["shop"],
        ["meta"],
        ["sales"],
        ["item", "string", ""],
        ["n", "bigint", ""],
        ["edition", "bigint", ""],
    ]
    details = colonnade.run("sql", "-e", "DESCRIBE FORMATTED shop.sales").stdout
    assert "TABLESPACE_TABLE" in details
    assert str(number) in details
    assert colonnade.sql("""
        CREATE TABLE prices AS SELECT DISTINCT item, 10 price FROM shop.sales WHERE item < 'k03';
        CREATE VIEW takings AS SELECT sum(n * price * m.edition)
            FROM shop.sales s JOIN prices p ON s.item = p.item CROSS JOIN shop.meta m;
        SELECT * FROM takings;
        SELECT count(*), sum(n) FROM SHOP.Sales;
    """) == [["600"], ["200", "400"]]
    deploy(colonnade, editions[1])
    assert colonnade.sql("SELECT * FROM takings") == [["300"]]
    assert "shop" in colonnade.hbase("list; list_namespace")


def test_nothing_else_changes_a_tablespace(colonnade, server, editions, tmp_path):
    deploy(colonnade, editions[1])
    (tmp_path / "more.csv").write_text("edition\n9\n")
    for statement in (
        "INSERT INTO shop.meta VALUES (9)",
        "UPDATE shop.meta SET edition = 9",
        "DELETE FROM shop.meta",
        "TRUNCATE TABLE shop.meta",
        f"LOAD DATA INPATH '{tmp_path}/more.csv' INTO TABLE shop.meta",
        "ALTER TABLE shop.meta RENAME TO default.meta",
        "DROP TABLE shop.meta",
        "CREATE TABLE shop.more (n int)",
        "ALTER DATABASE shop SET DBPROPERTIES ('a' = 'b')",
        "DROP DATABASE shop CASCADE",
    ):
        assert "read-only" in colonnade.fails("sql", "-e", statement), statement
    assert "read-only" in colonnade.fails("import", tmp_path / "more.csv", "--table", "shop.meta")
    assert "read-only" in colonnade.fails("hbase", "-e", "create 'shop:wide', 'f'")
    assert colonnade.sql("SELECT * FROM shop.meta") == [["1"]]


def test_a_database_of_the_same_name_keeps_its_tables(colonnade, editions):
    colonnade.sql("CREATE DATABASE shop; CREATE TABLE shop.meta AS SELECT 'own' edition")
    deploy(colonnade, editions[1])
    assert colonnade.sql("SHOW TABLES IN shop; SELECT * FROM shop.meta") == [
        ["meta"],
        ["sales"],
        ["own"],
    ]
    assert colonnade.sql("DROP DATABASE shop CASCADE; SELECT * FROM shop.meta") == [["1"]]


@pytest.mark.skipif(not SPLOUT.is_dir(), reason=f"{SPLOUT} is absent")
def test_splouts_world_example(colonnade, server, tmp_path):
    world = SPLOUT / "examples" / "world"
    for descriptor in world.glob("world-*.json"):
        flags = ("-tf", descriptor, "-o", tmp_path / "database-files")
        assert run(colonnade, "generate", *flags, cwd=SPLOUT).returncode == 0
    done = run(colonnade, "deploy", "-q", server.url, "-c", world / "deployment.json")
    assert done.returncode == 0, done.stderr
    api = Splout(server)
    cities = 'SELECT COUNT(*) FROM city WHERE country_code = "JPN";'
    assert api.rows(cities, "world-pby-country", key="JPN") == [(248,)]
    countries = 'SELECT count(*) FROM country WHERE region = "Western Europe"'
    key = ["Europe", "Western Europe"]
    assert api.rows(countries, "world-pby-continent-region", key=key) == [(9,)]
    assert colonnade.sql("SELECT count(*) FROM `world-pby-country`.city") == [["4079"]]
