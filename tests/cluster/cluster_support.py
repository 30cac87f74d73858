"""Clients of a cluster's nodes, and of the engines beneath them."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import colonnade
import pymongo

MAPPED = """
    CREATE TABLE {} (k string, v bigint)
    STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v')
"""


def connect(node, login=""):
    return colonnade.connect(f"colonnade://{login}{node.host}:{node.ports['http']}")


def rows(connection, statement):
    return connection.execute(statement).fetchall()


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
