"""Kills writers with SIGKILL. What survives is whole statements, and all the acknowledged ones.

Write number N stores N, and a script follows each write with a read that prints `ack-N`.
"""

import random
import re
import signal
import subprocess
import threading
import time

import pytest

ACK = re.compile(r"ack-(\d+)")
KEYS = [f"k{number:03}" for number in range(200)]
WATCHDOG_SECONDS = 120
WIDE_TABLE = """
    CREATE TABLE wide (key STRING, x STRING, y STRING)
    STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,a:x,b:y")
    TBLPROPERTIES ("hbase.table.name" = "wide");"""


def run_and_kill(colonnade, shell, statements, acks, delay):
    """Kills a shell `delay` seconds after it printed `acks` times. Returns the numbers printed."""
    script = colonnade.db.parent / "script"
    script.write_text("\n".join(statements))
    with subprocess.Popen(
        colonnade.command(shell, "-f", script),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=colonnade.env,
    ) as writer:
        watchdog = threading.Timer(WATCHDOG_SECONDS, writer.terminate)
        watchdog.start()
        output = ""
        while output.count("ack-") < acks and (line := writer.stdout.readline()):
            output += line
        time.sleep(delay)
        writer.kill()
        watchdog.cancel()
        output += writer.stdout.read()
    assert writer.returncode == -signal.SIGKILL, output[-2000:]
    return [int(number) for number in ACK.findall(output)]


def moments(seed):
    """When to kill: mostly among the writes, and at times while the database opens."""
    rng = random.Random(seed)
    for _ in range(3):
        yield rng.randint(1, 60), rng.uniform(0, 0.02)
        yield rng.randint(1, 60), rng.uniform(0, 0.002)
        yield 0, rng.uniform(0, 0.15)


def keys_of(number, count):
    return random.Random(number).sample(KEYS, count)


def model(last, rows_each):
    """The number that each key holds after writes 1 to `last`."""
    return {key: n for n in range(1, last + 1) for key in keys_of(n, rows_each)}


def cells_by_get(colonnade, keys):
    """Maps each key to the values of its cells."""
    output = colonnade.hbase("".join(f"get 'wide', '{key}'\n" for key in keys))
    rows = [re.findall(r"value=(\S+)", text) for text in output.split("row(s)")[:-1]]
    return {key: values for key, values in zip(keys, rows, strict=True) if values}


def rows_by_sql(colonnade, query):
    """The query's rows, on which the two paths must agree."""
    rows = sorted(colonnade.sql(f"{query};"))
    assert sorted(colonnade.sql(f"SET colonnade.engine=duckdb; {query};")) == rows
    return rows


def test_sql_upserts_survive_whole(colonnade):
    def write(n):
        values = ", ".join(f"('{key}', '{n}', '{n}')" for key in keys_of(n, 10))
        return f"""INSERT INTO wide VALUES {values};
            SELECT concat('ack-', cast(max(cast(x AS INT)) AS STRING)) FROM wide;"""

    colonnade.sql(WIDE_TABLE)
    last = 0
    for acks, delay in moments(1):
        acked = run_and_kill(
            colonnade, "sql", map(write, range(last + 1, last + 3000)), acks, delay
        )
        assert acked == list(range(last + 1, last + 1 + len(acked)))
        rows = rows_by_sql(colonnade, "SELECT key, x, y FROM wide")
        survived = max(int(x) for _, x, _ in rows)
        assert survived >= last + len(acked)
        expected = {key: [str(n), str(n)] for key, n in model(survived, 10).items()}
        assert {key: values for key, *values in rows} == expected
        assert cells_by_get(colonnade, KEYS) == expected
        last = survived


def test_hbase_puts_survive(colonnade):
    def write(n):
        (key,) = keys_of(n, 1)
        return f"put 'wide', '{key}', 'a:x', 'ack-{n}'\nget 'wide', '{key}'"

    colonnade.sql(WIDE_TABLE)
    last = 0
    for acks, delay in moments(2):
        script = map(write, range(last + 1, last + 20_000))
        acked = run_and_kill(colonnade, "hbase", script, acks, delay)
        assert acked == list(range(last + 1, last + 1 + len(acked)))
        cells = cells_by_get(colonnade, KEYS)
        survived = max(int(value.removeprefix("ack-")) for (value,) in cells.values())
        assert survived >= last + len(acked)
        expected = {key: [f"ack-{n}"] for key, n in model(survived, 1).items()}
        assert cells == expected
        assert {
            key: [x] for key, x in rows_by_sql(colonnade, "SELECT key, x FROM wide")
        } == expected
        last = survived


def test_managed_inserts_survive_whole(colonnade):
    def write(n):
        values = ", ".join(f"({n}, {part})" for part in (n % 3, n % 3, 3))
        return f"INSERT INTO log PARTITION (part) VALUES {values}; SELECT 'ack-{n}';"

    colonnade.sql("CREATE TABLE log (n INT) PARTITIONED BY (part INT);")
    last = 0
    for acks, delay in moments(3):
        acked = run_and_kill(
            colonnade, "sql", map(write, range(last + 1, last + 3000)), acks, delay
        )
        rows = rows_by_sql(colonnade, "SELECT n, count(*) FROM log GROUP BY n")
        assert len(rows) >= last + len(acked)
        last = len(rows)
        assert rows == sorted([str(n), "3"] for n in range(1, last + 1))


@pytest.mark.parametrize("table", ["wide", "managed"])
def test_large_statements_survive_whole(colonnade, tmp_path, table):
    size = 200_000

    def write(n):
        return (
            f"INSERT OVERWRITE TABLE {table} SELECT key, '{n}', '{n}' FROM seed; SELECT 'ack-{n}';"
        )

    (tmp_path / "keys").write_text("".join(f"{key}\n" for key in range(size)))
    colonnade.sql(f"""{WIDE_TABLE}
        CREATE TABLE managed (key STRING, x STRING, y STRING);
        CREATE TABLE seed (key STRING);
        LOAD DATA LOCAL INPATH '{tmp_path / "keys"}' INTO TABLE seed;""")
    start = time.monotonic()
    colonnade.sql(write(1))
    seconds_each = time.monotonic() - start

    rng = random.Random(4)
    last = 1
    for acks in (0, 1, 0, 1):
        script = map(write, range(last + 1, last + 1000))
        acked = run_and_kill(colonnade, "sql", script, acks, rng.uniform(0, seconds_each))
        ((x, y, count),) = rows_by_sql(
            colonnade, f"SELECT x, y, count(*) FROM {table} GROUP BY x, y"
        )
        assert (y, count) == (x, str(size))
        assert int(x) >= last + len(acked)
        if table == "wide":
            keys = rng.sample(range(size), 50)
            assert cells_by_get(colonnade, keys) == {key: [x, x] for key in keys}
        last = int(x)
