import pytest
from limits_support import Watched


@pytest.fixture
def only_in_long_run(long_run):
    if not long_run:
        pytest.skip("it takes many seconds: set COLONNADE_LONG=1")


@pytest.fixture
def watched(serve):
    """A server with little memory. Afterwards it must have kept under the cap, and still answer."""
    server = Watched(serve)
    yield server
    server.check()
