"""A client of the HTTP API that checks every reply against the server's OpenAPI description."""

import base64
import contextlib
import functools
import http.client
import json
import re
import socket
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

import fastjsonschema

# Takes minutes, unless it is cancelled.
ENDLESS = """
    WITH n AS (SELECT posexplode(split(space(3000), ' ')) AS (i, blank))
    SELECT count(*) FROM n a CROSS JOIN n b CROSS JOIN n c WHERE md5(concat(a.i, b.i, c.i)) = ''"""


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def events(self):
        return [json.loads(line) for line in self.body.splitlines()]


@functools.cache
def validator(schema_text, components_text):
    document = {"allOf": [json.loads(schema_text)], "components": json.loads(components_text)}
    return fastjsonschema.compile(document)


class Api:
    """Keeps cookies as a browser does. Paths that do not start with / lie under /api/v1/."""

    description = None

    def __init__(self, server, login=None, **headers):
        self.server = server
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if login:
            self.headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()

    def open(self, method, path, body=None, **headers):
        """Returns the connection, with its request sent."""
        headers = self.headers | {name.replace("_", "-"): value for name, value in headers.items()}
        if isinstance(body, dict):
            body = json.dumps(body)
            headers["Content-Type"] = "application/json"
        connection = http.client.HTTPConnection(self.server.host, self.server.ports["http"])
        body = body.encode() if isinstance(body, str) else body
        connection.request(method, absolute(path), body, headers)
        return connection

    def send(self, method, path, body=None, **headers):
        connection = self.open(method, path, body, **headers)
        with connection.getresponse() as response:
            reply = Reply(response.status, response.headers, response.read())
        connection.close()
        if cookie := reply.headers["Set-Cookie"]:
            self.headers["Cookie"] = cookie.split(";")[0]
        if not reply.headers["Content-Encoding"]:
            self.check(method, urlsplit(absolute(path)).path, reply)
        return reply

    def call(self, method, path, body=None):
        """Returns the JSON of a request that must succeed."""
        reply = self.send(method, path, body)
        assert reply.status in (200, 204), reply.body
        return reply.json() if reply.status == 200 else None

    def refused(self, status, method, path, body=None, **headers):
        """Returns the error of a request that must get `status`."""
        reply = self.send(method, path, body, **headers)
        assert reply.status == status, reply.body
        return reply.json()["error"]

    def events(self, text, language="sql", **options):
        """Returns the events of a script, without those of progress."""
        reply = self.send("POST", language, {"text": text, "format": "events", **options})
        assert reply.status == 200, reply.body
        return [event for event in reply.events() if event["type"] != "progress"]

    def rows(self, text, language="sql", **options):
        events = self.events(text, language, **options)
        assert events[-1] == {"type": "end"}
        return [row for event in events if event["type"] == "rows" for row in event["rows"]]

    def check(self, method, path, reply):
        if not path.startswith("/api/v1/"):
            return
        if Api.description is None:
            Api.description = served_description(self.server)
        components = Api.description["components"]
        response = components["responses"]["Failure"]
        if reply.status < 400:
            [operations] = (
                operations
                for pattern, operations in Api.description["paths"].items()
                if re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), path)
            )
            response = operations[method.lower()]["responses"][str(reply.status)]
        if "content" not in response:
            assert reply.body == b""
            return
        kind = reply.headers.get_content_type()
        if schema := response["content"][kind].get("schema"):
            validate = validator(json.dumps(schema), json.dumps(components))
            for value in reply.events() if kind == "application/x-ndjson" else [reply.json()]:
                validate(value)


def absolute(path):
    return path if path.startswith("/") else f"/api/v1/{path}"


def served_description(server):
    """Asks through the folder's socket, which needs no password."""
    connection = http.client.HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    with contextlib.closing(connection):
        connection.sock.connect(str(server.db / "server.sock"))
        connection.request("GET", "/api/openapi.json")
        return json.load(connection.getresponse())


def b64(data):
    return {"base64": base64.b64encode(data).decode()}


def wait_for(check):
    """Returns the first true result of `check`."""
    deadline = time.monotonic() + 60
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
