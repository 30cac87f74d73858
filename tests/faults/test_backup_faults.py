"""Backups and restores on a disk that fails at some call, and then loses its power."""

import copy
import errno
import random
import shutil

import pytest
from faulty_disk import KILL, FaultyDisk
from maintenance_support import at, rows, unpack

FAULTS = [KILL, errno.EIO, errno.ENOSPC]
NEVER = 1 << 60


class Trial:
    """Runs one command again and again, with `folder` on a faulty disk."""

    def __init__(self, colonnade, folder, chance, command):
        self.disk = FaultyDisk(folder, colonnade.program, chance)
        self.program = copy.copy(colonnade)
        self.program.env = colonnade.env | self.disk.env
        self.chance, self.command, self.calls = chance, command, 0

    def run(self, call, fault):
        """Returns whether the command said that it had succeeded."""
        self.disk.settle()
        self.disk.fail(call, fault, lasting=fault == errno.ENOSPC)
        done = self.program.run(*self.command, check=False)
        calls = self.disk.control.calls
        struck = self.disk.mend()
        assert done.returncode in ((0, -9 if fault == KILL else 1) if struck else (0,)), done.stderr
        self.disk.cut_power(keep_some=call != NEVER)
        self.calls = calls
        return done.returncode == 0

    def outcomes(self, long_run):
        """Yields after a run without a fault, and after each with one."""
        for fault in FAULTS if long_run else [self.chance.choice(FAULTS)]:
            yield self.run(NEVER, fault)
            calls = range(1, self.calls + 1)
            # The last calls are those that make it count.
            for some in (calls[:-20], calls[-20:]):
                for call in self.chance.sample(some, min(len(some), 40 if long_run else 1)):
                    yield self.run(call, fault)


@pytest.fixture
def stored(tmp_path):
    unpack(tmp_path / "stored")
    return tmp_path / "stored"


@pytest.mark.parametrize("has_earlier", [False, True])
def test_a_backup_that_was_reported_lasts(colonnade, stored, tmp_path, seed, long_run, has_earlier):
    source, backups, earlier = (
        at(colonnade, stored / "db"),
        tmp_path / "backups",
        tmp_path / "earlier",
    )
    if has_earlier:
        source.run("backup", earlier)
        shutil.copytree(earlier, backups)
    source.sql("DELETE FROM numbers WHERE n > 500; INSERT INTO stock VALUES ('d', 4)")
    trial = Trial(source, backups, random.Random(seed), ["backup", backups, "--keep", 1])
    for succeeded in trial.outcomes(long_run):
        numbers = sorted(int(path.name) for path in backups.glob("backups/*"))
        assert numbers == [1 + has_earlier] or not succeeded
        assert numbers or not has_earlier
        for number in numbers:
            source.run("restore", backups, "--verify", "--number", number)
        assert "Damaged" not in source.run("backup", backups).stderr
        shutil.rmtree(backups)
        if has_earlier:
            shutil.copytree(earlier, backups)


def test_a_restore_that_was_reported_lasts(colonnade, stored, seed, long_run):
    restore = ["restore", stored / "backups"]
    for succeeded in Trial(colonnade, colonnade.db, random.Random(seed), restore).outcomes(
        long_run
    ):
        if not (colonnade.db / "store").exists():
            assert not succeeded
            if any(colonnade.db.glob("*")):
                colonnade.fails("sql", "-e", "SHOW TABLES")
            colonnade.run(*restore)
        assert colonnade.run("check").stdout == ""
        counts = "SELECT count(*) FROM {}"
        script = ";".join(map(counts.format, ["numbers", "mapped_numbers", "logs", "site.views"]))
        assert rows(colonnade, script) == ["990", "990", "2", "3"]
        assert (colonnade.db / "users.json").read_bytes() == (stored / "db/users.json").read_bytes()
        shutil.rmtree(colonnade.db)
