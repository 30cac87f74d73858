"""Backups and restores that are killed, and backups and checks beside writers."""

import itertools
import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
from maintenance_support import at, rows

MAPPED = """CREATE TABLE {} (n int, words string)
    STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:words');"""
TOTALS = "SELECT count(*), sum(hash(n, words)) FROM wide; SELECT sum(hash(n, words)) FROM managed"


def rewrite(colonnade, edition):
    """Changes every row, in some megabytes. Returns what the tables then add up to."""
    source = f"""SELECT n, repeat(md5(concat(n, '/{edition}')), 4)
        FROM (SELECT posexplode(split(space(19999), ' ')) AS (n, blank)) numbered"""
    script = f"INSERT INTO wide {source}; INSERT OVERWRITE TABLE managed {source};"
    return rows(colonnade, script + TOTALS)


@pytest.fixture
def loaded(colonnade):
    colonnade.sql(MAPPED.format("wide") + "CREATE TABLE managed (n int, words string)")
    return colonnade


def seconds_for(colonnade, *command):
    start = time.monotonic()
    colonnade.run(*command)
    return time.monotonic() - start


def killed(colonnade, command, has_started, delay):
    """Kills the command `delay` seconds after it has started. Returns whether it was running."""
    with subprocess.Popen(
        colonnade.command(*command),
        env=colonnade.env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        while not has_started() and process.poll() is None:
            time.sleep(0.0005)
        time.sleep(delay)
        process.kill()
        errors = process.stderr.read()
    assert process.returncode in (0, -signal.SIGKILL), errors
    return process.returncode != 0


def kill_repeatedly(seed, kills, longest, attempt):
    """Calls `attempt(delay)` until it has said `kills` times that it killed."""
    rng = random.Random(seed)
    for _ in range(20 * kills):
        hit = attempt(rng.uniform(0, longest))
        # This keeps the delays spread over the command's whole length, on any machine.
        longest *= 1.1 if hit else 0.7
        kills -= hit
        if kills == 0:
            return
    pytest.fail("The command always finished first")


def test_a_killed_backup_spoils_nothing(loaded, backups, tmp_path, seed, long_run):
    totals = {1: rewrite(loaded, 0)}
    longest = seconds_for(loaded, "backup", backups) / 2
    editions = itertools.count(1)
    target = at(loaded, tmp_path / "target")

    def attempt(delay):
        present = rewrite(loaded, next(editions))
        before = set(backups.glob("chunks/*/*"))

        def has_started():
            return set(backups.glob("chunks/*/*")) != before

        hit = killed(loaded, ["backup", backups, "--keep", 2], has_started, delay)
        listed = [int(path.name) for path in (backups / "backups").iterdir()]
        assert max(totals) in listed
        assert hit or max(listed) > max(totals)
        totals.setdefault(max(listed), present)
        for number in listed:
            target.run("restore", backups, "--number", number)
            assert rows(target, TOTALS) == totals[number]
            shutil.rmtree(target.db)
        return hit

    kill_repeatedly(seed, 50 if long_run else 3, longest, attempt)
    # What the killed ones wrote goes again.
    for folder in (backups, tmp_path / "afresh"):
        loaded.run("backup", folder, "--keep", 1)
    assert len(list(backups.glob("*/*/*"))) == len(list(folder.glob("*/*/*")))
    assert list((backups / "partial").iterdir()) == []


def test_a_killed_restore_leaves_all_or_nothing(loaded, backups, tmp_path, seed, long_run):
    totals = rewrite(loaded, 0)
    loaded.run("backup", backups)
    longest = seconds_for(at(loaded, tmp_path / "timed"), "restore", backups) / 2
    target = at(loaded, tmp_path / "target")

    def attempt(delay):
        hit = killed(target, ["restore", backups], (target.db / "tmp").exists, delay)
        if not (target.db / "store").exists():
            assert "restore into it was interrupted" in target.fails("sql", "-e", TOTALS)
            target.run("restore", backups)
        assert rows(target, TOTALS) == totals
        shutil.rmtree(target.db)
        return hit

    kill_repeatedly(seed, 100 if long_run else 6, longest, attempt)


def test_a_restore_that_was_killed_as_it_moved_in_can_be_repeated(full, backups):
    full.run("backup", backups)
    draft = full.db / "tmp" / "restoring"
    draft.mkdir(parents=True)
    shutil.move(full.db / "store", draft)
    assert "restore into it was interrupted" in full.fails("sql", "-e", "SHOW TABLES")
    full.run("restore", backups)
    assert rows(full, "SELECT count(*) FROM numbers") == ["990"]


# A round writes its number to each, in this order.
CHAIN = ["wide", "managed", "files", "wide_too"]


def is_one_moment(tables):
    """Whether the tables, each a list of numbers, are what some first few writes made."""
    writes = sum(map(len, tables))
    return all(
        numbers == list(range(len(range(place, writes, len(tables)))))
        for place, numbers in enumerate(tables)
    )


def test_the_judge_of_moments_can_fail():
    assert is_one_moment([[0, 1], [0, 1], [0]])
    for torn in ([[0], [0, 1], [0]], [[0, 1, 2], [0], [0]], [[1], [0], [0]]):
        assert not is_one_moment(torn)


@contextmanager
def meanwhile(*tasks):
    """Calls each task with 0, 1, 2... on a thread of its own. Yields a wait for one more call."""
    stop = Event()
    calls = [0] * len(tasks)

    def repeat(place):
        while not stop.is_set():
            tasks[place](calls[place])
            calls[place] += 1

    with ThreadPoolExecutor(len(tasks)) as pool:
        threads = [pool.submit(repeat, place) for place in range(len(tasks))]

        def wait():
            before = calls[0]
            while calls[0] == before and not threads[0].done():
                time.sleep(0.005)

        try:
            yield wait
        finally:
            stop.set()
        for thread in threads:
            thread.result()


def test_a_backup_beside_writers_is_one_moment(loaded, serve, backups, tmp_path, long_run):
    loaded.sql(
        MAPPED.format("wide_too")
        + f"CREATE EXTERNAL TABLE files (n int, words string) LOCATION '{loaded.db}/warehouse/f'"
    )
    (tmp_path / "pages").write_text("Home\n")
    shape = "-tb site -t t -s p:string -pby p -p 1".split()
    loaded.run(
        "tablespace simple-generate", "-i", tmp_path / "pages", "-o", tmp_path / "out", *shape
    )
    serve("--tablespace-versions", 1)

    def write(call):
        # Long enough for `managed` to have files, which each insert then merges away.
        loaded.sql(
            "".join(
                f"INSERT INTO {table} VALUES ({n}, repeat('{n} ', 2000));"
                for n in range(10 * call, 10 * call + 10)
                for table in CHAIN
            )
            + "SELECT count(*) FROM wide"
        )

    def define(_):
        loaded.hbase(
            "snapshot 'wide', 's'; clone_snapshot 's', 'c'; delete_snapshot 's'; "
            "alter 'c', 'g'; major_compact 'wide'; truncate 'c'; disable 'c'; drop 'c'"
        )
        loaded.run("tablespace deploy", "-root", tmp_path / "out", "-ts", "site")

    count = 40 if long_run else 4
    with meanwhile(write, define) as wait_for_writes:
        for _ in range(count):
            wait_for_writes()
            loaded.run("backup", backups)
            assert loaded.run("check").stdout == ""

    sizes = []
    target = at(loaded, tmp_path / "target")
    for number in range(1, count + 1):
        target.run("restore", backups, "--number", number)
        found = target.sql(";".join(f"SELECT '{name}', n FROM {name}" for name in CHAIN))
        tables = [sorted(int(n) for table, n in found if table == name) for name in CHAIN]
        assert is_one_moment(tables), tables
        assert target.run("check").stdout == ""
        sizes.append(len(found))
        shutil.rmtree(target.db)
    assert sizes == sorted(set(sizes))
