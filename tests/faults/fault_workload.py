"""Changes of every kind, each beside a plain model of its effect.

A subject is a table or tablespace that one client changes. It has an acknowledged state, and
perhaps a second, if the answer to its last change was an error or never came.
"""

import json
import time
from collections import Counter
from dataclasses import dataclass, replace

from tablespace_support import Splout

# With the least memory, a load of so many padded rows is ingested as files.
SEED_ROWS = 3000
KEPT_VERSIONS = 2
WAIT_SECONDS = 120


class Refused(Exception):
    """The server's answer was an error."""


class Client(Splout):
    def receive(self):
        """Reports of progress would keep a statement that hangs from ever timing out."""
        response, deadline = self.connection.getresponse(), time.monotonic() + WAIT_SECONDS
        pieces = []
        while piece := response.read1():
            assert time.monotonic() < deadline, "The server hangs"
            pieces.append(piece)
        response.body = b"".join(pieces) + response.read()
        return response

    def post(self, path, body, **parameters):
        reply = self.raw("POST", path, body, {"Content-Type": "application/json"}, **parameters)
        if reply.status >= 400:
            raise Refused(reply.body.decode())
        return reply.body

    def run(self, language, text):
        lines = self.post(f"v1/{language}", {"text": text, "format": "events"}).splitlines()
        events = [json.loads(line) for line in lines]
        if events[-1]["type"] != "end":
            raise Refused(f"{events[-1]} in {text}")
        texts = [event["text"] for event in events if event["type"] == "text"]
        rows = [tuple(row) for event in events if event["type"] == "rows" for row in event["rows"]]
        return rows + texts

    def sql(self, text):
        return self.run("sql", text)

    def hql(self, text):
        return self.run("hql", text)

    def numbers(self, query):
        return {tuple(map(int, row)) for row in self.sql(query)}

    def tables(self):
        return {name for (name,) in self.sql("SHOW TABLES")}


def sql(text):
    return lambda client: client.sql(text)


def hql(text):
    return lambda client: client.hql(text)


def mapped(cells):
    return f"""STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,{cells}')"""


def padding(n):
    return f"repeat(md5(concat(id, '-', {n})), 13)"


def digest(rows):
    """What `n, count(*), sum(id) ... GROUP BY n` gives for these pairs of id and n."""
    counts, sums = Counter(), Counter()
    for key, n in rows:
        counts[n] += 1
        sums[n] += key
    return {(n, counts[n], sums[n]) for n in counts}


class Subject:
    """Each of CHANGES is a method that takes a new number.

    It returns a request and the state after it, or None if it does not suit the present state.
    `read` must return what `expected` gives for the state.
    """

    CHANGES = ()
    setup = ()
    state = None

    def __init__(self):
        self.doubtful = []
        self.history = []

    def expected(self, state):
        return state

    def suits(self, change):
        return getattr(self, change)(1) is not None

    def change(self, client, change):
        assert not self.doubtful
        self.history.append(change)
        request, after = getattr(self, change)(len(self.history))
        self.doubtful = [after]
        request(client)
        self.state, self.doubtful = after, []

    def change_somehow(self, client, chance):
        self.change(client, chance.choice([c for c in self.CHANGES if self.suits(c)]))

    def verify(self, client):
        """Returns the state that the server shows, which must be one that it may."""
        seen, allowed = self.read(client), [self.state, *self.doubtful]
        matches = [state for state in allowed if self.expected(state) == seen]
        assert matches, (
            f"{type(self).__name__} is wrong after {self.history[-5:]}:\n{seen}\nis none of\n"
            + "\n".join(str(self.expected(state)) for state in allowed)
        )
        return matches[0]

    def settle(self, client):
        """For after a restart or a later write: what shows then must stay."""
        self.state, self.doubtful = self.verify(client), []


class Chain(Subject):
    """Single puts, in scattered order. Each row names the one before."""

    CHANGES = ("put",)
    state = 0

    def __init__(self, name):
        super().__init__()
        self.name = name
        self.setup = [sql(f"CREATE TABLE {name} (key string, previous string) {mapped('f:p')}")]

    @staticmethod
    def key(link):
        return str(link * 7919 % 1_000_003)

    def put(self, _):
        row, previous = self.key(self.state + 1), self.key(self.state)
        cell = {"row": row, "family": "f", "qualifier": "p", "value": previous}
        path = f"v1/databases/default/wide-tables/{self.name}/put"
        return lambda client: client.post(path, cell), self.state + 1

    def expected(self, state):
        return [sorted((self.key(link + 1), self.key(link)) for link in range(state))] * 2

    def read(self, client):
        scanned = [(row, value) for row, _, value in client.hql(f"SELECT * FROM {self.name}")]
        return [scanned, sorted(client.sql(f"SELECT * FROM {self.name}"))]


