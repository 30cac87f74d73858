"""Runs the real `colonnade` program on a temporary database."""

import os
import uuid

import pytest
from hql_support import Hql
from program_support import Colonnade, Server


@pytest.fixture
def serve(colonnade):
    """Returns serve(*flags, users={"ann": ("password", "admin", "read:sales")}) -> Server."""
    servers = []

    def start(*flags, users=None):
        for name, (password, *grants) in (users or {}).items():
            colonnade.run("user add", name, *(f"--grant={g}" for g in grants), stdin=password)
        servers.append(Server(colonnade, flags))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def colonnade(tmp_path):
    cluster = os.environ.get("COLONNADE_TEST_CLUSTER", "").format(f"t{uuid.uuid4().hex}")
    return Colonnade(tmp_path / "db", cluster)


@pytest.fixture
def hql(colonnade):
    return Hql(colonnade)


@pytest.fixture(scope="session")
def long_run():
    """Whether the reliability tests take their full length, as they do before a release."""
    return os.environ.get("COLONNADE_LONG") == "1"


@pytest.fixture(scope="session")
def seed():
    return int(os.environ.get("COLONNADE_SEED", "1"))
