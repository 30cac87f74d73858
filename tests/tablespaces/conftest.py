import shutil

import pytest
from tablespace_support import Splout, shared_editions


@pytest.fixture
def editions(colonnade, tmp_path_factory):
    return shared_editions(colonnade, tmp_path_factory)


@pytest.fixture
def own_copy(editions, tmp_path):
    """Edition 2, in a folder that the server may read and the test may change."""
    return shutil.copytree(editions[2], tmp_path / "allowed" / "copy")


@pytest.fixture
def serve_shop(serve, editions, tmp_path):
    """Like `serve`, for a server that may read the editions."""

    def start(*flags, **options):
        (tmp_path / "allowed").mkdir(exist_ok=True)
        folders = ("--allow-folder", editions[1].parents[2], tmp_path / "allowed")
        return serve(*folders, *flags, **options)

    return start


@pytest.fixture
def shop_server(serve_shop, editions):
    """A server with edition 1 deployed as `shop`."""
    server = serve_shop()
    Splout(server).deploy(shop=editions[1])
    return server


@pytest.fixture
def api(shop_server):
    return Splout(shop_server)
