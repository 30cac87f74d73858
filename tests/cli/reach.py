"""Runs tests of the shells on a folder, and again through a server's URL."""

import copy

import pytest

# As a module's `pytestmark`, or on one test.
both_ways = pytest.mark.parametrize("reach", ["folder", "url"], indirect=True)


def through(colonnade, url):
    """A copy of `colonnade` whose commands are given `url`."""
    client = copy.copy(colonnade)
    client.command = lambda name, *args: [client.program, name, "--db", url, *map(str, args)]
    return client


def url_of(server, login="", scheme="colonnade"):
    return f"{scheme}://{login}{'@' if login else ''}{server.host}:{server.ports['http']}"
