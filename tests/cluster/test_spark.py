"""The Spark data source and tablespace job, on a real Spark, and the splits beneath them."""

import datetime
import decimal
import json
import os
import signal
import sys
import time

import colonnade as client
import pyarrow
import pyarrow.parquet
import pytest
from colonnade.spark import generate_tablespace, register
from program_support import Colonnade, Server
from pyspark import TaskContext
from pyspark.sql import SparkSession

ROWS = 3000


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.shuffle.partitions": "2",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "PYSPARK_PYTHON", sys.executable)
        patch.setitem(os.environ, "SPARK_LOCAL_IP", "127.0.0.1")
        # Each task may be tried twice.
        with (
            SparkSession.builder.master("local[2,2]").config(map=settings).getOrCreate() as session
        ):
            session.sparkContext.setLogLevel("OFF")
            register(session)
            yield session


@pytest.fixture
def single(tmp_path):
    """A server on an ordinary folder."""
    server = Server(Colonnade(tmp_path / "single"), [])
    yield server
    server.stop()


@pytest.fixture(params=["single", "cluster"])
def pair(request):
    """Two servers of one database, which for a folder are the same."""
    if request.param == "single":
        return [request.getfixturevalue("single")] * 2
    serve = request.getfixturevalue("serve")
    return [serve(), serve()]


def url_of(*servers):
    return ",".join(f"colonnade://{server.host}:{server.ports['http']}" for server in servers)


def fill(server):
    db = client.connect(url_of(server))
    rows = {"id": range(ROWS), "tag": [f"t{n % 7}" for n in range(ROWS)]}
    db.ingest("t", pyarrow.table(rows), key="id")
    return db


def splits_of(db, *arguments):
    marks = ", ".join("?" * len(arguments))
    return [split for (split,) in db.execute(f"SELECT * FROM splits({marks})", arguments)]


def read(spark, url, table, **options):
    return spark.read.format("colonnade").options(url=url, table=table, **options).load()


def write(rows, url, table, mode="append", **options):
    rows.write.format("colonnade").options(url=url, table=table, **options).mode(mode).save()


def test_splits_show_each_row_once_at_one_snapshot_on_any_node(pair):
    with fill(pair[0]) as db, client.connect(url_of(pair[1])) as other:
        before = sorted(db.execute("SELECT * FROM t").fetchall())
        splits = splits_of(db, "default.T", 4)
        assert len(splits) > 1
        db.execute("DELETE FROM t WHERE id < 100")
        db.execute("INSERT INTO t VALUES (200, 'changed'), (-1, 'new')")
        seen = []
        for split in splits:
            other.execute(f"SET colonnade.split={split}")
            seen += other.execute("SELECT * FROM t").fetchall()
        assert sorted(seen) == before

        with pytest.raises(client.ProgrammingError, match="First run SET"):
            other.execute("UPDATE t SET tag = 'x'")
        db.execute("TRUNCATE TABLE t")
        with pytest.raises(client.Error, match="truncated"):
            other.execute("SELECT * FROM t")
        other.execute(f"SET colonnade.split={splits[0]}00")
        with pytest.raises(client.ProgrammingError, match="not a split of this database"):
            other.execute("SELECT * FROM t")
        other.execute(f"SET colonnade.split={splits_of(db, 't', 1, 1)[0]}")
        time.sleep(1.1)
        with pytest.raises(client.ProgrammingError, match="has expired"):
            other.execute("SELECT * FROM t")


def test_a_split_grants_no_right(serve):
    server = serve(users={"ann": ("secret-a", "admin"), "bob": ("secret-b", "read:other")})
    address = url_of(server).removeprefix("colonnade://")
    with client.connect(f"colonnade://ann@{address}", password="secret-a") as ann:
        ann.ingest("t", pyarrow.table({"id": [1], "n": [2]}), key="id")
        [split] = splits_of(ann, "t", 1)
    with client.connect(f"colonnade://bob@{address}", password="secret-b") as bob:
        with pytest.raises(client.OperationalError):
            splits_of(bob, "t", 1)
        bob.execute(f"SET colonnade.split={split}")
        with pytest.raises(client.OperationalError):
            bob.execute("SELECT * FROM t")


def test_a_read_is_spread_and_fails_over(spark, serve):
    nodes = [serve(), serve()]
    with fill(nodes[0]) as db:
        rows = read(spark, url_of(*nodes), "t", splits=4).rdd
        assert rows.getNumPartitions() > 1
        db.execute("DELETE FROM t WHERE id % 2 = 0")
    nodes[0].stop(signal.SIGKILL)
    assert sorted(row.id for row in rows.collect()) == list(range(ROWS))


def test_one_frame_answers_each_query_with_its_own_filters(spark, single):
    options = {
        "columns": "ID",
        "where": "id < ? OR tag = ?",
        "parameters": json.dumps([100, "' --"]),
    }
    with fill(single) as db:
        rows = read(spark, url_of(single), "t", splits=2, **options)
        assert rows.columns == ["id"]
        assert len(rows.filter("id < 10").union(rows.filter("id >= 20")).collect()) == 90
        db.execute("DELETE FROM t")
        assert len(rows.collect()) == 100


