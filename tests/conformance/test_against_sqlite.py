"""Random queries must give the same rows in HiveQL and in SQLite, where the dialects agree.

They agree on integers that do not overflow and on strings, if no expression mixes the two, nothing
is divided, LIKE sees one case, and each sort says where NULL goes.
"""

import json
import random
import sqlite3
from collections import Counter
from dataclasses import dataclass

import pytest

COLUMNS = {"id": "int", "a": "int", "b": "int", "c": "int", "s": "text", "t": "text"}
DEFINITION = "id int, a int, b bigint, c int, s string, t string"
WORDS = ["", "a", "ab", "abc", "b", "ba", "c", "10", "9", "zebra"]
# Each table's rows, and how it is kept.
TABLES = {
    "big": (300, ""),
    "indexed": (150, "TBLPROPERTIES ('colonnade.index.columns' = 'b, s')"),
    "mapped": (
        60,
        "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'"
        " WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:a,f:b#b,f:c,f:s,f:t')",
    ),
    "small": (7, ""),
    "none": (0, ""),
}
COMPARISONS = ["=", "=", "<>", "<", "<=", ">", ">="]


def literal(value):
    return "NULL" if value is None else repr(value)


def table_scripts(rng):
    """Returns the scripts that make the tables in HiveQL, and in SQLite."""
    hive, both = [], []
    for name, (count, storage) in TABLES.items():
        hive.append(f"CREATE TABLE t_{name} ({DEFINITION}) {storage}")
        rows = []
        for key in rng.sample(range(400), count):
            values = [rng.randint(0, 5), rng.randint(-40, 40), *rng.choices(WORDS, k=2)]
            a, b, s, t = (None if rng.random() < 0.15 else value for value in values)
            # A mapped row needs one cell to exist.
            rows.append(f"({', '.join(map(literal, [key, a, b, key % 7, s, t]))})")
        if rows:
            # The read builds the mirror, so that the changes leave masks and a tail.
            both += [
                f"INSERT INTO t_{name} VALUES {', '.join(rows)}",
                f"SELECT max(a) FROM t_{name}",
                f"DELETE FROM t_{name} WHERE id % 11 = 0",
                f"UPDATE t_{name} SET a = b, t = NULL WHERE id % 13 = 0",
            ]
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    lite = [f"CREATE TABLE t_{name} ({columns})" for name in TABLES]
    return ";\n".join(hive + both), ";\n".join(lite + both)


@dataclass
class Query:
    """`text` has {hive text|sqlite text} where the two differ."""

    text: str
    ordered: bool

    def spelled(self, dialect):
        pieces = self.text.replace("}", "{").split("{")
        pieces[1::2] = [choice.split("|")[dialect] for choice in pieces[1::2]]
        return "".join(pieces)


