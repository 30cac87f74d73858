"""An I/O error or a full disk at each call in turn, once or from then on.

The quick run tries only every so many calls.
"""

import os
import threading
from collections import Counter
from contextlib import contextmanager
from errno import EIO, ENOSPC
from functools import partial
from itertools import count

import pytest
from fault_workload import Chain, Counters, ManagedRows, Refused, Tablespace, WideRows
from tablespace_support import wait_until

each_fault = pytest.mark.parametrize(
    ("error", "lasting"),
    [(EIO, False), (EIO, True), (ENOSPC, False), (ENOSPC, True)],
    ids=["error_once", "errors_from_then_on", "full_once", "full_from_then_on"],
)


@contextmanager
def may_fail_with(error):
    try:
        yield
    except Refused as refusal:
        assert os.strerror(error) in str(refusal)


def await_writes(client, error):
    """Returns once the server has taken a write. A failure in the background may refuse some."""

    def is_taken():
        with may_fail_with(error):
            client.hql("INSERT INTO probe VALUES ('row', 'f', '')")
            return True

    wait_until(is_taken)


def read_under_fault(rig, subject, error):
    if error == ENOSPC:
        subject.verify(rig.client)
    else:
        with may_fail_with(error):
            subject.verify(rig.client)


def sweep(rig, subject, error, lasting, stride):
    """Makes each change and reads it back, with the fault at one call after another.

    Yields after each, while the fault is still there.
    """
    call = rig.chance.randint(1, stride)
    for change in subject.CHANGES:
        while True:
            while not subject.suits(change):
                subject.change_somehow(rig.client, rig.chance)
            rig.disk.fail(call, error, lasting)
            with may_fail_with(error):
                subject.change(rig.client, change)
            read_under_fault(rig, subject, error)
            if not rig.disk.control.strikes:
                break
            yield change
            call += stride
        call = max(call - rig.disk.control.calls, 1) if stride > 1 else 1
        rig.disk.mend()
        await_writes(rig.client, error)
        subject.settle(rig.client)


@each_fault
def test_the_server_goes_on_after_a_change_meets_a_fault(rig, long_run, error, lasting):
    stride = 1 if long_run else 83 if error == EIO else 19
    sweeps = {subject: sweep(rig, subject, error, lasting, stride) for subject in rig.subjects}
    faults = Counter()
    while sweeps:
        for subject, changes in list(sweeps.items()):
            if not next(changes, None):
                del sweeps[subject]
                continue
            faults[type(subject).__name__] += 1
            read_under_fault(rig, rig.chance.choice(rig.subjects), error)
            rig.disk.mend()
            await_writes(rig.client, error)
            subject.settle(rig.client)
            subject.change_somehow(rig.client, rig.chance)
        # This shows whether the disk holds what the server has been answering.
        rig.survive_power_cut()
    rig.drop_everything()
    print(f"{faults.total()} faults: {dict(faults)}")


def test_power_is_cut_while_the_disk_fails(rig, long_run):
    faults = 0
    for subject in rig.subjects:
        for _ in sweep(rig, subject, EIO, lasting=True, stride=1 if long_run else 149):
            rig.survive_power_cut()
            faults += 1
    print(f"{faults} faults")


@pytest.mark.parametrize("error", [EIO, ENOSPC], ids=["errors", "full"])
def test_many_clients_on_a_disk_that_comes_and_goes(rig, long_run, error):
    def is_settled(client, subject):
        with may_fail_with(error):
            subject.settle(client)
            return True

    def run(client, subjects, chance):
        for _ in range(25):
            subject = chance.choice(subjects)
            with may_fail_with(error):
                subject.change_somehow(client, chance)
            if subject.doubtful:
                refusals.append(subject)
                await_writes(client, error)
            wait_until(partial(is_settled, client, subject))

    def come_and_go(done):
        while not done.wait(rig.chance.uniform(0, 0.02)):
            rig.disk.fail(rig.chance.randint(1, 30), error, lasting=rig.chance.random() < 0.3)
            done.wait(rig.chance.uniform(0, 0.01))
            rig.disk.mend()

    refusals = []
    for _ in range(40 if long_run else 1):
        done = threading.Event()
        faults = threading.Thread(target=come_and_go, args=[done])
        faults.start()
        try:
            rig.with_clients(4, run)
        finally:
            done.set()
            faults.join()
        rig.survive_power_cut()
    print(f"{len(refusals)} changes were refused")


