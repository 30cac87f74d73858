"""Clients of a test's server."""

import base64
import http.client
import json
import subprocess
import time

from impala import dbapi
from pyhive import hive
from TCLIService import ttypes

# Runs for hours, in little memory.
ENDLESS = """
    WITH n AS (SELECT explode(split(space(2999), ' ')) s), i AS (SELECT length(s) + rand() x FROM n)
    SELECT count(*) FROM i a, i b, i c, i d WHERE a.x + b.x < c.x + d.x
"""


def numbers(thousands):
    """A query of the integers below thousands * 1000, as the column `n`."""
    return f"""
        SELECT a.i * 1000 + b.i AS n
        FROM (SELECT posexplode(split(space({thousands - 1}), ' ')) AS (i, s)) a,
             (SELECT posexplode(split(space(999), ' ')) AS (i, s)) b
    """


def pyhive(server, user=None, password=None, **options):
    if password is not None:
        options["auth"] = "CUSTOM"
    return hive.connect(
        server.host, server.ports["hive"], username=user, password=password, **options
    )


def impyla(server, **options):
    return dbapi.connect(server.host, server.ports["hive"], retries=1, **options)


def rows(connection, *statements):
    """Runs the statements, and returns the rows of the last."""
    cursor = connection.cursor()
    for statement in statements:
        cursor.execute(statement)
    return cursor.fetchall() if cursor.description else None


def status_of(error):
    """Of an exception that PyHive raised."""
    return error.value.args[0].status


class RawSession:
    """Makes single calls, as a client of any version of the protocol."""

    def __init__(self, server, version=9):
        self.connection = pyhive(server)
        self.client = self.connection.client
        self.opened = self.client.OpenSession(ttypes.TOpenSessionReq(client_protocol=version))
        self.handle = self.opened.sessionHandle

    def call(self, method, *args, **fields):
        request = getattr(ttypes, f"T{method}Req")(*args, **fields)
        return getattr(self.client, method)(request)

    def execute(self, text, **fields):
        reply = self.call("ExecuteStatement", self.handle, text, **fields)
        assert reply.status.statusCode == 0, reply.status
        return reply.operationHandle

    def fetch(self, operation, count=1000, **fields):
        return self.call("FetchResults", operation, maxRows=count, **fields)

    def state(self, operation):
        return self.call("GetOperationStatus", operation).operationState


def request(server, path, method="GET", port="http", login=None, tls=None, **headers):
    """Returns the status and the text of the response."""
    address = server.host, server.ports[port]
    if tls:
        connection = http.client.HTTPSConnection(*address, context=tls)
    else:
        connection = http.client.HTTPConnection(*address)
    if login:
        headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
    connection.request(method, path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    with connection.getresponse() as response:
        answer = response.status, response.read().decode()
    connection.close()
    return answer


def queries(server, **options):
    return json.loads(request(server, "/queries", **options)[1])


def eventually(check):
    """Returns the first true result of `check`."""
    deadline = time.monotonic() + 60
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def make_certificate(certificate, key):
    """For 127.0.0.1, and signed by itself."""
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext".split()
    make += ["subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(make, check=True, capture_output=True)
