"""Clients of a cluster's nodes, and of the engines beneath them."""

import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import colonnade
import pymongo
from pyarrow import fs

MAPPED = """
    CREATE TABLE {} (k string, v bigint) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v')
"""


def connect(node, login=""):
    return colonnade.connect(f"colonnade://{login}{node.host}:{node.ports['http']}")


def rows(connection, statement):
    return connection.execute(statement).fetchall()


def list_objects(url):
    s3 = fs.S3FileSystem(
        endpoint_override=os.environ["AWS_ENDPOINT_URL"],
        access_key=os.environ["AWS_ACCESS_KEY_ID"],
        secret_key=os.environ["AWS_SECRET_ACCESS_KEY"],
        region=os.environ["AWS_REGION"],
    )
    found = s3.get_file_info(fs.FileSelector(url.removeprefix("s3://"), recursive=True))
    return [info.path for info in found if info.is_file]


@contextlib.contextmanager
def mongodb(program):
    """The database beneath a cluster."""
    with pymongo.MongoClient(program.location.partition("?")[0]) as client:
        yield client.get_database()


@contextlib.contextmanager
def repeating(*steps):
    """Calls each step again and again on a thread of its own, and raises what one raised."""
    stop = threading.Event()

    def repeat(step):
        while not stop.is_set():
            step()

    with ThreadPoolExecutor(len(steps)) as pool:
        runs = [pool.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            stop.set()
            for run in runs:
                run.result()
