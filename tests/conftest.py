"""Runs the real `colonnade` program on a temporary database."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hql_support import Hql

TIMEOUT_SECONDS = 120


class Colonnade:
    """One database folder. Every call is a new process, so each one is also a restart."""

    def __init__(self, db):
        self.program = shutil.which("colonnade")
        if self.program is None:
            pytest.exit("colonnade is not on PATH: run the tests with ./dev test")
        self.db = Path(db)
        # Keeps the shell's history out of the real home folder.
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
        self.env["HOME"] = str(self.db.parent)

    def command(self, subcommand, *args):
        return [self.program, subcommand, "--db", str(self.db), *map(str, args)]

    def run(self, subcommand, *args, stdin="", check=True):
        """Returns the finished process. With `check`, it must have succeeded."""
        done = subprocess.run(
            self.command(subcommand, *args),
            input=stdin,
            capture_output=True,
            text=True,
            env=self.env,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        if check:
            assert done.returncode == 0, done.stderr
        return done

    def fails(self, subcommand, *args, stdin=""):
        """Returns the standard error of a command that must report an error, and not crash."""
        done = self.run(subcommand, *args, stdin=stdin, check=False)
        assert done.returncode > 0, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done.stderr

    def sql(self, script):
        """Returns the rows that a HiveQL script prints, each as a list of texts."""
        return [line.split("\t") for line in self.run("sql", stdin=script).stdout.splitlines()]

    def hbase(self, script):
        """Returns the standard output of an HBase shell script."""
        return self.run("hbase", stdin=script).stdout


@pytest.fixture
def colonnade(tmp_path):
    return Colonnade(tmp_path / "db")


@pytest.fixture
def hql(colonnade):
    return Hql(colonnade)