class Counters(Subject):
    CHANGES = ("add",)
    setup = (hql("CREATE TABLE hits (n COUNTER)"),)
    state = 0

    def add(self, n):
        both = f"INSERT INTO hits VALUES ('a', 'n', '+{n}'), ('b', 'n', '+{n}')"
        return hql(both), self.state + n

    def expected(self, state):
        return [state] * 2 if state else []

    def read(self, client):
        return [int(value) for _, _, value in client.hql("SELECT * FROM hits")]


class Rows(Subject):
    """The statements that wide and managed tables share. The state has pairs of id and n."""

    state = ()

    def load(self, n):
        text = f"INSERT OVERWRITE TABLE {self.name} SELECT id, {n}, {padding(n)} FROM seed"
        return sql(text), tuple((key, n) for key in range(SEED_ROWS))

    def update(self, n):
        text = f"UPDATE {self.name} SET n = {n} WHERE id % 11 = {n % 11}"
        return sql(text), tuple((key, n if key % 11 == n % 11 else old) for key, old in self.state)

    def delete(self, n):
        text = f"DELETE FROM {self.name} WHERE id % 13 = {n % 13}"
        return sql(text), tuple(row for row in self.state if row[0] % 13 != n % 13)

    def merge(self, n):
        text = f"""MERGE INTO {self.name} t USING (SELECT id FROM seed WHERE id % 17 = {n % 17}) s
            ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = {n}
            WHEN NOT MATCHED THEN INSERT VALUES (s.id, {n}, '')"""
        keys = set(range(n % 17, SEED_ROWS, 17))
        rows = [(key, n if key in keys else old) for key, old in self.state]
        return sql(text), (*rows, *((key, n) for key in keys - {key for key, _ in rows}))

    def expected(self, state):
        return digest(state)

    def read(self, client):
        # The filter makes the query read the padding too.
        return client.numbers(
            f"SELECT n, count(*), sum(id) FROM {self.name} WHERE pad NOT LIKE '%-%' GROUP BY n"
        )


class WideRows(Rows):
    CHANGES = ("load", "update", "delete", "merge", "compact")
    name = "stock"
    setup = (sql(f"CREATE TABLE stock (id int, n int, pad string) {mapped('f:n,f:pad')}"),)

    def compact(self, _):
        return hql("COMPACT TABLE stock"), self.state

    def expected(self, state):
        return [digest(state)] * 2

    def read(self, client):
        cells = """SELECT value, count(*), sum(cast(row AS int)) FROM cells('stock')
            WHERE qualifier = 'n' GROUP BY value"""
        return [client.numbers(cells), super().read(client)]


class ManagedRows(Rows):
    CHANGES = ("load", "insert", "update", "delete", "merge")
    name = "ledger"
    setup = (sql("CREATE TABLE ledger (id int, n int, pad string)"),)

    def insert(self, n):
        # The larger size gets a file.
        count = 100 if n % 2 else 2
        text = f"INSERT INTO ledger SELECT id, {n}, {padding(n)} FROM seed WHERE id < {count}"
        return sql(text), (*self.state, *((key, n) for key in range(count)))


@dataclass(frozen=True)
class Managed:
    name: str = "draft"
    columns: int = 3
    rows: tuple = ()


class ManagedDefinition(Subject):
    CHANGES = ("create", "create_as", "insert", "add_column", "rename", "truncate", "drop")

    def create(self, _):
        text = "CREATE TABLE draft (id int, n int, pad string)"
        return None if self.state else (sql(text), Managed())

    def create_as(self, n):
        text = f"CREATE TABLE draft AS SELECT id, {n} n, {padding(n)} pad FROM seed WHERE id < 99"
        rows = tuple((key, n) for key in range(99))
        return None if self.state else (sql(text), Managed(rows=rows))

    def edit(self, text, **changes):
        return sql(text.format(self.state.name)), replace(self.state, **changes)

    def insert(self, n):
        text = f"INSERT INTO {{}} (id, n) VALUES (1, {n})"
        return self.state and self.edit(text, rows=(*self.state.rows, (1, n)))

    def add_column(self, n):
        text = f"ALTER TABLE {{}} ADD COLUMNS (c{n} int)"
        return self.state and self.edit(text, columns=self.state.columns + 1)

    def rename(self, n):
        return self.state and self.edit(f"ALTER TABLE {{}} RENAME TO draft{n}", name=f"draft{n}")

    def truncate(self, _):
        return self.state and self.edit("TRUNCATE TABLE {}", rows=())

    def drop(self, _):
        return self.state and (sql(f"DROP TABLE {self.state.name}"), None)

    def expected(self, state):
        return [(state.name, state.columns, digest(state.rows))] if state else []

    def read(self, client):
        return [
            (
                name,
                len(client.sql(f"DESCRIBE {name}")),
                client.numbers(f"SELECT n, count(*), sum(id) FROM {name} GROUP BY n"),
            )
            for name in client.tables()
            if name.startswith("draft")
        ]


