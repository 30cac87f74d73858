"""Seeded random queries give SQLite's answers, straight on the columns and through its engine."""

import os
import random
from collections import Counter
from dataclasses import dataclass

import pytest
from serving_support import THROUGH_SQLITE, Reader, connect, expected_rows, write_partition

SEED = int(os.environ.get("SERVING_SEED", "1"))
SCHEMA = """
CREATE TABLE hits(page TEXT, day TEXT, hour INTEGER, views INTEGER, score REAL, note TEXT,
                  key INTEGER);
CREATE INDEX idx_page ON hits(page, day);
CREATE INDEX idx_views ON hits(views DESC, hour);
CREATE INDEX idx_note ON hits(note COLLATE NOCASE);
CREATE INDEX idx_score ON hits(score, note);
CREATE TABLE pages(name TEXT, kind TEXT COLLATE NOCASE, size INTEGER, code TEXT);
CREATE VIEW busy AS SELECT page, day, views FROM hits WHERE views > 20;
"""
# What statement hooks might do.
HOOKS = """
DELETE FROM hits WHERE key % 7 = 3;
UPDATE hits SET views = 'many' WHERE key % 101 = 0;
UPDATE hits SET views = 2.5 WHERE key % 103 = 0;
UPDATE hits SET note = x'00ff41' WHERE key % 107 = 0;
UPDATE hits SET score = 'none' WHERE key % 109 = 0;
"""
PAGES = [f"{a}{b}" for a in ["Ab", "ab", "aB", "B", "É", "10", "9", "it's "] for b in "xyZ_0"] + [
    ""
]
COLUMNS = ["page", "day", "hour", "views", "score", "note", "key"]
NUMBERS = ["hour", "views", "score", "key"]
# The first has several segments, and the last is empty.
PARTITION_ROWS = [20_000, 700, 0]


def make_hits(rng, count):
    def sometimes(value):
        return None if rng.random() < 0.05 else value

    rows = [
        (
            sometimes(PAGES[int(len(PAGES) * rng.random() ** 3)]),
            sometimes(str(rng.randrange(95, 115))),
            rng.randrange(24),
            sometimes(int(rng.paretovariate(0.7)) - 2),
            sometimes(rng.randrange(-40, 400) / 10),
            sometimes(rng.choice(PAGES) + rng.choice("aA ") + str(rng.randrange(count))),
            rng.randrange(-(2**40), 2**40),
        )
        for _ in range(count)
    ]
    return sorted(rows, key=lambda r: (r[0] is not None, r[0], r[1] is not None, r[1], -r[2]))


@dataclass
class Tablespace:
    partitions: list
    # By shard, and under None all of them as one.
    databases: dict
    samples: list


@pytest.fixture(scope="module", params=["append", "copy"])
def tablespace(request, tmp_path_factory):
    rng = random.Random(SEED)
    folder = tmp_path_factory.mktemp("random")
    pages = [
        (
            page,
            rng.choice(["big", "BIG", "small", None]),
            rng.randrange(30),
            f"0{rng.randrange(24)}",
        )
        for page in PAGES[2:]
    ]

    def fill(hits):
        database = connect()
        database.executescript(SCHEMA + "BEGIN")
        database.executemany("INSERT INTO hits VALUES (?, ?, ?, ?, ?, ?, ?)", hits)
        database.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", pages)
        database.executescript(HOOKS if request.param == "copy" else "")
        return database

    databases = {shard: fill(make_hits(rng, count)) for shard, count in enumerate(PARTITION_ROWS)}
    notes = ["pages:replicated", "hits:page,day,-hour"]
    partitions = [write_partition(folder, *e, *notes, how=request.param) for e in databases.items()]
    hits = [
        row for d in databases.values() for row in d.execute("SELECT * FROM hits ORDER BY rowid")
    ]
    databases[None] = fill(hits)
    return Tablespace(partitions, databases, hits)


