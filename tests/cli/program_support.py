"""The real `colonnade` program, as a command and as a server."""

import atexit
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

TIMEOUT_SECONDS = 120


class Colonnade:
    """One database folder. Every call is a new process, so each one is also a restart."""

    def __init__(self, db, cluster=None):
        """With a cluster's URL, `db` is only where the test's files go."""
        self.program = shutil.which("colonnade")
        if self.program is None:
            pytest.exit("colonnade is not on PATH: run the tests with ./dev test")
        self.db = Path(db)
        self.cluster = cluster
        # Keeps the shell's history out of the real home folder.
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
        self.env["HOME"] = str(self.db.parent)

    @property
    def location(self):
        return self.cluster or str(self.db)

    def command(self, subcommand, *args):
        return [self.program, *subcommand.split(), "--db", self.location, *map(str, args)]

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


class Server:
    """`colonnade serve` on loopback. `ports` maps each of PORTS that is on to its number."""

    PORTS = ("hbase", "thrift2", "hive", "rest", "http", "flight")
    host = "127.0.0.1"

    def __init__(self, colonnade, flags):
        self.colonnade = colonnade
        self.db = colonnade.db
        self.flags = list(map(str, flags))
        self.log_file = self.db.parent / "server.log"
        self.ports = {}
        self.start()

    @property
    def url(self):
        return f"http://{self.host}:{self.ports['http']}"

    def start(self):
        """Starts on the ports of the last run, or else on any that are free."""
        flags = list(self.flags)
        for name in self.PORTS:
            if not any(flag.startswith(f"--{name}-port") for flag in flags):
                flags.append(f"--{name}-port={self.ports.get(name, 0)}")
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                self.colonnade.command("serve", *flags),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=self.colonnade.env,
            )
        # A failed test may never reach its stop.
        atexit.register(self.process.kill)
        with self.process.stdout as lines:
            for line in lines:
                if line == "ready\n":
                    return
                name, address = line.split(" ", 1)
                if name in self.PORTS:
                    self.ports[name] = int(address.rpartition(":")[2])
        pytest.fail(f"The server ended with status {self.process.wait()}:\n{self.log()}")

    def stop(self, how=signal.SIGTERM):
        """The server must end cleanly, unless it is killed."""
        self.process.send_signal(how)
        try:
            status = self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()
        assert status == (-how if how == signal.SIGKILL else 0), self.log()

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        self.start()

    def log(self):
        return self.log_file.read_text()
