"""A server whose memory is watched, and the shape of a limit's test."""

import http.client
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

MIB = 1 << 20
MEMORY = 256 * MIB
TIMEOUT_SECONDS = 120


def peak_bytes(pid):
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


class Refused(Exception):
    pass


class Watched:
    def __init__(self, serve):
        self.server = serve(f"--memory={MEMORY}")
        self.colonnade = self.server.colonnade
        # A request is held beside the setting, so a test that sends a large one raises this.
        self.cap = 2 * MEMORY

    def post(self, path, body, port="http", **headers):
        """Returns the body of the response, or raises Refused with it."""
        address = self.server.host, self.server.ports[port]
        connection = http.client.HTTPConnection(*address, timeout=TIMEOUT_SECONDS)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        try:
            connection.request("POST", path, body, headers)
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        if response.status >= 400:
            raise Refused(f"{response.status} {answer[:2000].decode(errors='replace')}")
        return answer

    def rows(self, script, language="sql"):
        """Returns the rows of the script's last statement."""
        answer = self.post(f"/api/v1/{language}", script.encode())
        return [list(row.values()) for row in json.loads(answer or "[]")]

    def shell(self, command, *args, stdin=""):
        """Runs a client of the server, and returns what it prints."""
        done = self.colonnade.run(command, *args, stdin=stdin, check=False)
        assert done.returncode >= 0, done.stderr
        if done.returncode != 0:
            raise Refused(done.stderr[:2000])
        return done.stdout

    def check(self):
        assert self.rows("SELECT 1") == [[1]]
        assert peak_bytes(self.server.process.pid) < self.cap


@dataclass
class Limit:
    """`make(n)` is an input of size n. Size `most` gives `answer`, and more gives `refusal`."""

    name: str
    make: Callable[[int], str]
    most: int
    answer: object
    refusal: str
    far: int


def name_of(limit):
    return limit.name


def listed(pattern, count, separator=", "):
    return separator.join(pattern.format(i) for i in range(count))


def check_limit(limit, run):
    assert run(limit.make(limit.most)) == limit.answer
    for size in limit.most + 1, limit.far:
        with pytest.raises(Refused, match=limit.refusal):
            run(limit.make(size))


def nested(opener, inner, closer, levels):
    return opener * levels + inner + closer * levels
