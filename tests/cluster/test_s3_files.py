"""External tables and LOAD DATA over objects in S3."""

import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from program_support import Colonnade
from s3_support import Prefix, storage_of

TEXT = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"


@pytest.fixture
def prefix(colonnade):
    return Prefix.beside(colonnade.location)


@pytest.fixture
def embedded(tmp_path, new_cluster_url):
    return Colonnade(tmp_path / "embedded")


def test_partitions_are_found_read_and_dropped(embedded, prefix):
    prefix.put("t/day=1/a", "1,x\n")
    prefix.put("t/day=1/_SUCCESS", "no row\n")
    prefix.put("t/day=10/more/b.gz", gzip.compress(b"2,y\n"))
    prefix.put("t/day=late/c", "3,z\n")
    prefix.put("t2/d", "4,w\n")
    done = embedded.run(
        "sql",
        stdin=f"""CREATE EXTERNAL TABLE t (n int, s string) PARTITIONED BY (day int) {TEXT}
        LOCATION '{prefix.url.replace("s3:", "s3a:")}/t/'; MSCK REPAIR TABLE t;
        ALTER TABLE t ADD PARTITION (day = 4) LOCATION '{prefix.url}/t2';
        SELECT * FROM t ORDER BY n""",
    )
    assert done.stdout == "1\tx\t1\n2\ty\t10\n4\tw\t4\n"
    assert "The first: day=late" in done.stderr
    prefix.remove("t/day=10/more/b.gz")
    script = "MSCK REPAIR TABLE t SYNC PARTITIONS; SHOW PARTITIONS t"
    assert embedded.sql(script) == [["day=1"], ["day=4"]]


def test_parquet_and_load_data(embedded, prefix):
    parquet = io.BytesIO()
    pq.write_table(pa.table({"n": range(1000)}), parquet, row_group_size=100)
    prefix.put("p/a.parquet", parquet.getvalue())
    for name, text in {"1.csv": "1\n", "2.csv": "2\n", "3.txt": "4\n"}.items():
        prefix.put(f"in/{name}", text)
    assert embedded.sql(
        f"""CREATE EXTERNAL TABLE p (n bigint) STORED AS PARQUET LOCATION '{prefix.url}/p';
        SELECT sum(n) FROM p; CREATE TABLE t (n int);
        LOAD DATA INPATH '{prefix.url.replace("s3:", "s3n:")}/in/*.csv' INTO TABLE t;
        SELECT sum(n) FROM t; LOAD DATA INPATH '{prefix.url}/in/3.txt' INTO TABLE t;
        SELECT sum(n) FROM t"""
    ) == [["499500"], ["3"], ["7"]]
    for statement, error in {
        f"LOAD DATA INPATH '{prefix.url}/none' INTO TABLE t": "no objects at",
        f"LOAD DATA LOCAL INPATH '{prefix.url}/in' INTO TABLE t": "Leave out LOCAL",
        "INSERT INTO p VALUES (1)": f"Writing to {prefix.url}/p is not",
        f"INSERT OVERWRITE DIRECTORY '{prefix.url}/o' SELECT 1": f"Writing to {prefix.url}/o is",
    }.items():
        assert error in embedded.fails("sql", stdin=statement)


def test_clients_name_only_what_is_allowed(colonnade, serve, prefix, tmp_path):
    storage = Prefix(storage_of(colonnade.location))
    server = serve("--allow-folder", f"{prefix.url}/open/", storage.url)
    client = Colonnade(tmp_path / "client", f"colonnade://127.0.0.1:{server.ports['http']}")
    prefix.put("open/a", "1\n")
    storage.put("warehouse/w/a", "2\n")
    create = "CREATE EXTERNAL TABLE {} (n int) LOCATION '{}';"
    client.sql(create.format("a", f"{prefix.url}/open"))
    client.sql(create.format("w", f"{storage.url}/warehouse/w"))
    both = "SELECT a.n, w.n FROM a CROSS JOIN w"
    assert client.sql(both) == [["1", "2"]]
    # The same size, and most likely the same second.
    prefix.put("open/a", "3\n")
    assert client.sql(both) == [["3", "2"]]

    for url, error in {
        prefix.url: "outside the S3 prefixes",
        f"{prefix.url}/open2": "outside the S3 prefixes",
        f"{prefix.url}/open/../shut": "must be s3://BUCKET/KEY",
        f"{storage.url}/warehouse/../segments": "must be s3://BUCKET/KEY",
        f"{storage.url}//segments": "must be s3://BUCKET/KEY",
        f"{storage.url}/segments": "the cluster's own files",
        f"{storage.url}/warehouse2": "the cluster's own files",
        storage.url.rpartition("/")[0]: "the cluster's own files",
    }.items():
        assert error in client.fails("sql", stdin=create.format("t", url))
    assert "outside the S3 prefixes" in client.fails("backup", f"{prefix.url}/shut")
    colonnade.sql(create.format("shut", f"{prefix.url}/shut"))
    assert "outside the S3 prefixes" in client.fails("sql", stdin="SELECT * FROM shut")
