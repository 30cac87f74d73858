"""A server on a faulty disk, with the subjects that it holds."""

import random
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from fault_workload import KEPT_VERSIONS, WAIT_SECONDS, Client, new_subjects
from faulty_disk import KILL, FaultyDisk, read_tree, write_tree


class Rig:
    def __init__(self, colonnade, serve, editions, chance):
        self.colonnade, self.db = colonnade, colonnade.db
        self.editions, self.chance = editions, chance
        self.disk = FaultyDisk(self.db, colonnade.program, chance)
        colonnade.env |= self.disk.env
        self.server = serve(
            *(f"--{name}-port=off" for name in ("hbase", "thrift2", "hive", "rest", "flight")),
            *("--memory=64MiB", "--threads=2", f"--tablespace-versions={KEPT_VERSIONS}"),
            f"--allow-folder={editions[1].parents[2]}",
        )
        self.client = Client(self.server)
        self.subjects = new_subjects(self.client, editions)

    def subject(self, kind):
        return next(subject for subject in self.subjects if isinstance(subject, kind))

    def with_clients(self, count, run):
        """Shares the subjects out, and calls run(client, subjects, chance) on each thread."""
        subjects = self.chance.sample(self.subjects, len(self.subjects))
        chances = [random.Random(self.chance.random()) for _ in range(count)]

        def connect_and_run(number):
            client = Client(self.server)
            with closing(client.connection):
                run(client, subjects[number::count], chances[number])

        with ThreadPoolExecutor(count) as pool:
            list(pool.map(connect_and_run, range(count)))

    def start(self):
        """Returns whether the server came up."""
        self.server.ports.clear()
        self.server.log_file.write_text("")
        try:
            self.server.start()
        except pytest.fail.Exception:
            return False
        self.client.connection.close()
        self.client = Client(self.server)
        return True

    def stop(self):
        """Asks the server to stop, if it runs. Returns its status."""
        self.server.process.terminate()
        return self.server.process.wait(WAIT_SECONDS)

    def kill(self):
        """Ends the server before it changes anything more."""
        if self.server.process.poll() is not None:
            return
        self.disk.fail(1, KILL)
        assert self.stop() in (0, -signal.SIGKILL), self.server.log()
        self.disk.mend()

    def recover(self):
        """Starts the server, and checks all that must hold after a crash."""
        assert self.start(), f"{self.server.log()}after {self.disk.faults[-3:]}"
        assert not [*(self.db / "tmp").iterdir(), *self.db.glob("store/*.dbtmp")]
        versions = self.client.versions() if self.client.get("tablespaces") else []
        assert {path.name for path in self.db.glob("tablespaces/*")} == {
            f"{number}-shop" for number in versions
        }
        for subject in self.subjects:
            subject.settle(self.client)

    def check(self):
        """`colonnade check` gets a copy, so that the server still has to recover."""
        copy = self.db.with_name("copy")
        write_tree(copy, read_tree(self.db))
        done = subprocess.run(
            [self.colonnade.program, "check", "--no-repair", "--db", copy],
            capture_output=True,
            text=True,
            env=self.colonnade.env,
            timeout=WAIT_SECONDS,
            check=False,
        )
        assert done.returncode == 0, f"{done.stdout}{done.stderr}after {self.disk.faults[-3:]}"
        shutil.rmtree(copy)

    def survive_power_cut(self):
        self.kill()
        self.disk.cut_power()
        self.check()
        self.recover()

    def drop_everything(self):
        """Only an orphan could be left after this."""
        for name in self.client.tables():
            self.client.sql(f"DROP TABLE {name}")
        assert self.stop() == 0
        assert not list((self.db / "segments").iterdir())

    def erase(self):
        shutil.rmtree(self.db)
        self.disk.settle()
        self.subjects = []

    def fill(self):
        self.subjects = new_subjects(self.client, self.editions)