@dataclass(frozen=True)
class Wide:
    rows: tuple
    type: str = "string"
    indexed: bool = False


class WideDefinition(Subject):
    """The cell of the row N holds 0N, so its column's type shows in each value."""

    CHANGES = ("create_as", "insert", "retype", "index", "truncate", "drop")

    def create_as(self, n):
        text = f"CREATE TABLE pages {mapped('f:v')} AS SELECT {n} AS key, '0{n}' AS v"
        return None if self.state else (sql(text), Wide((n,)))

    def insert(self, n):
        request = hql(f"INSERT INTO pages VALUES ('{n}', 'f:v', '0{n}')")
        return self.state and (request, replace(self.state, rows=(*self.state.rows, n)))

    def retype(self, _):
        other = "int" if self.state and self.state.type == "string" else "string"
        request = sql(f"ALTER TABLE pages CHANGE v v {other}")
        return self.state and (request, replace(self.state, type=other))

    def index(self, _):
        indexed = self.state and not self.state.indexed
        request = hql("ALTER TABLE pages " + ("ADD (INDEX f)" if indexed else "DROP INDEX (f)"))
        return self.state and (request, replace(self.state, indexed=indexed))

    def truncate(self, _):
        return self.state and (sql("TRUNCATE TABLE pages"), replace(self.state, rows=()))

    def drop(self, _):
        return self.state and (sql("DROP TABLE pages"), None)

    def expected(self, state):
        if not state:
            return None
        cells = sorted((str(n), "f:v", f"0{n}") for n in state.rows)
        rows = [(key, key if state.type == "int" else value) for key, _, value in cells]
        return state.type, state.indexed, cells, rows

    def read(self, client):
        if "pages" not in client.tables():
            assert "pages" not in str(client.hql("SHOW TABLES"))
            return None
        return (
            client.sql("DESCRIBE pages")[1][1],
            "INDEX" in str(client.hql("SHOW CREATE TABLE pages")),
            # An index answers this, if there is one.
            client.hql("SELECT f FROM pages WHERE f:v =^ '0'"),
            sorted(client.sql("SELECT * FROM pages")),
        )


class Tablespace(Subject):
    """The state has the editions of the kept versions, and the place of the one that is served."""

    CHANGES = ("deploy", "rollback")

    def __init__(self, editions):
        super().__init__()
        self.editions = editions

    def deploy(self, _):
        kept, served = self.state or ((), None)
        edition = 3 - kept[served] if kept else 1

        def request(client):
            body = [{"tablespace": "shop", "data_uri": str(self.editions[edition])}]
            if error := json.loads(client.post("deploy", body, wait="true"))["error"]:
                raise Refused(error)

        kept = (*kept, edition)[-KEPT_VERSIONS:]
        return request, (kept, len(kept) - 1)

    def rollback(self, _):
        kept, served = self.state or ((), 0)

        def request(client):
            reply = json.loads(client.post("rollback", [{"tablespace": "shop"}]))
            if reply["status"] != "OK":
                raise Refused(reply)

        return (request, (kept, served - 1)) if served else None

    def expected(self, state):
        return state and (len(state[0]), state[1], {(state[0][state[1]], 200)})

    def read(self, client):
        if not client.get("tablespaces"):
            return None
        versions = sorted(client.versions())
        rows = client.numbers("SELECT edition, count(*) FROM shop.sales GROUP BY edition")
        return len(versions), versions.index(client.get("tablespace/shop")["version"]), rows


def new_subjects(client, editions):
    """Makes the tables of an empty database."""
    client.sql(f"""CREATE TABLE seed AS
        SELECT id FROM (SELECT posexplode(split(space({SEED_ROWS - 1}), ' ')) AS (id, blank)) t""")
    client.hql("CREATE TABLE probe (f MAX_VERSIONS 1)")
    subjects = [
        *(Chain("chain"), Chain("second_chain"), Counters(), WideRows(), ManagedRows()),
        *(ManagedDefinition(), WideDefinition(), Tablespace(editions)),
    ]
    for subject in subjects:
        for request in subject.setup:
            request(client)
    return subjects
