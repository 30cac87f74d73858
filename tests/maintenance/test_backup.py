"""`colonnade backup` and `colonnade restore`, as an operator uses them."""

import fcntl
import os
import shutil
import stat

import pytest
from maintenance_support import (
    LOGS,
    assert_hidden_parts_whole,
    assert_whole,
    at,
    files_in,
    flip,
    rows,
)
from reach import url_of


def restored(colonnade, backups, *flags, name="restored"):
    target = at(colonnade, backups.parent / name)
    target.run("restore", backups, *flags)
    return target


def numbers(colonnade, backups):
    lines = colonnade.run("backup", backups, "--list").stdout.splitlines()
    return [int(line.split("\t")[0]) for line in lines]


def chunks(backups):
    return set(backups.glob("chunks/*/*"))


@pytest.mark.parametrize("way", ["closed", "served", "url"])
def test_everything_comes_back(full, serve, backups, way, monkeypatch):
    assert_whole(full)
    (full.db / "warehouse" / "empty").mkdir()
    (full.db / "warehouse" / "link").symlink_to("logs")
    source = full
    if way == "served":
        serve()
    elif way == "url":
        backups.mkdir()
        source = at(full, url_of(serve("--allow-folder", backups), "ann:secret"))
    monkeypatch.chdir(backups.parent)
    assert source.run("backup", backups if way == "url" else backups.name).stdout == "1\n"
    assert backups.stat().st_mode & stat.S_IRWXO == 0
    shutil.rmtree(full.db / "warehouse" / "logs")

    copy = restored(full, backups)
    assert copy.run("check").stdout == ""
    assert_whole(copy)
    assert_hidden_parts_whole(copy)
    assert rows(copy, "SELECT * FROM logs ORDER BY day") == LOGS
    assert (copy.db / "warehouse" / "empty").is_dir()
    assert os.readlink(copy.db / "warehouse" / "link") == "logs"
    assert files_in(copy.db / "saved-queries") == files_in(full.db / "saved-queries") != {}
    assert stat.S_IMODE((copy.db / "users.json").stat().st_mode) == 0o600
    # The copy's external table is its own.
    copy.sql("INSERT INTO logs PARTITION (day = 2) VALUES ('again')")
    assert len(files_in(full.db / "warehouse" / "elsewhere")) == 1


def test_files_elsewhere_are_named_and_left(colonnade, backups, tmp_path):
    outside = tmp_path / "outside"
    colonnade.sql(f"CREATE EXTERNAL TABLE e (n int) LOCATION '{outside}'; INSERT INTO e VALUES (1)")
    notice = colonnade.run("backup", backups).stderr
    assert f"table `default.e`, but not its files in {outside}" in notice
    colonnade.sql("INSERT INTO e VALUES (2)")
    assert rows(restored(colonnade, backups), "SELECT n FROM e ORDER BY n") == ["1", "2"]


def test_backups_share_what_is_unchanged_and_each_can_be_restored(full, backups):
    full.run("backup", backups)
    first = {path: path.stat().st_ino for path in chunks(backups)}
    full.run("backup", backups)
    assert {path: path.stat().st_ino for path in chunks(backups)} == first
    full.sql("DROP TABLE numbers; INSERT INTO stock VALUES ('d', 4)")
    assert full.run("backup", backups).stdout == "3\n"
    # The catalog, and the rows and the history of `stock`.
    assert len(chunks(backups) - set(first)) == 3
    assert numbers(full, backups) == [1, 2, 3]
    assert_whole(restored(full, backups, "--number", 1, name="first"))
    assert "There is no backup 9" in full.fails("restore", backups, "--verify", "--number", 9)

    assert "Removed 2 older backups" in full.run("backup", backups, "--keep", 2).stderr
    assert numbers(full, backups) == [3, 4]
    full.run("backup", backups.parent / "afresh")
    assert {path.name for path in chunks(backups)} == {
        path.name for path in chunks(backups.parent / "afresh")
    }
    assert rows(restored(full, backups), "SELECT id FROM stock ORDER BY id") == ["a", "c", "d"]


def test_another_database_cannot_push_backups_out(full, backups, tmp_path):
    full.run("backup", backups)
    other = at(full, tmp_path / "other")
    other.sql("CREATE TABLE t (n int)")
    for _ in range(2):
        other.run("backup", backups, "--keep", 1)
    assert numbers(full, backups) == [1, 3]
    assert_whole(restored(full, backups, "--number", 1))


