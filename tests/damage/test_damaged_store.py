"""Damage to the store that RocksDB would take for a crash, or for a new database."""

import random
import shutil
import signal

import pytest
from damage_support import delete, files_of, flip_bytes, replace, truncate
from program_support import Colonnade

BLOCK = 32768
HEADER = 7
RECYCLED_TYPE = 5


def record_offsets(data):
    """Where each record, or piece of one, starts in a log or a MANIFEST."""
    offsets, at = [], 0
    while at < len(data):
        offsets.append(at)
        at += HEADER + int.from_bytes(data[at + 4 : at + 6], "little")
        if -at % BLOCK < HEADER:
            at += -at % BLOCK
    return offsets


def newest(colonnade, pattern):
    return max((colonnade.db / "store").glob(pattern))


def with_byte(data, at, byte):
    return data[:at] + bytes([byte]) + data[at + 1 :]


def contents(folder):
    return {file: (folder / file).read_bytes() for file in files_of(folder)}


def refusal(colonnade):
    """Returns the error of a database that must not open, nor change."""
    before = contents(colonnade.db)
    message = colonnade.fails("sql", "-e", "SHOW TABLES")
    assert contents(colonnade.db) == before
    return message


def keys(colonnade):
    return [int(row) for [row] in colonnade.sql("SELECT row FROM cells('t')")]


def load(colonnade, table, *flags):
    """Loads enough rows to make one file of their own."""
    rows = "id,note\n" + "".join(f"k{n},{table * 5000}{n}\n" for n in range(1000))
    colonnade.run("import", "-", f"--table={table}", "--threads=1", *flags, stdin=rows)


@pytest.fixture
def killed(colonnade, server):
    """Has acknowledged the rows 100 to 139, one at a time, in a log of several blocks."""
    puts = (f"put 't', '{n}', 'f:q', '{'v' * 3000}'" for n in range(100, 140))
    colonnade.hbase("\n".join(["create 't', 'f'", *puts]))
    server.stop(signal.SIGKILL)
    return colonnade


