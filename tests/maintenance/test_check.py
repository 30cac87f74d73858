"""`colonnade check` on damaged files. check_test.cc plants the faults that no checksum shows."""

import contextlib

import pytest
from maintenance_support import assert_whole, at, flip, rows
from reach import url_of
from server_support import eventually

DAMAGED = 3


@pytest.fixture(params=["closed", "served"])
def db(request, full, serve):
    """The full database, with its mirrors saved. A server has read all of it once."""
    assert_whole(full)
    if request.param == "served":
        serve()
        assert_whole(full)
    return full


def segments(db):
    """The files of the table `numbers`, and of the mirror, which was made later."""
    managed, mirror = sorted((db.db / "segments").iterdir())
    return managed, mirror


def findings(db, *flags, status):
    done = db.run("check", *flags, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout.splitlines()


def test_a_sound_database(db):
    done = db.run("check")
    assert done.stdout == ""
    assert "is sound. Checked 6 wide tables, 2 mirrors, 3 managed tables and 2 tablespace" in (
        done.stderr
    )


@pytest.mark.parametrize("harm", [flip, lambda path: path.unlink()], ids=["flipped", "missing"])
def test_a_mirror_is_rebuilt(db, harm):
    mirror = segments(db)[1]
    harm(mirror)
    (line,) = findings(db, status=0)
    assert line.startswith("repaired: the mirror of table `default.mapped_numbers`: ")
    assert mirror.name in line
    assert not mirror.exists()
    assert findings(db, status=0) == []
    assert_whole(db)


def test_a_bitmap_index_is_rebuilt(db):
    managed = segments(db)[0]
    # The index is a segment within the segment, and this is the end of its column headers.
    flip(managed, managed.read_bytes().index(b"CSEG") - 30)
    (line,) = findings(db, "--no-repair", status=DAMAGED)
    assert line.startswith("damaged: an index of table `default.numbers`: ")
    (line,) = findings(db, status=0)
    assert line.startswith("repaired: an index of table `default.numbers`: ")
    assert findings(db, status=0) == []
    assert_whole(db)
    assert segments(db)[1].read_bytes().count(b"CSEG") == 2


def test_each_loss_is_named_with_its_remedy(db, backups):
    managed = segments(db)[0]
    flip(managed)
    partition = min((db.db / "tablespaces").glob("*/0.db"))
    partition.unlink()
    for saved in (db.db / "saved-queries").iterdir():
        saved.write_text("{")
    table, tablespace, queries = findings(db, status=DAMAGED)
    assert table.startswith("damaged: table `default.numbers`: ")
    assert managed.name in table and "Restore a backup" in table
    assert "tablespace `site`" in tablespace and str(partition) in tablespace
    assert "deploy it again" in tablespace
    assert queries.startswith("damaged: saved queries: ")

    # Nor does a backup pass damage on. The remedies then work.
    assert "colonnade check" in db.fails("backup", backups)
    assert db.run("backup", backups, "--list").stdout == ""
    db.sql("DROP TABLE numbers")
    db.run("tablespace drop", "site")
    saved.unlink()
    assert findings(db, status=0) == []


def test_damaged_cells_are_found_beneath_the_cache(db):
    text = b"500 is a number that takes up room"
    mirror = segments(db)[1]

    def flip_the_only_holder():
        with contextlib.suppress(FileNotFoundError, ValueError):
            (file,) = [path for path in db.db.glob("store/*.sst") if text in path.read_bytes()]
            flip(file, file.read_bytes().index(text))
            return file
        return None

    while True:
        file = eventually(flip_the_only_holder)
        done = db.run("check", check=False)
        if done.returncode == DAMAGED:
            break
        # The only excuse: a server had read the file already, for a compaction.
        eventually(lambda file=file: not file.exists())
    lines = done.stdout.splitlines()
    assert lines[0].startswith("damaged: the store: ") and file.name in lines[0]
    # It may be the last copy of those rows.
    assert mirror.exists()


def test_a_database_that_does_not_open_is_damaged(full):
    (full.db / "store" / "CURRENT").write_text("nonsense")
    (line,) = findings(full, status=DAMAGED)
    assert line.startswith("damaged: the database cannot be read: ") and "backup" in line


@pytest.mark.parametrize("command", [["check"], ["backup", "backups"]])
def test_no_database_is_made_by_mistake(colonnade, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert "There is no database in" in colonnade.fails(*command)
    assert list(tmp_path.iterdir()) == []


def test_only_an_administrator_of_everything_may(full, serve, backups):
    backups.mkdir()
    server = serve("--allow-folder", backups, users={"cy": ("pw", "write", "admin:shop")})
    for command in (["check"], ["backup", backups]):
        refusal = at(full, url_of(server, "cy:pw")).fails(*command)
        assert "lacks the admin right on all databases" in refusal
    assert list(backups.iterdir()) == []
    ann = at(full, url_of(server, "ann:secret"))
    assert findings(ann, status=0) == []
    assert rows(ann, "SELECT count(*) FROM numbers") == ["990"]
