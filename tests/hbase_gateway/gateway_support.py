"""Clients of the HBase gateways."""

import functools
from pathlib import Path

import happybase
import thriftpy2
import thriftpy2.http
import thriftpy2.rpc

GATEWAY = Path(__file__).parents[2] / "src/hbase_gateway"
HOST = "127.0.0.1"
TIMEOUT_MS = 30_000


@functools.cache
def wire(version):
    path = GATEWAY / f"thrift{version}/hbase{version}.thrift"
    return thriftpy2.load(str(path), module_name=f"hbase{version}_thrift")


def port_of(server, version):
    return server.ports["hbase" if version == 1 else "thrift2"]


def connect(server, **options):
    return happybase.Connection(HOST, port_of(server, 1), timeout=TIMEOUT_MS, **options)


def thrift_client(server, version, **options):
    port = port_of(server, version)
    return thriftpy2.rpc.make_client(wire(version).Hbase, HOST, port, timeout=TIMEOUT_MS, **options)


def http_client(server, version, **options):
    port = port_of(server, version)
    return thriftpy2.http.make_client(wire(version).Hbase, HOST, port, **options)


def new_table(connection, name="t", **families):
    connection.create_table(name, families or {"f": {}})
    return connection.table(name)
