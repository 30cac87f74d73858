import subprocess
import sys
import textwrap

import pytest
from colonnade import connect
from reach import url_of


@pytest.fixture
def local(tmp_path):
    with connect(tmp_path / "db") as connection:
        yield connection


@pytest.fixture(params=["folder", "url"])
def location(request, tmp_path):
    if request.param == "folder":
        return str(tmp_path / "db")
    return url_of(request.getfixturevalue("server"))


@pytest.fixture
def db(location):
    """A connection to a folder, and again to a server."""
    with connect(location) as connection:
        yield connection


@pytest.fixture
def python(tmp_path):
    """Runs a script in a new interpreter, which must end cleanly, and returns what it printed."""

    def run(script, *arguments):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script), *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.splitlines()

    return run
