"""Loads, upserts and queries, with other native packages imported `before` or `after` Colonnade."""

import ctypes
import os
import sys
from pathlib import Path


def use_neighbours():
    import duckdb
    import pandas
    import pyarrow

    assert duckdb.from_arrow(pyarrow.table({"n": [1, 2]})).sum("n").df().iloc[0, 0] == 3
    return pandas


if sys.argv[1] == "global":
    # As PyTorch does.
    ctypes.CDLL("libstdc++.so.6", os.RTLD_GLOBAL)
if sys.argv[1] != "after":
    use_neighbours()

import colonnade  # noqa: E402

Path("flights.csv").write_text("1,AA,10\n2,AA,20\n3,UA,5\n")
with colonnade.connect("db") as db:
    db.execute(
        "CREATE TABLE flights (id string, carrier string, late int) "
        "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler' "
        "WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,d:carrier,d:late')"
    )
    db.execute(
        "CREATE TABLE staged (a string, b string, c int) "
        "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
    )
    db.execute("LOAD DATA LOCAL INPATH 'flights.csv' INTO TABLE staged")
    db.execute("INSERT INTO flights SELECT * FROM staged")
    db.table("flights").put(b"3", {b"d:late": b"99"})

    pandas = use_neighbours()
    db.ingest("carriers", pandas.DataFrame({"code": ["AA", "UA"]}))
    # The join runs in our own DuckDB, beside the package's.
    late = db.execute(
        "SELECT code, sum(late) FROM flights JOIN carriers ON carrier = code "
        "GROUP BY code ORDER BY code"
    )
    print(list(late.to_pandas().itertuples(index=False, name=None)))