class Generator:
    """A scope is a list of (column, kind), where a kind is "int" or "text"."""

    def __init__(self, rng):
        self.rng = rng
        self.aliases = 0

    def chance(self, share):
        return self.rng.random() < share

    def one_of(self, *makers):
        return self.rng.choice(makers)()

    def kind(self):
        return self.rng.choice(["int", "int", "text"])

    def constant(self, kind):
        return literal(self.rng.randint(-3, 12) if kind == "int" else self.rng.choice(WORDS))

    def column(self, scope, kind):
        names = [name for name, its_kind in scope if its_kind == kind]
        return self.rng.choice(names) if names else self.constant(kind)

    def value(self, scope, kind, depth=2):
        if depth == 0 or self.chance(0.55):
            return self.column(scope, kind)

        def part(of=kind):
            return self.constant(of) if self.chance(0.3) else self.value(scope, of, depth - 1)

        makers = [
            lambda: f"coalesce({part()}, {part()})",
            lambda: f"nullif({part()}, {part()})",
            lambda: f"CASE WHEN {self.test(scope, 0)} THEN {part()} ELSE {part()} END",
            lambda: f"CASE {part('int')} WHEN 1 THEN {part()} WHEN 2 THEN {part()} END",
        ]
        if kind == "int":
            makers += [
                lambda: f"({part()} {self.rng.choice('+-')} {part()})",
                lambda: f"({part()} {self.rng.choice('*%')} {self.rng.randint(2, 4)})",
                lambda: f"abs({part()})",
                lambda: f"length({part('text')})",
            ]
        else:
            makers.append(lambda: f"substr({part()}, {self.rng.randint(1, 2)}, 2)")
        return self.one_of(*makers)

    def test(self, scope, depth=2):
        if depth > 0 and self.chance(0.45):
            if self.chance(0.2):
                return f"NOT ({self.test(scope, depth - 1)})"
            joint = self.rng.choice(["AND", "OR"])
            return f"({self.test(scope, depth - 1)} {joint} {self.test(scope, depth - 1)})"
        kind = self.kind()
        left = self.value(scope, kind, min(depth, 1))
        negation = self.rng.choice(["", "", "NOT "])
        items = [self.constant(kind) for _ in range(3)] + ["NULL"] * self.chance(0.2)
        pattern = self.rng.choice(["a%", "%a", "%b%", "_", "a_", "%"])
        return self.one_of(
            lambda: f"{left} {self.rng.choice(COMPARISONS)} {items[0]}",
            lambda: f"{left} {self.rng.choice(COMPARISONS)} {self.column(scope, kind)}",
            lambda: f"{left} IS {negation}NULL",
            lambda: f"{left} {negation}IN ({', '.join(items)})",
            lambda: f"{left} {negation}BETWEEN {items[0]} AND {items[1]}",
            lambda: f"{self.column(scope, 'text')} {negation}LIKE '{pattern}'",
            lambda: f"({left} {{<=>|IS}} {self.column(scope, kind)})",
        )

    def aggregate(self, scope, kind):
        if kind == "text":
            return f"{self.rng.choice(['min', 'max'])}({self.value(scope, kind, 1)})"
        return self.one_of(
            lambda: "count(*)",
            lambda: f"count({self.value(scope, self.kind(), 1)})",
            lambda: f"count(DISTINCT {self.value(scope, self.kind(), 1)})",
            lambda: f"sum({'DISTINCT ' * self.chance(0.2)}{self.value(scope, kind, 1)})",
            lambda: f"{self.rng.choice(['min', 'max'])}({self.value(scope, kind, 1)})",
        )

    def source(self, depth, tables=tuple(TABLES)):
        """Returns a table or a subquery with its alias, and its scope."""
        self.aliases += 1
        alias = f"x{self.aliases}"
        if depth > 0 and self.chance(0.2):
            kinds = ["int", "text", "int"]
            query = self.sorted(self.compound(kinds, depth - 1), kinds, only_for_limit=True)
            return f"({query}) {alias}", [(f"{alias}.c{i}", kind) for i, kind in enumerate(kinds)]
        [table] = self.rng.choices(tables, [1 if name == "none" else 12 for name in tables])
        return f"t_{table} {alias}", [(f"{alias}.{name}", kind) for name, kind in COLUMNS.items()]

    def match(self, left, right):
        kind = self.kind()
        operator = self.rng.choice(["="] * 8 + ["<", "<>", "{<=>|IS}"])
        test = f"{self.column(left, kind)} {operator} {self.column(right, kind)}"
        if self.chance(0.4):
            test += f" {self.rng.choice(['AND', 'AND', 'AND', 'OR'])} {self.test(left + right, 1)}"
        return test

    def joined(self, depth):
        """Returns what follows FROM, its scope, and conditions that WHERE must have."""
        text, scope = self.source(depth)
        for count in range(self.rng.choice([0, 0, 1, 1, 2]) if depth > 0 else 0):
            # The last table is small, so that the result is.
            right, added = self.source(0, ("small", "none")) if count else self.source(depth)
            kind = self.rng.choice(["INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS"])
            on = "" if kind == "CROSS" else f" ON {self.match(scope, added)}"
            text, scope = f"{text} {kind} JOIN {right}{on}", scope + added
        if depth == 0 or self.chance(0.85):
            return text, scope, []
        right, added = self.source(0)
        kind, negation = self.rng.choice([("SEMI", ""), ("ANTI", "NOT ")])
        on = self.match(scope, added).replace("{<=>|IS}", "=")
        if "{" in on:
            return text, scope, []
        exists = f"{{1 = 1|{negation}EXISTS (SELECT 1 FROM {right} WHERE {on})}}"
        return f"{text}{{ LEFT {kind} JOIN {right} ON {on}|}}", scope, [exists]

    def subquery_test(self, outer):
        source, scope = self.source(0, ("mapped", "small", "indexed", "none"))
        where = self.match(outer, scope) if self.chance(0.5) else self.test(scope, 1)
        rest = f"FROM {source} WHERE {where}"
        kind = self.kind()
        left = self.value(outer, kind, 1)
        negation = self.rng.choice(["", "NOT "])
        operator = self.rng.choice(COMPARISONS)
        return self.one_of(
            lambda: f"{negation}EXISTS (SELECT 1 {rest})",
            lambda: f"{left} {negation}IN (SELECT {self.value(scope, kind, 1)} {rest})",
            lambda: f"{left} {operator} (SELECT {self.aggregate(scope, kind)} {rest})",
        )

    def select(self, kinds, depth):
        source, scope, tests = self.joined(depth)
        if self.chance(0.6):
            tests.append(self.test(scope))
        if depth > 0 and source.count("JOIN") < 2 and self.chance(0.3):
            either = f" OR {self.test(scope, 0)}" * self.chance(0.2)
            tests.append(f"({self.subquery_test(scope)}{either})")
        rest = f" WHERE {' AND '.join(tests)}" if tests else ""
        if self.chance(0.5):
            items = [self.value(scope, kind) for kind in kinds]
        else:
            count = self.rng.randrange(len(kinds))
            # Each holds a column, since SQLite takes a number for a position.
            keys = [f"coalesce({self.value(scope, kind, 1)}, NULL)" for kind in kinds[:count]]
            keys = [
                self.column(scope, kinds[i]) if self.chance(0.7) else key
                for i, key in enumerate(keys)
            ]
            items = keys + [self.aggregate(scope, kind) for kind in kinds[count:]]
            if keys:
                rest += f" GROUP BY {', '.join(keys)}"
            if self.chance(0.3):
                operator = self.rng.choice(COMPARISONS)
                rest += f" HAVING {self.aggregate(scope, 'int')} {operator} {self.constant('int')}"
        listed = ", ".join(f"{item} AS c{i}" for i, item in enumerate(items))
        return f"SELECT {'DISTINCT ' * self.chance(0.15)}{listed} FROM {source}{rest}"

    def compound(self, kinds, depth):
        query = self.select(kinds, depth)
        while self.chance(0.12):
            operator = self.rng.choice(["UNION", "UNION ALL", "INTERSECT", "EXCEPT"])
            query += f" {operator} {self.select(kinds, 0)}"
        return query

    def sorted(self, query, kinds, only_for_limit=False):
        """Sorts by every column, so that a limit leaves no choice."""
        if only_for_limit and self.chance(0.7):
            return query
        keys = [
            f"c{i} {self.rng.choice(['ASC', 'DESC'])} NULLS {self.rng.choice(['FIRST', 'LAST'])}"
            for i in self.rng.sample(range(len(kinds)), len(kinds))
        ]
        offset = f" OFFSET {self.rng.randint(0, 5)}" * self.chance(0.3)
        limit = self.rng.choice([0, 1, 2, 5, 9, 30, 99, 500])
        return f"{query} ORDER BY {', '.join(keys)} LIMIT {limit}{offset}"

    def query(self):
        kinds = [self.kind() for _ in range(self.rng.randint(1, 4))]
        query = self.compound(kinds, self.rng.choice([0, 1, 1, 2]))
        if self.chance(0.5):
            return Query(self.sorted(query, kinds), ordered=True)
        return Query(query, ordered=False)


