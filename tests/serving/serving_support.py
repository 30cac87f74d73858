"""Writes partitions from SQLite databases and queries them, through the `serving_probe` program."""

import base64
import json
import math
import shutil
import sqlite3
import subprocess

import pytest

# A comment is outside the subset that runs straight on the columns.
THROUGH_SQLITE = "/**/ "
# A little less than the server gives a connection.
STACK_KIB = 900


def program():
    found = shutil.which("serving_probe")
    if found is None:
        pytest.fail("serving_probe is not on PATH: run the tests with ./dev test")
    return found


def probe(*words):
    """Returns the standard error of a command, which is empty if it succeeded."""
    done = subprocess.run(
        [program(), *map(str, words)], input="", capture_output=True, text=True, check=False
    )
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr


def connect(path=":memory:", like_tells_case=False):
    database = sqlite3.connect(path, isolation_level=None)
    # Either value also brings back SQLite's own LIKE, where the library has ICU's.
    database.executescript(
        f"PRAGMA case_sensitive_like = {like_tells_case}; PRAGMA synchronous = OFF"
    )
    return database


def write_partition(folder, shard, database, *notes, how="copy"):
    source = folder / f"{shard}.sqlite"
    target = connect(source)
    database.backup(target)
    target.close()
    assert probe(how, source, folder / f"{shard}.db", *notes) == ""
    return folder / f"{shard}.db"


def as_json(value):
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def expected_rows(database, sql, parameters=()):
    """SQLite's answer, as the REST API would give it."""
    cursor = database.execute(sql, parameters)
    labels = [column[0] for column in cursor.description]
    return [dict(zip(labels, map(as_json, row), strict=True)) for row in cursor]


class Reader:
    def __init__(self, partitions, init=""):
        self.process = subprocess.Popen(
            [
                "sh",
                "-c",
                f'ulimit -s {STACK_KIB}; exec "$@"',
                "sh",
                program(),
                "query",
                init,
                *partitions,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
        assert self.process.returncode == 0

    def ask(self, sql, parameters=(), shard=0, rows=50_000, millis=15_000, memory=256 << 20):
        """Returns `result`, `labels` and `direct`, or `error`."""
        pairs = (
            parameters.items() if isinstance(parameters, dict) else [("", p) for p in parameters]
        )
        lines = [f"{name}\t{type(value).__name__[0]}{value}" for name, value in pairs]
        fields = [sql, "" if shard is None else shard, rows, millis, memory, "\n".join(lines)]
        self.process.stdin.write("".join(f"{field}\0" for field in fields).encode())
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        assert line, f"The program ended on {sql[:300]}"
        return json.loads(line)

    def rows(self, sql, parameters=(), **options):
        reply = self.ask(sql, parameters, **options)
        assert "error" not in reply, f"{sql}: {reply}"
        return reply["result"]

    def error(self, sql, parameters=(), **options):
        reply = self.ask(sql, parameters, **options)
        assert "error" in reply, sql
        return reply["error"]