class QueryMaker:
    def __init__(self, rng, samples):
        self.rng = rng
        self.samples = samples

    def some(self, choices, most):
        return self.rng.sample(choices, self.rng.randint(1, most))

    def constant(self, value):
        rng = self.rng
        if isinstance(value, bytes) or rng.random() < 0.08:
            value = rng.choice([0, 100, "100", "7", 2.5, "1e1", "", "zz", -1, None])
        if rng.random() < 0.2:
            self.parameters.append(value)
            return "?"
        if isinstance(value, str):
            return f'"{value}"' if rng.random() < 0.2 else "'{}'".format(value.replace("'", "''"))
        return "NULL" if value is None else repr(value)

    def condition(self, row, column):
        rng = self.rng

        def value(row):
            return rng.randrange(800) if column == "rowid" else row[COLUMNS.index(column)]

        def other():
            return self.constant(value(rng.choice(self.samples)))

        kind = rng.random()
        if kind < 0.4:
            return f"{column} = {self.constant(value(row))}"
        if kind < 0.6:
            return (
                f"{column} {rng.choice(['<', '<=', '>', '>=', '!='])} {self.constant(value(row))}"
            )
        if kind < 0.7:
            return f"{column} BETWEEN {other()} AND {other()}"
        if kind < 0.8:
            return f"{column} IN ({', '.join(other() for _ in range(rng.randint(1, 4)))})"
        if kind < 0.88:
            return f"{column} IS {rng.choice(['', 'NOT '])}NULL"
        prefix = str(value(row))[: rng.randrange(4)].replace('"', "")
        return f"{column} LIKE {self.constant(prefix + rng.choice(['%', '%', '%', '_%', '%1']))}"

    def where(self):
        row = self.rng.choice(self.samples)
        columns = self.rng.choices(
            ["page", "page", "day", "rowid", *COLUMNS], k=self.rng.randrange(4)
        )
        joint = " OR " if self.rng.random() < 0.07 else " AND "
        return "WHERE " + joint.join(self.condition(row, c) for c in columns) if columns else ""

    def order(self, terms):
        way = self.rng.choice(["", " DESC", None])
        return "ORDER BY " + ", ".join(
            term + (self.rng.choice(["", " DESC"]) if way is None else way) for term in terms
        )

    def limit(self):
        offset = self.rng.choice(["", "", " OFFSET 3", " OFFSET 2100"])
        return f"LIMIT {self.rng.choice([0, 1, 5, 5, 40, 200])}{offset}"

    def aggregates(self):
        sums = [f"{f}({c})" for f in ["sum", "AVG", "total"] for c in NUMBERS]
        others = [f"{f}( {c})" for f in ["count", "min", "Max"] for c in [*COLUMNS, "rowid"]]
        return self.some(sums + others + ["count(*)"] * 8, self.rng.choice([1, 3]))

    def rows(self):
        outputs = ", ".join(self.some(["*", "rowid", "hits.PAGE", "views v", *COLUMNS], 3))
        keys = self.rng.choice([self.some(COLUMNS, 2), ["page", "day"], ["day"], ["views"], []])
        order = self.order([*keys, "rowid"])
        return f"SELECT {outputs} FROM hits {self.where()} {order} {self.limit()}", True

    def unordered_rows(self):
        page = self.constant(self.rng.choice(PAGES[5:]))
        more = self.where().replace("WHERE ", "AND (") + ")"
        outputs = ", ".join(self.some(COLUMNS, 2))
        return (
            f"SELECT {outputs} FROM hits WHERE page = {page} {more if more != ')' else ''}",
            False,
        )

    def groups(self):
        keys = self.some(COLUMNS[:5], 2)
        totals = self.aggregates()
        query = (
            f"SELECT {', '.join(keys + totals)}, count(*) AS n FROM hits {self.where()} "
            f"GROUP BY {', '.join(self.rng.choice([k, str(i + 1)]) for i, k in enumerate(keys))}"
        )
        if len(keys) == 1 and self.rng.random() < 0.5:
            return query, False
        first = self.rng.choice([[], [], ["n"], ["max(key)"]])
        return f"{query} {self.order(first + keys)} {self.limit()}", True

    def totals(self):
        return f"SELECT {', '.join(self.aggregates())} FROM hits {self.where()}", True

    def distinct(self):
        keys = self.rng.choice([["page"], ["day"], ["page", "day"], ["views"], ["hour", "views"]])
        query = f"SELECT DISTINCT {', '.join(keys)} FROM hits {self.where()}"
        if len(keys) == 1 and self.rng.random() < 0.5:
            return query, False
        return f"{query} {self.order(keys)} {self.limit()}", True

    def joins(self):
        link = self.rng.choice(["name = page", "size = hour", "code = hour", "size = views"])
        link = self.rng.choice([link, "size + 90 = day", "name = page COLLATE NOCASE"])
        hits = f"(SELECT * FROM hits {self.where()})"
        return self.rng.choice(
            [
                f"SELECT size, count(*), sum(hour) FROM pages, {hits} WHERE {link} GROUP BY 1",
                f"SELECT name, count(key) FROM pages LEFT JOIN {hits} ON {link} GROUP BY 1",
                f"SELECT name, (SELECT max(key) FROM {hits} WHERE {link}) m FROM pages "
                "WHERE kind = 'Big'",
                f"SELECT count(*) FROM busy WHERE page IN (SELECT page FROM {hits})",
            ]
        ), False

    def make(self):
        """Returns the text, its parameters, and whether the order of its rows is defined."""
        self.parameters = []
        shapes = [self.rows, self.groups, self.totals, self.distinct, self.unordered_rows]
        sql, ordered = self.rng.choice([*shapes, *shapes[:3], self.joins])()
        return sql, self.parameters, ordered


def comparable(rows, ordered):
    """Keeps types apart. The last digits of a sum of reals depend on the plan."""
    texts = [
        repr([(k, float(f"{v:.11g}") if isinstance(v, float) else v) for k, v in sorted(r.items())])
        for r in rows
    ]
    return texts if ordered else Counter(texts)


@pytest.mark.parametrize("like_tells_case", [False, True])
def test_random_queries_agree_with_sqlite(tablespace, like_tells_case):
    rng = random.Random(f"{SEED} {like_tells_case}")
    maker = QueryMaker(rng, tablespace.samples)
    init = f"PRAGMA case_sensitive_like = {like_tells_case}"
    direct = 0
    with Reader(tablespace.partitions, init) as reader:
        for _ in range(500):
            sql, parameters, ordered = maker.make()
            shard = rng.choice([0, 0, 0, 1, 1, 1, 2, None])
            tablespace.databases[shard].execute(init)
            expected = comparable(
                expected_rows(tablespace.databases[shard], sql, parameters), ordered
            )
            for text in (sql, THROUGH_SQLITE + sql):
                reply = reader.ask(text, parameters, shard=shard)
                case = f"{text} with {parameters} on shard {shard}: {reply.get('error')}"
                assert "error" not in reply, case
                assert comparable(reply["result"], ordered) == expected, case
                assert text == sql or not reply["direct"]
                direct += reply["direct"]
    assert direct > 150
