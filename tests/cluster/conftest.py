"""Here `colonnade` is a new database on real MongoDB and S3 servers, and each server is a node."""

import os
import uuid

import pytest
from local_cluster import Engines
from program_support import Colonnade


@pytest.fixture(scope="package")
def cluster_settings(tmp_path_factory):
    """The environment for a cluster, which is started unless the tests are run within one."""
    if "COLONNADE_TEST_CLUSTER" in os.environ:
        yield {}
        return
    with Engines(tmp_path_factory.mktemp("engines")) as engines:
        yield engines.environment | {"COLONNADE_TEST_CLUSTER": engines.url("{0}")}


@pytest.fixture
def new_cluster_url(cluster_settings, tmp_path, monkeypatch):
    for name, value in cluster_settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("COLONNADE_NODE_CACHE", str(tmp_path / "nodes"))
    return lambda: os.environ["COLONNADE_TEST_CLUSTER"].format(f"t{uuid.uuid4().hex}")


@pytest.fixture
def colonnade(new_cluster_url, tmp_path):
    return Colonnade(tmp_path / "db", new_cluster_url())
