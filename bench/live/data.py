"""Ten years of made-up flights, skewed as real ones are. The same options give the same bytes."""

import itertools
import string
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from bench.harness.measure import made_once

# Each list begins with the most frequent.
CARRIERS = "WN DL AA UA OO B6 EV AS MQ NK YX 9E OH F9 YV G4 HA QX VX ZW".split()
HUBS = "ATL ORD DFW DEN LAX SFO PHX IAH LAS CLT SEA MSP MCO DTW BOS EWR SLC LGA JFK".split()
AIRPORTS = HUBS + ["".join(code) for code in itertools.product("KNQRTUV", "ABCGIOY", "EFJPWXZ")]
FLEET_SIZE = 600
SERVICES = 60_000
FIRST_DAY, DAYS = np.datetime64("2015-01-01"), 3653
CHUNK_ROWS = 1_000_000
SKEWS = ("mixed", "uniform", "zipfian")


def zipfian(rng: np.random.Generator, choices: int, count: int, power: float = 1) -> np.ndarray:
    shares = np.arange(1, choices + 1) ** -float(power)
    return rng.choice(choices, count, p=shares / shares.sum())


class Timetable:
    """Aircraft, and services: a carrier's numbered flight on one route at one hour."""

    def __init__(self) -> None:
        rng = np.random.default_rng(1)
        letters = ["".join(pair) for pair in itertools.product(string.ascii_uppercase, repeat=2)]
        marks = rng.choice(900 * len(letters), len(CARRIERS) * FLEET_SIZE, replace=False)
        self.tailnums = [f"N{100 + mark % 900}{letters[mark // 900]}" for mark in marks]

        self.carrier = zipfian(rng, len(CARRIERS), SERVICES)
        self.flight = rng.integers(1, 7000, SERVICES)
        self.hour = rng.triangular(5, 9, 24, SERVICES).astype(int)
        self.origin = zipfian(rng, len(AIRPORTS), SERVICES)
        self.dest = zipfian(rng, len(AIRPORTS), SERVICES)
        self.dest = (self.dest + (self.dest == self.origin)) % len(AIRPORTS)
        place = rng.uniform(0, 2600, len(AIRPORTS)) + 1j * rng.uniform(0, 1200, len(AIRPORTS))
        self.distance = 60 + np.abs(place[self.origin] - place[self.dest]).astype(int)


TIMETABLE = Timetable()
TEXT_VALUES = {
    "carrier": CARRIERS,
    "tailnum": TIMETABLE.tailnums,
    "origin": AIRPORTS,
    "dest": AIRPORTS,
}


