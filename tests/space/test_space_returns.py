"""The disk comes back after drops, deletes, overwrites and expiry, from a server left alone.

Most of a case's time is spent waiting, so all run at once, each on its own server.
"""

import mmap
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from program_support import Colonnade, Server
from tablespace_support import run

MIB = 1 << 20
DEADLINE_SECONDS = 300
# Rows of half a kilobyte. The first go through the log, and the second are loaded as files.
FEW, MANY = 6000, 12000
WIDE = """CREATE TABLE {} (id int, note string)
    STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:note');"""
MANAGED = "CREATE TABLE {} (id int, note string);"
PARTITIONED = "CREATE TABLE t (id int, note string) PARTITIONED BY (day int);"
READ = "SELECT max(note) FROM t;"


def fill(target, count=MANY, salt="", verb="INTO"):
    return f"""INSERT {verb} TABLE {target} SELECT n, repeat(md5(concat(n, '{salt}')), 16)
        FROM (SELECT posexplode(split(space({count - 1}), ' ')) AS (n, blank)) numbers;"""


def held_bytes(folder, pid):
    """What the folder's files take, with those that are deleted but open or mapped in `pid`."""
    sizes = {}
    for root, _, names in os.walk(folder):
        for name in names:
            sizes[f"{root}/{name}"] = size_of(f"{root}/{name}")
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        sizes[os.path.realpath(descriptor)] = size_of(descriptor)
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        addresses, *_, path = line.split(maxsplit=5)
        begin, end = (int(address, 16) for address in addresses.split("-"))
        sizes.setdefault(path, end - begin)
    return sum(size for path, size in sizes.items() if path.startswith(f"{folder}/"))


def size_of(path):
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0


def sql(script):
    return lambda server: server.colonnade.sql(script)


def hbase(script):
    return lambda server: server.colonnade.hbase(script)


def restart(server):
    server.restart()


