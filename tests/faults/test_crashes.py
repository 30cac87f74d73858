"""Kills and power cuts, in the midst of work, of stopping, and of recovering from the last one."""

import http.client
import signal
import threading
from collections import Counter
from contextlib import suppress

import pytest
from fault_workload import Chain, ManagedRows, Refused, Tablespace, WideDefinition
from faulty_disk import KILL

CRASHES_FOR_EACH_DATABASE = 100
# About how many calls that change a file each phase makes.
CALLS = {"recovery": 40, "work": 120, "stopping": 25}


def work(rig, steps):
    """Makes changes and reads some back, until the server has gone."""

    def run(client, subjects, chance):
        with suppress(ConnectionError, http.client.HTTPException):
            for _ in range(steps):
                subject = chance.choice(subjects)
                subject.change_somehow(client, chance)
                if chance.random() < 0.3:
                    subject.verify(client)

    rig.with_clients(rig.chance.randint(1, 4), run)


def crash(rig, may_use_clock):
    """Starts the server and kills it. Returns in which phase, or None if it had stopped by then."""
    chance = rig.chance
    [phase] = chance.choices(list(CALLS), (2, 7, 1))
    call = chance.randint(1, chance.randint(1, CALLS[phase]))
    if phase == "recovery":
        rig.disk.fail(chance.randint(1, CALLS[phase]), KILL)
        if rig.start():
            rig.kill()
    elif phase == "stopping":
        rig.recover()
        work(rig, steps=4)
        rig.disk.fail(chance.randint(1, CALLS[phase]), KILL)
    else:
        rig.recover()
        if may_use_clock and chance.random() < 0.5:
            threading.Timer(chance.uniform(0, 0.08), rig.server.process.kill).start()
        else:
            rig.disk.fail(call, KILL)
        work(rig, steps=10_000)
    status = rig.stop()
    rig.disk.mend()
    assert status in (0, -signal.SIGKILL), rig.server.log()
    return phase if status else None


def crash_many_times(rig, count, crash_once):
    phases, changes = Counter(), 0
    while True:
        assert rig.stop() == 0
        enough = min(count, phases.total() + CRASHES_FOR_EACH_DATABASE)
        while phases.total() < enough:
            if phase := crash_once():
                phases[phase] += 1
                rig.check()
        rig.recover()
        changes += sum(len(subject.history) for subject in rig.subjects)
        rig.drop_everything()
        print(f"{phases.total()} crashes, {dict(phases)}, among {changes} changes")
        if enough == count:
            return
        rig.erase()
        rig.recover()
        rig.fill()


def test_kills(rig, long_run):
    def kill():
        rig.disk.journal.write_bytes(b"")
        return crash(rig, may_use_clock=True)

    crash_many_times(rig, 1000 if long_run else 12, kill)


def test_power_cuts(rig, long_run):
    def cut_power():
        # The cut may also find what a killed server left unsynced.
        if rig.chance.random() < 0.1:
            crash(rig, may_use_clock=False)
        phase = crash(rig, may_use_clock=False)
        rig.disk.cut_power()
        return phase

    crash_many_times(rig, 1000 if long_run else 20, cut_power)


def test_a_first_start_that_is_killed_leaves_nothing_unsynced(rig, long_run):
    rig.stop()
    for call in range(1, 60) if long_run else (2, 3, 20):
        rig.erase()
        rig.disk.fail(call, KILL)
        if rig.start():
            rig.kill()
        rig.disk.mend()
        rig.recover()
        rig.fill()
        rig.subject(ManagedRows).change(rig.client, "load")
        rig.survive_power_cut()
        rig.stop()


@pytest.mark.parametrize("call", [1, 2, 3])
def test_a_mirror_does_not_outlive_its_mapping(rig, call):
    pages = rig.subject(WideDefinition)
    pages.change(rig.client, "create_as")
    pages.verify(rig.client)
    # This saves the mirror.
    assert rig.stop() == 0
    rig.recover()
    rig.disk.fail(call, KILL, pattern="sync *.log")
    with suppress(ConnectionError):
        pages.change(rig.client, "retype")
    rig.kill()
    rig.recover()


@pytest.mark.parametrize("verb", ["INTO", "OVERWRITE"])
def test_a_kill_leaves_no_hidden_files_beside_those_of_an_external_table(rig, verb):
    folder = rig.db / "warehouse" / "files"
    rig.client.sql(f"""CREATE EXTERNAL TABLE files (id int) LOCATION '{folder}';
        INSERT INTO files VALUES (1)""")
    before = list(folder.iterdir())
    rig.disk.fail(1, KILL, pattern="sync */new/*")
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        rig.client.sql(f"INSERT {verb} TABLE files SELECT id FROM seed")
    rig.stop()
    rig.disk.mend()
    assert list(folder.glob(".colonnade-*/new/*"))
    rig.recover()
    assert list(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("ignored_syncs", "kind", "change"),
    [
        ("*.log", Chain, "put"),
        ("*.segment", ManagedRows, "load"),
        ("db/segments", ManagedRows, "load"),
        ("db/tablespaces/*", Tablespace, "deploy"),
    ],
)
def test_a_missing_sync_would_be_noticed(rig, ignored_syncs, kind, change):
    assert rig.stop() == 0
    rig.disk.catch_up()
    rig.disk.ignored_syncs = ignored_syncs
    rig.recover()
    rig.subject(kind).change(rig.client, change)
    rig.kill()
    rig.disk.cut_power(keep_some=False)
    with pytest.raises((AssertionError, Refused), match=r"is wrong|damaged|cannot be read"):
        rig.recover()


def test_a_change_that_escapes_the_layer_would_be_noticed(rig):
    assert rig.stop() == 0
    (rig.db / "unseen").touch()
    with pytest.raises(RuntimeError, match="escaped"):
        rig.disk.cut_power()
