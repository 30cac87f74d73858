"""A database with every kind of table, every way to read it, and ways to damage its files."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import socket
from dataclasses import dataclass
from urllib.parse import urlencode

from program_support import TIMEOUT_SECONDS, Colonnade, Server
from tablespace_support import run

STORED_BY = "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'"
TABLES = ("orders", "archive", "pages", "ledger", "visits", "site")


def numbers(count, start=0):
    places = f"SELECT posexplode(split(space({count - 1}), ' ')) AS (place, blank)"
    return f"(SELECT place + {start} AS n FROM ({places}) p) t"


# Each table's values hold its name, which shows whose a file is. `archive` is large enough to be
# loaded as table files, past the log.
FIRST_SQL = f"""
CREATE TABLE archive (id string, n int, note string) {STORED_BY}
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:n,f:note');
INSERT INTO archive SELECT n, n, concat(repeat('<archive>', 240), n % 3) FROM {numbers(2000)};
CREATE TABLE orders (id string, n int, note string) {STORED_BY}
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:n,f:note');
INSERT INTO orders SELECT n, n, concat('<orders>', md5(concat(n))) FROM {numbers(1500)};
CREATE TABLE ledger (id string, n int, note string)
TBLPROPERTIES ('colonnade.index.columns' = 'id');
INSERT INTO ledger SELECT n, n, concat('<ledger>', md5(concat(n))) FROM {numbers(3000)};
DELETE FROM ledger WHERE n % 10 = 0;
CREATE TABLE visits (id string, n int, note string) PARTITIONED BY (day int);
INSERT INTO visits PARTITION (day = 1)
SELECT n, n, concat('<visits>', md5(concat(n))) FROM {numbers(1500)};
INSERT INTO visits PARTITION (day = 2) VALUES ('x', 1, '<visits>');
SELECT max(note) FROM archive;
SELECT max(note) FROM orders;
"""
# These are acknowledged by the server that is killed, so they lie in its log.
LATER_SQL = [
    *(
        f"INSERT INTO orders SELECT n, -n, concat('<orders>', md5(concat(-n)))"
        f" FROM {numbers(100, start)}"
        for start in range(1000, 2000, 100)
    ),
    "DELETE FROM orders WHERE n BETWEEN 1 AND 50",
    "UPDATE ledger SET n = 0 WHERE n % 10 = 1",
    "INSERT INTO visits PARTITION (day = 3)"
    f" SELECT n, n, concat('<visits>', md5(concat(n))) FROM {numbers(1500)}",
    "INSERT INTO orders VALUES ('last', 0, '<orders>')",
]
# What all that leaves in each table's column `n`.
VALUES_OF_N = {
    "archive": [*range(2000)],
    "orders": [0, 0, *range(51, 1000), *range(-1999, -999)],
    "ledger": [0 if n % 10 == 1 else n for n in range(3000) if n % 10],
    "visits": [1, *range(1500), *range(1500)],
    "site.views": [*range(2000)],
}


def insert_pages(keys):
    cells = (f"('{n}', 'title', '<pages> {n % 50}'), ('{n}', 'tag:t{n % 70}', '')" for n in keys)
    return f"INSERT INTO Pages VALUES {', '.join(cells)}"


@dataclass(frozen=True)
class Refusal:
    message: str


class Client:
    """Calls a server through its folder's socket, which needs no password."""

    def __init__(self, server):
        self.path = str(server.db / "server.sock")

    def call(self, method, path, body=None):
        connection = http.client.HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(TIMEOUT_SECONDS)
        with contextlib.closing(connection):
            connection.sock.connect(self.path)
            headers = {"Content-Type": "application/json"}
            connection.request(method, "/api/" + path, body and json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
        return text if response.status < 400 else Refusal(json.loads(text)["error"]["message"])

    def script(self, language, text):
        reply = self.call("POST", f"v1/{language}", {"text": text, "format": "events"})
        if isinstance(reply, Refusal):
            return reply
        *events, last = map(json.loads, reply.splitlines())
        if last["type"] == "error":
            return Refusal(last["error"]["message"])
        return [row for event in events if event["type"] == "rows" for row in event["rows"]]

    def tablespace(self, **parameters):
        reply = self.call("GET", "query/site?" + urlencode(parameters))
        if isinstance(reply, Refusal):
            return reply
        reply = json.loads(reply)
        return Refusal(reply["error"]) if reply["error"] else reply["result"]


def read_everything(server):
    """Returns each read's answer or Refusal, by its table and its way of reading."""
    client = Client(server)
    reads = {}
    for name in VALUES_OF_N:
        table = name.split(".")[0]
        summary = f"SELECT count(*), sum(n), sum(hash(id, n, note)) FROM {name}"
        reads[table, "kernels"] = client.script("sql", summary)
        reads[table, "duckdb"] = client.script("sql", f"SET colonnade.engine=duckdb; {summary}")
        by_key = f"SELECT n, md5(note) FROM {name} WHERE id IN ('77', '1234') ORDER BY n"
        reads[table, "keys"] = client.script("sql", by_key)
    for table, wide in (("archive", "archive"), ("orders", "orders"), ("pages", "Pages")):
        reads[table, "scan"] = client.script(
            "sql", f"SELECT count(*), sum(hash(row, qualifier, value)) FROM cells('{wide}')"
        )
        reads[table, "get"] = client.script(
            "hql", f"SELECT * FROM {wide} WHERE (ROW = '7' OR ROW = '333' OR ROW = '1999')"
        )
    for way, test in (
        ("value index", "title = '<pages> 7'"),
        ("qualifier index", "EXISTS(tag:t9)"),
    ):
        reads["pages", way] = client.script("hql", f"SELECT * FROM Pages WHERE {test}")
    reads["site", "all"] = client.tablespace(sql="SELECT * FROM views ORDER BY n")
    reads["site", "index"] = client.tablespace(key="77", sql="SELECT * FROM views WHERE id = '77'")
    reads["saved", "list"] = client.call("GET", "v1/saved-queries")
    users = server.colonnade.run("user list", check=False)
    reads["users", "list"] = Refusal(users.stderr) if users.returncode else users.stdout
    return reads


class Sample:
    """The same database `closed` and `killed`, and the `answers` that both give."""

    def __init__(self, folder):
        colonnade = Colonnade(folder / "closed")
        colonnade.sql(FIRST_SQL)
        create = "CREATE TABLE Pages (title, tag, INDEX title, QUALIFIER INDEX tag)"
        colonnade.run("hql", stdin=f"{create}; {insert_pages(range(300))}")
        views = folder / "views.tsv"
        views.write_text("".join(f"{n}\t{n}\t<site>{n * n}\n" for n in range(2000)))
        flags = "-tb site -t views -s id:string,n:int,note:string -pby id -p 2 -idx id".split()
        done = run(colonnade, "simple-generate", "-i", views, "-o", folder / "out", *flags)
        assert done.returncode == 0, done.stderr
        colonnade.run("tablespace deploy", "-root", folder / "out", "-ts", "site")
        colonnade.run("user add", "ann", "--grant=write:sales", stdin="secret")

        server = Server(colonnade, [])
        try:
            client = Client(server)
            client.call("PUT", "v1/saved-queries/q", {"language": "sql", "text": "SELECT 12345"})
            assert client.script("hql", insert_pages(range(300, 400))) == []
            for statement in LATER_SQL:
                assert client.script("sql", statement) == []
        finally:
            server.stop(signal.SIGKILL)
        self.folders = {"closed": colonnade.db, "killed": folder / "killed"}
        shutil.copytree(colonnade.db, folder / "killed", ignore=shutil.ignore_patterns("*.sock"))
        server.start()
        try:
            self.answers = read_everything(server)
        finally:
            server.stop()

    def copy(self, state, to):
        """Files that never change are linked, so a test must replace one and not write to it."""

        def link_or_copy(source, target):
            constant = source.endswith((".sst", ".segment")) or "/tablespaces/" in source
            (os.link if constant else shutil.copy)(source, target)

        shutil.rmtree(to, ignore_errors=True)
        shutil.copytree(self.folders[state], to, copy_function=link_or_copy)
        return Colonnade(to)


def files_of(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def replace(path, data):
    path.unlink()
    if data is not None:
        path.write_bytes(data)


def flip_bit(data, rng):
    at = rng.randrange(len(data))
    return data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]


def flip_bytes(data, rng):
    for _ in range(8):
        data = flip_bit(data, rng)
    return data


def flip_near_the_end(data, rng):
    """That is where most formats keep what describes the rest."""
    tail = rng.choice([32, 256, 2048])
    return data[:-tail] + flip_bit(data[-tail:], rng)


def zero_block(data, rng):
    size = rng.choice([512, 4096, 32768])
    at = rng.randrange(0, len(data), size)
    return data[:at] + bytes(len(data[at : at + size])) + data[at + size :]


def truncate(data, rng):
    return data[: rng.randrange(len(data))]


def empty(_data, _rng):
    return b""


def delete(_data, _rng):
    return None


DAMAGES = (flip_bit, flip_bytes, flip_near_the_end, zero_block, truncate, empty, delete)
