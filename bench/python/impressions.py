"""A month of ad impressions and of pixels, the same in each engine.

Sites and ads are as uneven as real ones, a user is seen about 25 times, and an ad bids one of eight
prices. The peers hold dates, sites and URLs as enums, which is their fastest form.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import colonnade
import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

DATES = [f"2014-01-{day:02}" for day in range(1, 31)]
ADS = [*range(1000, 3500), *range(30000, 32500)]
SITES = [f"site{rank}.com" for rank in range(10_000)]
SITES[9], SITES[19] = "google.com", "yahoo.com"
PAGES_PER_SITE = 10
URLS = [f"http://www.{site}/{page}.html" for site in SITES for page in range(PAGES_PER_SITE)]

COLUMNS = {
    "imps": [
        "wide index string token",
        "trie url",
        "index trie site_id",
        "uint cpm_millis",
        "index int ad_id",
        "index string date",
        "uint time",
        "bit click",
    ],
    "pix": ["wide index string token", "index trie site_id", "uint amount", "index string date"],
}
TEXTS = {"date": DATES, "site_id": SITES, "url": URLS}
ART_INDEXED = ["token", "site_id", "ad_id"]


class Impressions:
    def __init__(self, rows: int) -> None:
        self.rows = {"imps": rows, "pix": rows // 100}
        digits = np.random.default_rng(0).bytes(8 * max(rows // 25, 100)).hex().encode()
        self.tokens = pa.array(np.frombuffer(digits, "S16")).cast(pa.string())
        self._dictionaries = {name: pa.array(values) for name, values in TEXTS.items()}
        self._dictionaries["token"] = self.tokens

    def codes(self, table: str) -> Iterator[dict[str, Any]]:
        """Yields each day's columns. Text is given as positions in its dictionary."""
        count = self.rows[table] // len(DATES)
        for day in range(len(DATES)):
            random = np.random.default_rng([day, len(table)])
            site = _uneven(random, len(SITES), count)
            columns = {
                "token": random.integers(len(self.tokens), size=count, dtype=np.uint32),
                "site_id": site,
                "date": np.full(count, day, np.uint8),
            }
            if table == "pix":
                yield columns | {"amount": random.integers(1, 500, count, np.uint32)}
                continue
            # A multiplier that shares no factor with their number spreads the popular ads out.
            ad = np.array(ADS, np.int32)[_uneven(random, len(ADS), count) * 2003 % len(ADS)]
            second = np.sort(random.integers(86_400, size=count, dtype=np.uint32))
            yield columns | {
                "url": site * PAGES_PER_SITE + _uneven(random, PAGES_PER_SITE, count),
                "cpm_millis": (ad * 37 % 3000 + 50 * random.integers(8, size=count)).astype("u4"),
                "ad_id": ad,
                "time": second // 3600 * 10_000 + second // 60 % 60 * 100 + second % 60,
                "click": (random.random(count) < 0.002).astype(np.uint8),
            }

    def days(self, table: str) -> Iterator[pa.Table]:
        for columns in self.codes(table):
            texts = {
                name: pc.take(values, columns[name])
                for name, values in self._dictionaries.items()
                if name in columns
            }
            yield pa.table(columns | texts)

    def fill_colonnade(self, folder: Path, threads: int) -> None:
        with colonnade.connect(folder, threads=threads) as connection:
            for table, columns in COLUMNS.items():
                colonnade.Table.create(table, columns, partition="date", server=connection)
                connection.ingest(table, self.days(table), mode="append")

    def fill_duckdb(self, connection: duckdb.DuckDBPyConnection) -> None:
        for name, values in TEXTS.items():
            connection.execute(f"CREATE TYPE {name}s AS ENUM {tuple(sorted(values))}")
        for table in COLUMNS:
            schema = next(self.days(table)).schema
            batches = (batch for day in self.days(table) for batch in day.to_batches(2**17))
            casts = ", ".join(
                f"{name}::{name}s AS {name}" for name in TEXTS if name in schema.names
            )
            connection.register("days", pa.RecordBatchReader.from_batches(schema, batches))
            connection.execute(f"CREATE TABLE {table} AS SELECT * REPLACE ({casts}) FROM days")
        connection.unregister("days")
        for name in ART_INDEXED:
            connection.execute(f"CREATE INDEX by_{name} ON imps ({name})")

    def in_polars(self) -> dict[str, pl.LazyFrame]:
        texts = {name: pl.Series(values) for name, values in self._dictionaries.items()}
        enums = {name: values.cast(pl.Enum(values.sort())) for name, values in texts.items()}
        frames = {}
        for table in COLUMNS:
            frame = pl.concat(map(pl.DataFrame, self.codes(table)), rechunk=True)
            coded = {name: enums[name].gather(frame[name]) for name in enums if name in frame}
            frames[table] = frame.with_columns(**coded).set_sorted("date").lazy()
        return frames


def _uneven(random: np.random.Generator, choices: int, count: int) -> Any:
    """Ranks from 0, each about as likely as its reciprocal, after Zipf."""
    ranks = np.exp(random.random(count) * np.log(choices + 1)).astype(np.uint32) - 1
    return np.minimum(ranks, choices - 1)