@each_fault
@pytest.mark.parametrize("phase", ["recovery", "stopping"])
def test_a_fault_in_starting_or_stopping_loses_nothing(rig, long_run, phase, error, lasting):
    stride = 1 if long_run else 170 if error == EIO else 30
    for subject in (rig.subject(WideRows), rig.subject(ManagedRows)):
        subject.change(rig.client, "load")
    for faults, call in enumerate(range(rig.chance.randint(1, stride), 10_000, stride)):
        for subject, change in ((WideRows, "update"), (Chain, "put"), (Tablespace, "deploy")):
            rig.subject(subject).change(rig.client, change)
            rig.subject(subject).verify(rig.client)
        if phase == "recovery":
            rig.kill()
        rig.disk.fail(call, error, lasting)
        if phase == "stopping":
            assert rig.stop() == 0, rig.server.log()
        elif rig.start():
            for subject in rig.subjects:
                read_under_fault(rig, subject, error)
            rig.disk.mend()
            await_writes(rig.client, error)
            rig.subject(Counters).change(rig.client, "add")
        else:
            assert rig.stop() == 1
            assert os.strerror(error) in rig.server.log()
        struck = rig.disk.mend()
        rig.survive_power_cut()
        if not struck:
            print(f"{faults} faults")
            return
    pytest.fail("The calls never end")


@pytest.mark.parametrize("lasting", [False, True])
@pytest.mark.parametrize("pattern", ["remove */server.sock", "read */CURRENT"])
def test_a_start_that_fails_gives_the_cause(rig, pattern, lasting):
    for call in count(1):
        rig.kill()
        rig.disk.fail(call, EIO, lasting, pattern)
        started = rig.start()
        assert started or os.strerror(EIO) in rig.server.log()
        if not rig.disk.mend():
            break
        rig.stop()
        rig.recover()
    assert call > 1


def test_a_load_whose_commit_fails_loses_nothing(rig):
    """RocksDB's manifest is synced for some flushes, and then for the ingestion."""
    stock, came_back = rig.subject(WideRows), False
    # Work in the background may take a call's place, so it goes on until one has hit the ingestion.
    for attempt, call in enumerate([1, 2, 3, 4] * 5):
        if came_back and attempt >= 3:
            break
        for goes_on in (False, True):
            before = stock.state
            rig.disk.fail(call, EIO, lasting=True, pattern="sync */MANIFEST*")
            with may_fail_with(EIO):
                stock.change(rig.client, "load")
            failed = bool(stock.doubtful)
            if goes_on:
                rig.disk.mend()
                await_writes(rig.client, EIO)
                rig.subject(Chain).change(rig.client, "put")
            rig.kill()
            rig.recover()
            came_back |= failed and stock.state != before
    assert came_back


@pytest.mark.parametrize(
    ("kind", "change", "folder"),
    [(ManagedRows, "load", "segments"), (Tablespace, "deploy", "tablespaces")],
)
def test_a_failed_commit_changes_nothing_and_gives_its_space_back(rig, kind, change, folder):
    subject = rig.subject(kind)
    subject.change(rig.client, change)
    before, files = subject.state, set((rig.db / folder).iterdir())
    # A deploy first commits its number.
    rig.disk.fail(2 if kind is Tablespace else 1, EIO, pattern="sync *.log")
    with pytest.raises(Refused, match=os.strerror(EIO)):
        subject.change(rig.client, change)
    doubtful = set((rig.db / folder).iterdir()) - files
    assert doubtful
    await_writes(rig.client, EIO)
    subject.settle(rig.client)
    assert subject.state == before
    subject.change(rig.client, change)
    wait_until(lambda: not any(path.exists() for path in doubtful))
    rig.survive_power_cut()


def test_a_full_disk_serves_a_table_that_no_query_has_read(rig):
    stock = rig.subject(WideRows)
    stock.change(rig.client, "load")
    rig.disk.fail(1, ENOSPC, lasting=True)
    stock.verify(rig.client)
    with pytest.raises(Refused, match=os.strerror(ENOSPC)):
        stock.change(rig.client, "delete")
    rig.disk.mend()
    await_writes(rig.client, ENOSPC)
    stock.settle(rig.client)
    stock.change(rig.client, "update")
    stock.verify(rig.client)