@pytest.mark.parametrize("harm", [flip, os.unlink, lambda path: os.truncate(path, 0)])
def test_a_damaged_chunk_is_found_and_then_written_again(full, backups, tmp_path, harm):
    full.run("backup", backups)
    victim = max(chunks(backups), key=lambda path: path.stat().st_size)
    harm(victim)
    target = at(full, tmp_path / "target")
    for flags in (["--verify"], []):
        assert victim.name in target.fails("restore", backups, *flags)
        assert not target.db.exists()
    full.run("backup", backups)
    assert_whole(restored(full, backups, "--number", 1))


def test_a_damaged_list_spoils_only_its_own_backup(full, backups):
    for _ in range(2):
        full.run("backup", backups)
    flip(backups / "backups" / "2")
    assert "Choose another with --number" in full.fails("restore", backups, "--verify")
    assert full.run("backup", backups, "--list").stdout.endswith("2 is damaged\n")
    assert "Backup 3 was made, but no older one was removed" in (
        full.fails("backup", backups, "--keep", 1)
    )
    assert_whole(restored(full, backups, "--number", 1))


def test_other_folders_are_left_alone(full, backups, tmp_path):
    full.run("backup", backups)
    theirs = tmp_path / "theirs"
    for name in ("partial", "warehouse", "tmp"):
        (theirs / name).mkdir(parents=True)
    (theirs / "partial" / "notes").write_text("mine")
    (theirs / "warehouse" / "notes").write_text("mine")
    before = files_in(theirs)
    assert "is not a folder of Colonnade's backups" in full.fails("backup", theirs, "--keep", 1)
    assert "is not a folder of Colonnade's backups" in full.fails("restore", theirs, "--verify")
    assert "is a file" in full.fails("backup", theirs / "partial" / "notes")
    assert "is not an empty folder" in at(full, theirs).fails("restore", backups)
    shutil.move(theirs / "partial", tmp_path)
    assert "is not an empty folder" in at(full, theirs).fails("restore", backups)
    shutil.move(tmp_path / "partial", theirs)
    assert files_in(theirs) == before

    assert "is not an empty folder" in full.fails("restore", backups)
    assert "lies within the database" in full.fails("backup", full.db / "warehouse" / "b")
    assert_whole(full)


def test_a_url_names_only_the_folders_that_the_server_allows(full, serve, backups):
    ann = at(full, url_of(serve(), "ann:secret"))
    assert "outside the folders that this server lets clients use" in ann.fails("backup", backups)
    assert not backups.exists()
    assert "--allow-folder" in ann.fails("backup", "in-the-warehouse")
    assert "not a URL" in ann.fails("restore", backups)


def test_a_busy_folder(full, backups):
    full.run("backup", backups)
    writer = os.open(backups, os.O_RDONLY)
    fcntl.flock(writer, fcntl.LOCK_EX)
    assert "A backup is at work" in full.fails("backup", backups)
    full.run("restore", backups, "--verify")
    os.close(writer)
    with (backups / "colonnade-backup").open() as reader:
        fcntl.flock(reader, fcntl.LOCK_SH)
        assert "is being read" in full.fails("backup", backups, "--keep", 1)
    assert numbers(full, backups) == [1, 2]


def test_a_backup_is_not_taken_for_a_database(full, backups, tmp_path):
    full.run("backup", backups)
    before = files_in(backups)
    for command in (["sql", "-e", "SHOW TABLES"], ["check"]):
        assert "colonnade restore --db NEW" in at(full, backups).fails(*command)
    assert files_in(backups) == before
    refusal = at(full, tmp_path / "new").fails("restore", backups / "backups" / "1")
    assert f"{backups}, and choose a backup with --number" in refusal


def test_partitions_that_share_segments_come_back(colonnade, backups):
    colonnade.sql("""CREATE TABLE visits (n INT, page STRING) PARTITIONED BY (day INT);
        INSERT INTO visits SELECT n, 'home', n % 200 FROM (SELECT posexplode(split(space(999), ' '))
        AS (n, blank)) numbers; DELETE FROM visits WHERE n = 7""")
    assert len(list(colonnade.db.glob("segments/*.segment"))) < 10
    colonnade.run("backup", backups)
    totals = "SELECT count(*), count(DISTINCT day), sum(n), sum(day) FROM visits"
    assert restored(colonnade, backups).sql(totals) == [["999", "200", "499493", "99493"]]