def answers(colonnade, texts, engine):
    """Returns each query's rows, or its error."""
    found = []
    while len(found) < len(texts):
        script = ";\n".join([f"SET colonnade.engine={engine}", *texts[len(found) :]])
        done = colonnade.run("sql", "--format=json", stdin=script, check=False)
        decoder, at = json.JSONDecoder(), 0
        try:
            while at < len(done.stdout):
                rows, at = decoder.raw_decode(done.stdout, at)
                found.append([tuple(row.values()) for row in rows])
                at += 1
        except json.JSONDecodeError:
            assert done.returncode != 0, done.stdout[at:]
        if done.returncode != 0:
            found.append(f"Status {done.returncode}: {done.stderr}")
    return found


def differences(colonnade, lite, queries):
    texts = [query.spelled(0) for query in queries]
    expected = [lite.execute(query.spelled(1)).fetchall() for query in queries]
    found = []
    for engine in ("auto", "duckdb"):
        given = answers(colonnade, texts, engine)
        for query, text, rows, wanted in zip(queries, texts, given, expected, strict=True):
            if isinstance(rows, str):
                found.append(f"{engine}: {text}\n  {rows}")
            elif rows != wanted if query.ordered else Counter(rows) != Counter(wanted):
                extra, missing = Counter(rows) - Counter(wanted), Counter(wanted) - Counter(rows)
                found.append(f"{engine}: {text}\n  extra {[*extra][:5]}, missing {[*missing][:5]}")
    return found


@pytest.fixture
def lite(colonnade, seed):
    """SQLite's copy of the tables, which `colonnade` is given too."""
    hive_script, lite_script = table_scripts(random.Random(seed))
    colonnade.sql(hive_script)
    connection = sqlite3.connect(":memory:")
    connection.executescript(lite_script)
    yield connection
    connection.close()


def test_random_queries_agree(colonnade, lite, seed, long_run):
    generator = Generator(random.Random(seed))
    found = []
    for _ in range(200 if long_run else 2):
        found += differences(colonnade, lite, [generator.query() for _ in range(100)])
    assert not found, "\n".join(sorted(found, key=len)[:20])


def test_a_difference_is_noticed(colonnade, lite):
    queries = [
        Query("SELECT count(*) FROM t_small WHERE id {>= 0|< 0}", ordered=False),
        Query("SELECT id FROM t_small ORDER BY id {ASC|DESC}", ordered=True),
        Query("SELECT {nothing|1}", ordered=False),
        Query("SELECT id FROM t_small", ordered=False),
    ]
    assert len(differences(colonnade, lite, queries)) == 6