def middle(data):
    offsets = record_offsets(data)
    return offsets[len(offsets) // 2]


LOG_DAMAGES = {
    "a flipped byte": lambda data: with_byte(data, middle(data) + HEADER + 1, 0xFF),
    "a recycled type": lambda data: with_byte(data, middle(data) + 6, RECYCLED_TYPE),
    "a zeroed block": lambda data: data[:BLOCK] + bytes(BLOCK) + data[2 * BLOCK :],
    "cut between records": lambda data: data[: middle(data)],
    "without its last byte": lambda data: data[:-1],
}


@pytest.mark.parametrize("damage", LOG_DAMAGES)
def test_a_damaged_log_is_refused_until_the_loss_is_accepted(killed, damage):
    log = newest(killed, "*.log")
    replace(log, LOG_DAMAGES[damage](log.read_bytes()))
    before = contents(killed.db / "store")
    assert "--accept-loss" in refusal(killed)

    assert "salvage-1" in killed.run("check", "--accept-loss").stdout
    kept = keys(killed)
    assert 0 < len(kept) < 40
    assert kept == list(range(100, 100 + len(kept)))
    assert contents(killed.db / "salvage-1" / "store") == before
    killed.hbase("put 't', '200', 'f:q', 'v'")
    assert keys(killed) == [*kept, 200]


def test_accepting_a_loss_keeps_the_files_that_only_lost_writes_listed(sample, tmp_path):
    colonnade = sample.copy("killed", tmp_path / "db")
    segments = contents(colonnade.db / "segments")
    newest(colonnade, "*.log").unlink()
    colonnade.run("check", "--accept-loss", check=False)
    assert colonnade.sql("SELECT count(*) FROM visits") == [["1501"]]
    assert contents(colonnade.db / "salvage-1" / "segments") == segments


def test_accepting_a_loss_does_nothing_to_a_sound_database(killed):
    killed.run("check", "--accept-loss")
    assert not list(killed.db.glob("salvage*"))
    assert len(keys(killed)) == 40


@pytest.mark.parametrize(
    "tail", [b"\x12\x34\x56", bytes(5000), b"abcd\x10\x00\x01torn", b"abcd\x01\x00\x05" + bytes(20)]
)
def test_a_tail_that_was_never_synced_is_dropped(killed, tail):
    log = newest(killed, "*.log")
    replace(log, log.read_bytes() + tail)
    assert len(keys(killed)) == 40


def test_a_gap_above_the_watermark_ends_the_log(killed):
    """As after a power cut that kept the unsynced start of a log, but not the end of the last."""
    log = newest(killed, "*.log")
    data = log.read_bytes()
    offsets = record_offsets(data[:BLOCK])
    replace(log, data[: offsets[-4]])
    log.with_stem(f"{int(log.stem) + 10:06}").write_bytes(data[offsets[-3] : offsets[-1]])
    replace(killed.db / "store" / "WATERMARK", b"")
    kept = keys(killed)
    assert kept == list(range(100, 100 + len(kept)))


def test_a_store_without_a_watermark_opens_unless_its_log_is_garbled(killed):
    """Versions before 0.3 kept none."""
    (killed.db / "store" / "WATERMARK").unlink()
    log = newest(killed, "*.log")
    data = log.read_bytes()
    replace(log, LOG_DAMAGES["a flipped byte"](data))
    assert "--accept-loss" in refusal(killed)
    replace(log, data + b"abcd\x10\x00\x01torn")
    assert len(keys(killed)) == 40


def test_a_later_load_does_not_hide_a_lost_log(colonnade, server):
    colonnade.hbase("create 't', 'f'; put 't', '1', 'f:q', 'v'")
    load(colonnade, "b", "--key=id")
    server.stop(signal.SIGKILL)
    newest(colonnade, "*.log").unlink()
    done = colonnade.run("sql", "-e", "SELECT row FROM cells('t')", check=False)
    assert done.stdout == "1\n" or "--accept-loss" in done.stderr


def test_a_manifest_cut_after_any_record_loses_nothing_unseen(colonnade, server, tmp_path):
    colonnade.hbase("create 't', 'f'")
    for key in range(3):
        colonnade.hbase(f"put 't', '{key}', 'f:q', 'v'; major_compact 't'")
    server.stop()
    sound = shutil.copytree(colonnade.db, tmp_path / "sound")
    manifest = newest(colonnade, "MANIFEST-*")
    data = manifest.read_bytes()
    cuts = [data[:offset] for offset in record_offsets(data)]
    assert len(cuts) > 6
    for damaged in [*cuts, with_byte(data, middle(data) + 6, RECYCLED_TYPE)]:
        replace(manifest, damaged)
        if colonnade.run("sql", "-e", "SHOW TABLES", check=False).returncode == 0:
            assert keys(colonnade) == [0, 1, 2]
        else:
            assert "MANIFEST" in refusal(colonnade)
            assert files_of(colonnade.db) == files_of(sound)
        shutil.rmtree(colonnade.db)
        shutil.copytree(sound, colonnade.db)


def test_a_lost_current_file_can_be_written_again(killed):
    current = killed.db / "store" / "CURRENT"
    current.unlink()
    assert "name of the newest MANIFEST" in refusal(killed)
    current.write_text(newest(killed, "MANIFEST-*").name + "\n")
    assert len(keys(killed)) == 40


@pytest.mark.parametrize("left", [[], ["store"], ["tmp"], ["store", "tmp"]])
def test_no_new_store_is_made_over_the_other_files(sample, tmp_path, left):
    colonnade = sample.copy("closed", tmp_path / "db")
    for name in ("store", "tmp"):
        shutil.rmtree(colonnade.db / name)
    for name in left:
        (colonnade.db / name).mkdir()
    assert "backup" in refusal(colonnade)


@pytest.mark.parametrize("lost", "ab")
@pytest.mark.parametrize(("flags", "pattern"), [(["--key=id"], "store/*.sst"), ([], "segments/*")])
def test_a_lost_file_spares_other_tables_and_its_own_can_be_dropped(
    colonnade, flags, pattern, lost
):
    for table in "ab":
        load(colonnade, table, *flags)
    text = lost.encode() * 5000
    [file] = (file for file in colonnade.db.glob(pattern) if text in file.read_bytes())
    file.unlink()
    # A read by key passes the mirror by.
    assert file.name in colonnade.fails("sql", "-e", f"SELECT note FROM {lost} WHERE id = 'k7'")
    assert file.name in colonnade.run("check", check=False).stdout
    other = "ab".replace(lost, "")
    script = f"INSERT INTO {other} VALUES ('new', ''); SELECT count(note) FROM {other}"
    assert colonnade.sql(script) == [["1001"]]
    colonnade.sql(f"DROP TABLE {lost}")
    colonnade.run("check")


@pytest.fixture(params=[flip_bytes, truncate, delete])
def blocked(colonnade, request):
    """Returns a damaged file of the table `a`, which every compaction of the top level needs."""
    # A load stays in that level if a file there has one of its keys.
    colonnade.hbase("create 'a', 'd'; put 'a', 'k5', 'd:note', 'old'; create 'z', 'd'")
    load(colonnade, "a", "--key=id")
    [file] = (file for file in colonnade.db.glob("store/*.sst") if b"a" * 5000 in file.read_bytes())
    replace(file, request.param(file.read_bytes(), random.Random(1)))
    return file


def test_a_table_whose_damage_fails_compactions_can_be_left_behind(colonnade, blocked, tmp_path):
    colonnade.hbase("put 'z', 'k', 'd:q', 'first'")
    assert blocked.name in colonnade.run("check", check=False).stdout
    # The store tries a compaction as it opens.
    colonnade.sql("SELECT count(*) FROM cells('z'); DROP TABLE a")
    colonnade.hbase("put 'z', 'k', 'd:q', 'kept'")
    colonnade.run("backup", tmp_path / "backups")
    restored = Colonnade(tmp_path / "restored")
    restored.run("restore", tmp_path / "backups")
    restored.run("check")
    assert restored.sql("SELECT value FROM cells('z')") == [["kept"]]


def test_writers_that_would_wait_for_such_a_compaction_are_refused(colonnade, blocked, serve):
    serve("--memory=64MiB")
    put = f"put 'z', 'k', 'd:q', '{'v' * 2**20}'\n"
    assert blocked.name in colonnade.fails("hbase", stdin=put * 100)
    assert "v" * 2**20 in colonnade.hbase("get 'z', 'k'")
