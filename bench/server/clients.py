"""Clients of the three gateways, which give an answer or a refusal as plain data."""

import functools
import http.client
import json
from pathlib import Path
from typing import Any, Self

import thriftpy2
import thriftpy2.rpc
import thriftpy2.transport

GATEWAY = Path(__file__).parents[2] / "src/hbase_gateway"
TIMEOUT_SECONDS = 120
# In a frame, HBase's second gateway misreads the names of families.
TRANSPORTS = {
    1: thriftpy2.transport.TFramedTransportFactory,
    2: thriftpy2.transport.TBufferedTransportFactory,
}


@functools.cache
def wire(version: int) -> Any:
    """The structures of one of the two Thrift gateways."""
    path = GATEWAY / f"thrift{version}/hbase{version}.thrift"
    return thriftpy2.load(str(path), module_name=f"hbase{version}_thrift")


class Thrift:
    def __init__(self, version: int, port: int) -> None:
        self._client = thriftpy2.rpc.make_client(
            wire(version).Hbase,
            "127.0.0.1",
            port,
            trans_factory=TRANSPORTS[version](),
            timeout=TIMEOUT_SECONDS * 1000,
        )

    def call(self, method: str, *arguments: object) -> Any:
        return getattr(self._client, method)(*arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()


class Rest:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)

    def call(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        """Returns the status, with the JSON of a success or the location of a new scanner."""
        headers = {"Accept": "application/json"}
        if body is not None:
            headers["Content-Type"] = "application/json"
        self._connection.request(method, path, None if body is None else json.dumps(body), headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status == 200 and content:
            return 200, json.loads(content)
        return response.status, response.getheader("Location") if "scanner" in path else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
