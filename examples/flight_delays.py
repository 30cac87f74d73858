"""Loads flights into a wide table, adds and overwrites rows, and queries them as they change.

Run it with ./dev demo. Each step starts the real `colonnade` program, and its time includes that.
"""

import os
import random
import shutil
import subprocess
import sys
import textwrap
import time
from collections.abc import Iterable
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "build" / "demo"
FIRST_ROWS, NEW_ROWS, CHANGED_ROWS = 200_000, 500, 1_000
WATCHED_KEY = 102_393

CARRIERS = ["WN", "AA", "OO", "MQ", "US", "DL", "UA", "XE", "NW", "CO"]
# Miles east and north of San Diego.
AIRPORTS = {
    "ATL": (1880, 60), "ORD": (1610, 640), "DFW": (1170, 10), "DEN": (700, 490),
    "LAX": (-70, 80), "PHX": (300, 50), "IAH": (1290, -190), "LAS": (120, 230),
    "SFO": (-290, 340), "SLC": (290, 560), "BOS": (2490, 660), "SEA": (-270, 1020),
}  # fmt: skip
COLUMNS = """(key string, year string, carrier string, orig string, dest string,
   flights string, late string, cancelled string, distance string)"""
COUNT = """SELECT count(*) AS row_count, min(cast(key AS bigint)) AS min_key,
       max(cast(key AS bigint)) AS max_key
FROM hbase_flight_delays;"""
GROUPS = """SELECT carrier, sum(cast(flights AS int)) AS flights, sum(cast(late AS int)) AS late,
       round(avg(cast(distance AS int))) AS miles
FROM hbase_flight_delays
GROUP BY carrier ORDER BY late DESC LIMIT 5;"""
GET = f"get 'flight_delays', '{WATCHED_KEY}'"


def write_flights(name: str, keys: Iterable[int], late: int | None = None) -> None:
    """Writes a file of flights. A key always gives the same flight, apart from `late`."""
    airports = list(AIRPORTS)
    shares = [1 / rank for rank in range(1, len(CARRIERS) + 1)]
    with (FOLDER / f"{name}.csv").open("w") as file:
        for key in keys:
            rng = random.Random(key)
            carrier = rng.choices(CARRIERS, shares)[0]
            orig, dest = rng.sample(airports, 2)
            miles = round(abs(complex(*AIRPORTS[orig]) - complex(*AIRPORTS[dest])))
            cancelled = rng.random() < 0.02
            delayed = not cancelled and rng.random() < 0.2
            file.write(
                f"{key},2008,{carrier},{orig},{dest},{not cancelled:d},"
                f"{delayed if late is None else late:d},{cancelled:d},{miles}\n"
            )


def stage(name: str) -> str:
    return f"""CREATE TABLE {name}
  {COLUMNS}
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '{name}.csv' INTO TABLE {name};"""


def insert(name: str) -> str:
    return f"INSERT INTO TABLE hbase_flight_delays SELECT * FROM {name};"


STEPS = [
    ("Make a wide table with two families", "hbase", "create 'flight_delays', 'dims', 'measures'"),
    (
        "Map it to SQL",
        "sql",
        f"""CREATE EXTERNAL TABLE hbase_flight_delays
  {COLUMNS}
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" =
  ":key,dims:year,dims:carrier,dims:orig,dims:dest,"
  "measures:flights,measures:late,measures:cancelled,measures:distance")
TBLPROPERTIES ("hbase.table.name" = "flight_delays");""",
    ),
    (f"Load {FIRST_ROWS:,} flights from a file", "sql", stage("initial_load")),
    ("Fill the wide table", "sql", insert("initial_load")),
    ("Count the rows", "sql", COUNT),
    ("Rank the carriers by late flights", "sql", GROUPS),
    (f"Add {NEW_ROWS:,} rows", "sql", f"{stage('new_rows')}\n{insert('new_rows')}"),
    ("Count again: the new rows are there", "sql", COUNT),
    ("Get one row's cells", "hbase", GET),
    (
        f"Overwrite {CHANGED_ROWS:,} rows, setting late to 999",
        "sql",
        f"{stage('changes')}\n{insert('changes')}",
    ),
    ("Count again: no row was added", "sql", COUNT),
    ("Rank again: the sums include every change", "sql", GROUPS),
    ("Select the row", "sql", f"SELECT * FROM hbase_flight_delays WHERE key = '{WATCHED_KEY}';"),
    ("Get it again: a new value and new timestamps", "hbase", GET),
]


def styled(code: int, text: str) -> str:
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR")
    return text if plain else f"\033[{code}m{text}\033[0m"


def run_step(shell: str, script: str) -> float:
    """Shows a script and its result, and returns its seconds."""
    prompt = f"{shell}> "
    shown = prompt + script.replace("\n", "\n" + " " * len(prompt))
    print(styled(36, textwrap.indent(shown, "    ")))
    command = ["colonnade", shell, "--db", "db", "-e", script]
    if shell == "sql":
        command += ["--format", "table"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"colonnade {shell} ended with status {done.returncode}\n{done.stderr}")
    print(textwrap.indent(done.stdout, "    "), end="")
    print(styled(32, f"    ({seconds * 1000:,.0f} ms)\n"), flush=True)
    return seconds


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    first = range(1, FIRST_ROWS + 1)
    others = random.Random(0).sample([key for key in first if key != WATCHED_KEY], CHANGED_ROWS - 1)
    write_flights("initial_load", first)
    write_flights("new_rows", range(first.stop, first.stop + NEW_ROWS))
    write_flights("changes", [WATCHED_KEY, *others], late=999)

    total = 0.0
    for number, (title, shell, script) in enumerate(STEPS, 1):
        print(styled(1, f"{number:2}. {title}"))
        total += run_step(shell, script)
    print(styled(1, f"{len(STEPS)} steps in {total:.2f} s, each in a new process."))
    print(f"Carry on with: ./dev run colonnade sql --db {os.path.relpath(FOLDER / 'db')}")


if __name__ == "__main__":
    main()