def flights(ids: np.ndarray, table_rows: int, rng: np.random.Generator) -> pa.Table:
    """Draws a flight for each id. Ids run from 1 in date order, and fix only the date."""
    count = len(ids)
    date = FIRST_DAY + (ids - 1) * DAYS // table_rows
    months = date.astype("datetime64[M]")
    service = rng.integers(0, SERVICES, count)
    carrier, hour = TIMETABLE.carrier[service], TIMETABLE.hour[service]
    distance = TIMETABLE.distance[service]
    # Most flights leave about on time. A few are hours late, and more so late in the day.
    held = rng.lognormal(3, 1.1, count) * (rng.random(count) < 0.12 + hour / 80)
    dep_delay = np.minimum(rng.normal(-3, 4, count) + held, 2000)
    slower = rng.normal(0, 9, count)
    cancelled = rng.random(count) < 0.02
    diverted = cancelled | (rng.random(count) < 0.003)

    def text(column: str, codes: np.ndarray) -> pa.Array:
        return pa.array(TEXT_VALUES[column]).take(codes)

    def minutes(values: np.ndarray, missing: np.ndarray) -> pa.Array:
        return pa.array(values.round().astype(np.int16), mask=missing)

    return pa.table(
        {
            "id": ids.astype(np.int32),
            "year": (1970 + months.astype(int) // 12).astype(np.int16),
            "month": (1 + months.astype(int) % 12).astype(np.int8),
            "day": (1 + (date - months).astype(int)).astype(np.int8),
            "hour": hour.astype(np.int8),
            "carrier": text("carrier", carrier),
            "flight": TIMETABLE.flight[service].astype(np.int16),
            "tailnum": text("tailnum", carrier * FLEET_SIZE + zipfian(rng, FLEET_SIZE, count, 0.5)),
            "origin": text("origin", TIMETABLE.origin[service]),
            "dest": text("dest", TIMETABLE.dest[service]),
            "dep_delay": minutes(dep_delay, cancelled),
            "arr_delay": minutes(dep_delay + slower + rng.normal(-5, 7, count), diverted),
            "air_time": minutes(np.maximum(18 + distance / 8 + slower, 15), diverted),
            "distance": distance.astype(np.int16),
        }
    )


SCHEMA = flights(np.array([1]), 1, np.random.default_rng(0)).schema
COLUMNS: list[str] = SCHEMA.names
NULLABLE = ("dep_delay", "arr_delay", "air_time")


def upserted_ids(table_rows: int, count: int, skew: str, rng: np.random.Generator) -> np.ndarray:
    """Draws ids evenly, by Zipf's law with the hot ones scattered over the table, or half each."""
    ranks = (table_rows ** rng.random(count)).astype(np.int64)
    hot = ranks * 2_654_435_761 % table_rows
    share = {"uniform": 0, "mixed": 0.5, "zipfian": 1}[skew]
    return 1 + np.where(rng.random(count) < share, hot, rng.integers(0, table_rows, count))


def last_of_each_id(rows: pa.Table) -> pa.Table:
    """What upserting `rows` in order leaves, by ascending id."""
    _, from_end = np.unique(rows["id"].to_numpy()[::-1], return_index=True)
    return rows.take(len(rows) - 1 - from_end)


def csv_writer(path: Path) -> pyarrow.csv.CSVWriter:
    options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    return pyarrow.csv.CSVWriter(path, SCHEMA, write_options=options)


def write_csv(path: Path, rows: pa.Table) -> Path:
    with csv_writer(path) as writer:
        writer.write(rows)
    return path


class Dataset:
    """Files of flights, which are generated once and kept in `folder`."""

    def __init__(self, folder: Path, rows: int, skew: str) -> None:
        self.rows = rows
        self.skew = skew
        self.initial = folder / "initial.csv"
        # Overwrites 5% of the rows, the hot ones many times.
        self.upserts = folder / "upserts.csv"
        # The table after those upserts.
        self.final = folder / "final.parquet"
        with made_once(folder) as missing:
            if missing:
                self._generate()

    def more_upserts(self, count: int, seed: int) -> pa.Table:
        rng = np.random.default_rng([3, seed])
        return flights(upserted_ids(self.rows, count, self.skew, rng), self.rows, rng)

    def _generate(self) -> None:
        rng = np.random.default_rng(2)
        ids = upserted_ids(self.rows, self.rows // 2, self.skew, rng)
        _, first_draws = np.unique(ids, return_index=True)
        upserts = flights(ids[: np.sort(first_draws)[self.rows // 20]], self.rows, rng)
        write_csv(self.upserts, upserts)

        changes = last_of_each_id(upserts)
        with (
            csv_writer(self.initial) as initial,
            pyarrow.parquet.ParquetWriter(self.final, SCHEMA) as final,
        ):
            for first in range(1, self.rows + 1, CHUNK_ROWS):
                end = min(first + CHUNK_ROWS, self.rows + 1)
                chunk = flights(np.arange(first, end), self.rows, rng)
                initial.write(chunk)
                low, high = np.searchsorted(changes["id"].to_numpy(), [first, end])
                final.write(last_of_each_id(pa.concat_tables([chunk, changes[low:high]])))