@pytest.mark.xfail(strict=True, reason="Spark keeps the filters. Once it does not, push by default")
def test_spark_forgets_the_filters_of_an_earlier_query(spark, single):
    with fill(single):
        rows = read(spark, url_of(single), "t", splits=1, pushFilters=True)
        rows.filter("id < 10").collect()
        assert len(rows.collect()) == ROWS


def test_types_and_filters(spark, single):
    schema = (
        "k string, n int, x double, d decimal(6,2), day date, at timestamp_ntz, b binary, "
        "a array<int>, m map<string,int>, s struct<p:int>"
    )
    day, at = datetime.date(2024, 2, 29), datetime.datetime(2024, 2, 29, 1, 2, 3, 4)
    rest = 0.5, decimal.Decimal("1.25"), day, at, b"\xff", [1], {"a": 1}, (2,)
    keys = ["a%' --", "ab' --", "a%z", "b"]
    given = spark.createDataFrame([(key, n, *rest) for n, key in enumerate(keys)], schema)
    write(given.coalesce(1), url_of(single), "kinds", key="k")
    rows = read(spark, url_of(single), "kinds", splits=1, pushFilters=True)
    assert rows.schema == given.schema
    wanted = rows.filter(
        rows.k.startswith("a%")
        & rows.k.contains("' --")
        & rows.n.isin(0, 1, 2)
        & ~rows.n.eqNullSafe(7)
        & (rows.d >= decimal.Decimal("1.25"))
        & (rows.day == day)
        & (rows.x < 1)
    ).filter("at = TIMESTAMP_NTZ '2024-02-29 01:02:03.000004'")
    assert wanted.collect() == given.take(1)
    plan = wanted._jdf.queryExecution().executedPlan().toString()
    [left_to_spark] = [line for line in plan.splitlines() if "Filter (" in line]
    assert "x#" in left_to_spark
    assert not any(f"{name}#" in left_to_spark for name in ("k", "n", "d", "day")), plan


def test_a_write_is_whole_and_once(spark, serve):
    pair = serve(), serve()

    def failing(attempts):
        def fail_after_some_rows(batches):
            yield from batches
            task = TaskContext.get()
            if task.partitionId() == 1 and task.attemptNumber() < attempts:
                raise RuntimeError("on purpose")

        return spark.range(100, numPartitions=2).mapInArrow(fail_after_some_rows, "id long")

    with client.connect(url_of(pair[0])) as db:
        write(failing(1), url_of(*pair), "plain")
        with pytest.raises(Exception, match="on purpose"):
            write(failing(2), url_of(*pair), "plain", "overwrite")
        assert db.execute("SELECT count(*), sum(id) FROM plain").fetchall() == [(100, 4950)]
        assert db.execute("SHOW TABLES").fetchall() == [("plain",)]


def test_overwriting_upserting_and_views(spark, single):
    url = url_of(single)
    rows = spark.sql("SELECT 'new' AS tag, 1 AS id")
    with fill(single) as db:
        write(rows, url, "t")
        assert db.execute("SELECT count(*), min(tag) FROM t").fetchall() == [(ROWS, "new")]
        with pytest.raises(Exception, match="is mapped"):
            write(rows, url, "t", "overwrite")

        db.execute("CREATE TABLE p (tag string) PARTITIONED BY (id int)")
        db.execute("INSERT INTO p VALUES ('old', 1), ('old', 2)")
        with pytest.raises(Exception, match="partitionOverwriteMode"):
            write(rows, url, "p", "overwrite")
        write(rows, url, "p", "overwrite", partitionOverwriteMode="dynamic")
        db.execute("CREATE VIEW v AS SELECT id, tag FROM p")
        assert sorted(read(spark, url, "v").collect()) == [(1, "new"), (2, "old")]


def test_a_generated_tablespace_is_the_local_one(spark, tmp_path):
    tables = {
        "visit": spark.range(2000, numPartitions=2).selectExpr("id", "concat('U', id % 50) AS who"),
        "site": spark.sql("SELECT 'example.org' AS host"),
    }
    visit = {"name": "visit", "partitionExpression": "lower(who)", "insertionOrderBy": "who:asc"}
    descriptor = {
        "name": "web",
        "nPartitions": 3,
        "partitionedTables": [visit | {"indexes": ["id"]}],
        "replicateAllTables": [{"name": "site"}],
        "initStatements": ["PRAGMA case_sensitive_like=true"],
    }
    folder = generate_tablespace(descriptor, tables, tmp_path / "spark")
    assert os.listdir(tmp_path / "spark") == ["web"]

    for table in descriptor["partitionedTables"] + descriptor["replicateAllTables"]:
        file = tmp_path / f"{table['name']}.parquet"
        pyarrow.parquet.write_table(tables[table["name"]].toArrow(), file)
        table["tableInputs"] = [{"paths": [str(file)]}]
    (tmp_path / "web.json").write_text(json.dumps(descriptor))
    program = Colonnade(tmp_path / "deployed")
    program.run("tablespace generate", "-tf", tmp_path / "web.json", "-o", tmp_path / "local")

    def files_of(root):
        return {f.relative_to(root): f.read_bytes() for f in root.rglob("*") if f.is_file()}

    assert files_of(folder) == files_of(tmp_path / "local" / "web")
    program.run("tablespace deploy", "-root", tmp_path / "spark", "-ts", "web")
    assert program.sql("SELECT count(*) FROM web.visit") == [["2000"]]
