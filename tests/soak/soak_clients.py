"""The clients of the mixed load. Each has tables of its own, and checks every answer."""

import contextlib
import random
import time
from collections import deque

import colonnade
import gateway_support
import pyarrow as pa
from adbc_driver_flightsql import dbapi as flight_sql
from reach import url_of
from server_support import pyhive, request, rows
from tablespace_support import KEYS, Splout

STORED_BY = "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'"


def create_mapped(table, columns, cells):
    return (
        f"CREATE TABLE {table} (k string, {columns}) {STORED_BY} "
        f"WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,{cells}')"
    )


def native(server):
    return colonnade.connect(url_of(server))


def flight(server):
    return flight_sql.connect(f"grpc://{server.host}:{server.ports['flight']}", autocommit=True)


class Client:
    """Takes one step at a time, and now and then leaves and connects anew."""

    steps_a_second: float
    steps_a_connection = 10

    def __init__(self, server, seed):
        self.server = server
        self.chance = random.Random(f"{seed} {type(self).__name__}")
        self.steps = 0
        self.connections = contextlib.ExitStack()
        self.connected = False
        with native(server) as db:
            self.create(db)

    def create(self, db):
        """Makes its tables, if it has any."""

    def connect(self):
        """By default a SQL connection, by each protocol in turn."""
        protocols = (native, pyhive, flight)
        self.db = self.keep(protocols[self.steps // self.steps_a_connection % 3](self.server))

    def step(self):
        raise NotImplementedError

    def keep(self, connection):
        return self.connections.enter_context(contextlib.closing(connection))

    def sql(self, *statements):
        return [tuple(row) for row in rows(self.db, *statements) or []]

    def advance(self):
        if not self.connected:
            self.connect()
            self.connected = True
        self.step()
        self.steps += 1
        if self.steps % self.steps_a_connection == 0:
            self.leave()

    def leave(self):
        self.connections.close()
        self.connected = False


class WideRows(Client):
    """Puts, deletes, counters, gets and scans through Thrift, and SQL over the same rows."""

    steps_a_second = 20
    ROWS = 20_000

    def create(self, db):
        db.execute(
            create_mapped("wide", "n bigint, note string, hits bigint", "f:n,f:note,f:hits#b")
        )
        self.numbers = {self.key(i): i for i in range(self.ROWS)}
        self.hits = {}
        with db.table("wide").batch() as batch:
            for key, number in self.numbers.items():
                batch.put(key, self.cells(number))

    def connect(self):
        super().connect()
        self.table = self.keep(gateway_support.connect(self.server)).table("wide")

    @staticmethod
    def key(index):
        return b"row%05d" % index

    @staticmethod
    def cells(number):
        return {b"f:n": b"%d" % number, b"f:note": b"%0150d" % number}

    def any_key(self):
        return self.key(self.chance.randrange(self.ROWS))

    def row(self, key):
        cells = self.cells(self.numbers[key]) if key in self.numbers else {}
        return cells | ({b"f:hits": self.hits[key].to_bytes(8)} if key in self.hits else {})

    def step(self):
        with self.table.batch() as batch:
            for key in {self.any_key() for _ in range(60)}:
                self.numbers[key] = self.chance.randrange(10**9)
                batch.put(key, self.cells(self.numbers[key]))
        self.table.delete(key := self.any_key())
        self.numbers.pop(key, None)
        self.hits.pop(key, None)
        key = self.key(self.chance.randrange(50))
        self.hits[key] = self.hits.get(key, 0) + 1
        assert self.table.counter_inc(key, b"f:hits") == self.hits[key]

        key = self.any_key()
        assert self.table.row(key) == self.row(key)
        named = self.sql(f"SELECT n FROM wide WHERE k = '{key.decode()}' AND n >= 0")
        assert named == ([(self.numbers[key],)] if key in self.numbers else [])
        first = self.chance.randrange(self.ROWS)
        keys = [self.key(first + i) for i in range(10)]
        scanned = list(self.table.scan(keys[0], self.key(first + 10)))
        assert scanned == [(key, self.row(key)) for key in keys if self.row(key)]
        totals = len(self.numbers), sum(self.numbers.values()), sum(self.hits.values())
        assert self.sql("SELECT count(n), sum(n), sum(hits) FROM wide") == [totals]


class Ledger(Client):
    """Inserts, updates, deletes and joins on a managed table, of which the oldest rows go."""

    steps_a_second = 4
    BATCH = 50
    BATCHES = 40

    def create(self, db):
        db.execute("CREATE TABLE ledger (batch int, line int, amount bigint)")
        self.amounts = {}

    def step(self):
        changed = self.chance.choice([*self.amounts, self.steps])
        self.amounts[self.steps] = self.chance.randrange(1000)
        lines = [f"({self.steps}, {i}, {self.amounts[self.steps]})" for i in range(self.BATCH)]
        self.amounts[changed] += 1
        self.amounts.pop(self.steps - self.BATCHES, None)
        assert self.sql(
            f"INSERT INTO ledger VALUES {', '.join(lines)}",
            f"UPDATE ledger SET amount = amount + 1 WHERE batch = {changed}",
            f"DELETE FROM ledger WHERE batch = {self.steps - self.BATCHES}",
            "SELECT a.batch, sum(b.amount) FROM ledger a JOIN ledger b "
            "ON a.batch = b.batch AND a.line = b.line GROUP BY a.batch ORDER BY 1",
        ) == [(batch, amount * self.BATCH) for batch, amount in self.amounts.items()]


class Expiry(Client):
    """Ever new rows, which nothing but their TTL removes."""

    steps_a_second = 6
    BATCH = 100
    TTL_MILLIS = 2000

    def create(self, db):
        db.create_table("events", {"f": {"time_to_live": self.TTL_MILLIS // 1000}})
        db.execute(create_mapped("events", "note string", "f:note"))
        self.stamps = deque()

    def connect(self):
        self.db = self.keep(native(self.server))

    def rows_alive(self, margin_millis):
        oldest = time.time_ns() // 10**6 - self.TTL_MILLIS + margin_millis
        return self.BATCH * sum(stamp > oldest for stamp in self.stamps)

    def step(self):
        # Some are born close to their end, so that a short run sees them go too.
        self.stamps.append(time.time_ns() // 10**6 - self.chance.randrange(self.TTL_MILLIS))
        with self.db.table("events").batch(timestamp=self.stamps[-1]) as batch:
            for i in range(self.BATCH):
                batch.put(f"{self.steps:09}.{i}", {"f:note": "x" * 100})
        most = self.rows_alive(-2)
        [(count,)] = self.sql("SELECT count(*) FROM events")
        assert self.rows_alive(2) <= count <= most
        while self.stamps and self.stamps[0] < time.time() * 1000 - 2 * self.TTL_MILLIS:
            self.stamps.popleft()


class Definitions(Client):
    """Tables of ever new names are made, loaded, altered, emptied and dropped."""

    steps_a_second = 1
    steps_a_connection = 2

    def step(self):
        wide, copy, loaded = (f"{kind}_{self.steps}" for kind in ("wide", "copy", "loaded"))
        with flight(self.server) as uploader, uploader.cursor() as cursor:
            cursor.adbc_ingest(loaded, pa.table({"n": range(500)}))
        assert self.sql(
            create_mapped(wide, "n bigint", "f:n"),
            f"INSERT INTO {wide} SELECT concat('k', n), n FROM {loaded}",
            f"CREATE TABLE {copy} AS SELECT * FROM {wide} WHERE n < 100",
            f"ALTER TABLE {copy} ADD COLUMNS (more int)",
            f"TRUNCATE TABLE {wide}",
            f"SELECT count(*) FROM (SELECT n FROM {wide} UNION ALL SELECT n FROM {copy}) t",
        ) == [(100,)]
        self.sql(*(f"DROP TABLE {table}" for table in (wide, copy, loaded)))


class Deploys(Client):
    """Two editions of a tablespace take turns."""

    steps_a_second = 1
    steps_a_connection = 2

    def __init__(self, server, seed, editions):
        super().__init__(server, seed)
        self.editions = editions

    def connect(self):
        self.api = Splout(self.server)
        self.keep(self.api.connection)

    def step(self):
        edition = self.steps % len(self.editions)
        self.api.deploy(shop=self.editions[edition])
        for key in self.chance.sample(KEYS, 5):
            query = f"SELECT max(edition), count(*) FROM sales WHERE item = '{key}'"
            assert self.api.rows(query, key=key) == [(edition, 5)]
        body = "SELECT sum(edition) AS total FROM shop.sales"
        total = self.api.call("POST", "v1/sql", body, {"Content-Type": "text/plain"})
        assert total == [{"total": edition * 5 * len(KEYS)}]


class Visitors(Client):
    """Each connects for one request, and leaves with a result or a scan half read."""

    steps_a_second = 3
    steps_a_connection = 1

    def create(self, db):
        keys = [f"{i:05}" for i in range(20_000)]
        db.ingest("guide", pa.table({"k": keys, "page": keys}), key="k")

    def step(self):
        cursor = self.db.cursor()
        cursor.execute("SELECT k, page FROM guide")
        key, page = cursor.fetchone()
        assert key == page
        scan = self.keep(native(self.server)).table("guide").scan(batch_size=1)
        assert next(scan) == (b"00000", {b"d:page": b"00000"})
        plain = "application/octet-stream"
        assert request(self.server, f"/guide/{key}/d:page", port="rest", Accept=plain) == (200, key)
