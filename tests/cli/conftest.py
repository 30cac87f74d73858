import pytest
from reach import through, url_of


@pytest.fixture(autouse=True)
def reach(request):
    """Points the `colonnade` fixture at a server, for the tests that are marked `both_ways`."""
    way = getattr(request, "param", "folder")
    if way == "url":
        colonnade = request.getfixturevalue("colonnade")
        server = request.getfixturevalue("server")
        colonnade.command = through(colonnade, url_of(server)).command
    return way
