"""Files that are small on disk and huge when they are read."""

import gzip
import resource
import subprocess

import pyarrow as pa
import pytest
from limits_support import MEMORY, MIB, Limit, Refused, check_limit, listed, name_of, nested
from pyarrow import orc, parquet


@pytest.fixture
def load(watched, tmp_path):
    """Imports a file as a new table, and returns its count of rows."""

    def run(name, content=None):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        watched.rows("DROP TABLE IF EXISTS t")
        watched.shell("import", tmp_path / name, "--table", "t")
        return watched.rows("SELECT count(*) FROM t")[0][0]

    return run


def gzipped_line(size):
    """Members of a gzip file may simply follow each other."""
    mebibytes, rest = divmod(size, MIB)
    return (
        gzip.compress(b"a\n" + b"x" * rest)
        + gzip.compress(b"x" * MIB) * mebibytes
        + gzip.compress(b"\ny\n")
    )


LIMITS = [
    Limit("line.csv.gz", gzipped_line, 32 * MIB, 2, "limit of 32 MiB", 10_000 * MIB),
    Limit(
        "columns.csv",
        lambda n: f"{listed('c{}', n, ',')}\n{listed('1', n, ',')}\n".encode(),
        10_000,
        1,
        "limit of 10000 columns",
        1_000_000,
    ),
    Limit(
        "levels.jsonl",
        lambda n: f'{{"a": {nested("[", "1", "]", n)}}}\n'.encode(),
        1023,
        1,
        "too deep",
        1_000_000,
    ),
]


@pytest.mark.parametrize("limit", LIMITS, ids=name_of)
def test_text(load, limit):
    check_limit(limit, lambda content: load(limit.name, content))


def write_repeats(path, rows):
    """Rows that each hold the same mebibyte, which the file stores once."""
    if path.suffix == ".parquet":
        column = pa.DictionaryArray.from_arrays([0] * rows, ["x" * MIB])
        parquet.write_table(pa.table({"a": column}), path, store_schema=False)
        return
    batch = pa.table({"a": ["x" * MIB] * 10})
    with orc.ORCWriter(path, compression="zstd", dictionary_key_size_threshold=1.0) as writer:
        for _ in range(rows // 10):
            writer.write(batch)


@pytest.mark.parametrize("name", ["repeats.parquet", "repeats.orc"])
def test_a_dictionary_may_not_unpack_past_the_memory_setting(load, tmp_path, name):
    write_repeats(tmp_path / name, 20)
    assert load(name) == 20
    for rows in 260, 600:
        write_repeats(tmp_path / name, rows)
        with pytest.raises(Refused, match="limit of 256 MiB"):
            load(name)


@pytest.mark.parametrize("writer", [parquet, orc], ids=["parquet", "orc"])
@pytest.mark.usefixtures("only_in_long_run")
def test_a_page_may_not_unpack_past_the_memory_setting(load, tmp_path, writer):
    size = MEMORY + MIB
    offsets = pa.array([0, size], pa.int32()).buffers()[1]
    column = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(bytes(size))])
    writer.write_table(pa.table({"a": column}), tmp_path / "page", compression="zstd")
    with pytest.raises(Refused, match="Raise --memory"):
        load("page")


def test_a_script_without_lines_is_not_read_whole(colonnade, tmp_path):
    script = tmp_path / "script"
    with script.open("wb") as file:
        file.truncate(10_000 * MIB)
    done = subprocess.run(
        colonnade.command("sql", "--memory", MEMORY, "--threads", 2, "-f", script),
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (6 * MEMORY,) * 2),
    )
    assert "at most 256 MiB" in done.stderr