def deploy(times):
    def step(server):
        folder = server.db.parent
        (folder / "rows.tsv").write_text("".join(f"{n}\t{n:x>500}\n" for n in range(FEW // times)))
        flags = "-i rows.tsv -o out -tb site -t t -s id:int,note:string -pby id -p 2".split()
        assert run(server.colonnade, "simple-generate", *flags).returncode == 0
        for _ in range(times):
            server.colonnade.run("tablespace deploy", "-root", folder / "out", "-ts", "site")
            server.colonnade.sql("SELECT max(note) FROM site.t")

    return step


@dataclass
class Case:
    """After `steps`, `rows` rows are left in `t`, and at most `mib` of disk."""

    steps: list[Callable]
    rows: int | None = None
    mib: float = 1
    flags: tuple[str, ...] = ()


def wide(count, *steps, **expected):
    return Case([sql(WIDE.format("t") + fill("t", count) + READ), *steps], **expected)


def managed(*steps, **expected):
    return Case([sql(MANAGED.format("t") + fill("t") + READ), *steps], **expected)


def partitioned(days, count, *steps, **expected):
    fills = "".join(fill(f"t PARTITION (day = {day})", count) for day in range(days))
    return Case([sql(PARTITIONED + fills + READ), *steps], **expected)


EXPIRE = hbase("alter 't', {NAME => 'f', TTL => 4}")
CASES = {
    "drop a logged wide table": wide(FEW, sql("DROP TABLE t")),
    "drop a loaded wide table": wide(MANY, hbase("disable 't'; drop 't'")),
    "drop a flushed wide table": wide(FEW, restart, sql("DROP TABLE t")),
    "truncate a wide table": wide(FEW, sql("TRUNCATE TABLE t"), rows=0),
    "delete all wide rows": wide(MANY, sql("DELETE FROM t"), rows=0),
    "delete most wide rows": wide(MANY, sql("DELETE FROM t WHERE id % 10 > 0"), rows=1200, mib=2.5),
    "overwrite wide rows": wide(
        FEW // 3, *(sql(fill("t", FEW // 3, salt) + READ) for salt in "abcde"), rows=2000, mib=3
    ),
    "shrink wide rows": wide(MANY, sql("UPDATE t SET note = 'x'"), rows=MANY, mib=1.5),
    "drop a family": Case(
        [
            hbase("create 't', 'f', 'g'"),
            sql(WIDE.format("t").replace("TABLE", "EXTERNAL TABLE") + fill("t") + "DROP TABLE t"),
            hbase("alter 't', {NAME => 'f', METHOD => 'delete'}"),
        ]
    ),
    "expire": wide(MANY, EXPIRE, rows=0),
    "expire in a table that is not used": wide(MANY, EXPIRE, sql(READ), restart, rows=0),
    "keep fewer versions": Case(
        [
            hbase("create 't', {NAME => 'f', VERSIONS => 9}"),
            sql(WIDE.format("t").replace("TABLE", "EXTERNAL TABLE")),
            *(sql(fill("t", FEW // 6, salt)) for salt in "abcdef"),
            hbase("alter 't', {NAME => 'f', VERSIONS => 1}"),
        ],
        rows=FEW // 6,
    ),
    "outlive history": wide(
        FEW,
        sql("ALTER TABLE t SET TBLPROPERTIES ('colonnade.history.seconds' = '3'); DELETE FROM t"),
        rows=0,
    ),
    "delete a snapshot": wide(
        FEW, hbase("snapshot 't', 's'; truncate 't'; delete_snapshot 's'"), rows=0
    ),
    "drop a managed table": managed(sql("DROP TABLE t")),
    "truncate a managed table": managed(sql("TRUNCATE TABLE t"), rows=0),
    "delete most managed rows": managed(sql("DELETE FROM t WHERE id % 10 > 0"), rows=1200),
    "update managed rows": managed(sql("UPDATE t SET note = 'x'"), rows=MANY),
    "overwrite a managed table": managed(sql(fill("t", 10, verb="OVERWRITE")), rows=10),
    "drop partitions": partitioned(
        3, FEW // 3, sql("ALTER TABLE t DROP PARTITION (day < 9)"), rows=0
    ),
    "drop partitions that lie in the store": partitioned(
        100, 55, sql("ALTER TABLE t DROP PARTITION (day > 0)"), rows=55
    ),
    "drop a database": Case(
        [
            sql("CREATE DATABASE d; USE d;" + WIDE.format("t") + fill("t", FEW) + READ),
            sql(MANAGED.format("d.u") + fill("d.u", FEW) + "DROP DATABASE d CASCADE"),
        ]
    ),
    "end a session with a temporary table": Case(
        [sql(MANAGED.format("t").replace("TABLE", "TEMPORARY TABLE") + fill("t") + READ)]
    ),
    "drop a tablespace": Case(
        [deploy(2), lambda server: server.colonnade.run("tablespace drop", "site")]
    ),
    "replace a tablespace's versions": Case([deploy(6)], flags=("--tablespace-versions=1",)),
}


def play(case, folder):
    server = Server(Colonnade(folder / "db"), case.flags)
    try:
        for step in case.steps:
            step(server)
        deadline = time.monotonic() + DEADLINE_SECONDS
        while (held := held_bytes(server.db, server.process.pid)) > case.mib * MIB:
            files = {str(file): size_of(file) for file in server.db.rglob("*")}
            assert time.monotonic() < deadline, f"{held} bytes are still held: {files}"
            time.sleep(0.5)
        if case.rows is not None:
            assert server.colonnade.sql("SELECT count(*) FROM t") == [[str(case.rows)]]
    finally:
        server.stop()


@pytest.fixture(scope="module")
def plays(request, tmp_path_factory):
    tests = [item for item in request.session.items if "plays" in item.fixturenames]
    names = [item.callspec.params["name"] for item in tests]
    with ThreadPoolExecutor(len(names)) as pool:
        yield {
            name: pool.submit(play, CASES[name], tmp_path_factory.mktemp("db")) for name in names
        }


@pytest.mark.parametrize("name", CASES)
def test_a_server_gives_space_back(plays, name):
    plays[name].result()


# With no background, a mirror sheds deleted rows when it is next read.
@pytest.mark.parametrize("script", ["DROP TABLE t", "TRUNCATE TABLE t", f"DELETE FROM t; {READ}"])
def test_a_short_process_gives_space_back_before_it_ends(colonnade, script):
    colonnade.sql(WIDE.format("t") + fill("t", FEW) + READ)
    assert held_bytes(colonnade.db, os.getpid()) > 5 * MIB
    colonnade.sql(script)
    assert held_bytes(colonnade.db, os.getpid()) < MIB


def test_the_measure_counts_deleted_files_that_are_in_use(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(bytes(MIB))
    with path.open("rb") as file:
        path.unlink()
        assert held_bytes(tmp_path, os.getpid()) == MIB
        mapped = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    with mapped:
        assert held_bytes(tmp_path, os.getpid()) == MIB
    assert held_bytes(tmp_path, os.getpid()) == 0
