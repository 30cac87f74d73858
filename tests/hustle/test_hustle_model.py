"""Random queries give what plain Python gives."""

import operator
import random

import pytest
from colonnade import Aggregation, h_avg, h_count, h_max, h_min, h_sum, select, star
from colonnade.core.column_fn import ColumnFn, month

DOMAINS = {
    "index string date": ["2014-01-10", "2014-01-11", "2014-02-01", ""],
    "index trie site": ["", "a", "A", "it's", "é?", "${x}\\"],
    "index int8 n": [-128, -1, 0, 1, 2, 127],
    "wide index uint64 big": [0, 7, 2**63, 2**64 - 1],
    "bit flag": [0, 1],
}
VALUES = {column.split()[-1]: values for column, values in DOMAINS.items()}
NUMBERS = ["n", "big", "flag"]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def short_length(text):
    return len(text) if len(text) < 4 else None


def squares(column):
    return Aggregation("squares", column, f=lambda total, v: total + v * v % 97, default=int)


AGGREGATES = [
    (h_sum, sum),
    (h_min, lambda values: min(values, default=None)),
    (h_max, lambda values: max(values, default=None)),
    (squares, lambda values: sum(v * v % 97 for v in values)),
]


class Maker:
    """Each method gives a piece of a query, and the function of a row that models it."""

    def __init__(self, seed, tables):
        self.random = random.Random(seed)
        self.tables = tables

    def value(self, table, names=(*VALUES, "month", "length")):
        name = self.random.choice(names)

        def of(column, function=lambda value: value):
            return lambda row: function(row[table][column]) if table in row else None

        t = self.tables[table]
        if name == "month":
            return month(t.date), of("date", lambda date: int(date[5:7] or -1)), [-1, 1, 2]
        if name == "length":
            return ColumnFn("int8")(short_length)(t.site), of("site", short_length), [0, 1, 2]
        return t[name], of(name), VALUES[name]

    def condition(self, table, depth):
        kind = self.random.choice(["&", "|", "~", "test"] if depth else ["test", "test", "in"])
        if kind in "&|":
            (a, f), (b, g) = self.condition(table, depth - 1), self.condition(table, depth - 1)
            combine = operator.and_ if kind == "&" else operator.or_
            return combine(a, b), lambda row: combine(f(row), g(row))
        if kind == "~":
            a, f = self.condition(table, depth - 1)
            return ~a, lambda row: not f(row)
        column, read, domain = self.value(table)
        if kind == "in":
            listed = self.random.sample([*domain, None], self.random.randrange(4))
            if self.random.random() < 0.5:
                return column << listed, lambda row: read(row) in listed
            return column >> listed, lambda row: read(row) not in listed
        compare, literal = self.random.choice(COMPARISONS), self.random.choice(domain)
        return compare(
            column, literal
        ), lambda row: compare is operator.ne if read(row) is None else compare(read(row), literal)

    def aggregate(self, table):
        if self.random.random() < 0.2:
            return h_count(), len
        column, read, _ = self.value(table, [*NUMBERS, "length"])
        make, compute = self.random.choice(AGGREGATES)
        return make(column), lambda rows: compute([v for v in map(read, rows) if v is not None])


def ordered(rows, positions, desc=False):
    return sorted(rows, key=lambda r: [(r[i] is not None, r[i]) for i in positions], reverse=desc)


def check_query(maker, stored):
    pick = maker.random
    shape = pick.choice(["one", "one", "join", "full_join", "concatenation"])
    names = pick.sample(list(stored), 1 if shape == "one" else 2)
    where, kept, options = [], [], {}
    for name in names:
        condition, holds = maker.condition(name, pick.randrange(3))
        whole = pick.random() < 0.3
        where.append(maker.tables[name] if whole else condition)
        kept.append([{name: row} for row in stored[name] if whole or holds({name: row})])
    rows = [row for part in kept for row in part]
    if "join" in shape:
        rows = [a | b for a in kept[0] for b in kept[1]]
        options["full_join"] = shape == "full_join"
    if shape == "join":
        key = [pick.choice([*VALUES, "month", "length"])]
        (left, f, _), (right, g, _) = (maker.value(name, key) for name in names)
        options["join"] = pick.choice([(left, right), (right, left)])
        rows = [row for row in rows if f(row) is not None and f(row) == g(row)]

    keys = [maker.value(pick.choice(names))[:2] for _ in range(pick.randrange(4))]
    count = pick.randrange(3) if keys else pick.randint(1, 3)
    totals = [maker.aggregate(pick.choice(names)) for _ in range(count)]
    expected = [tuple(read(row) for _, read in keys) for row in rows]
    if totals:
        groups = {} if keys else {(): []}
        for key, row in zip(expected, rows, strict=True):
            groups.setdefault(key, []).append(row)
        expected = [(*key, *(f(group) for _, f in totals)) for key, group in groups.items()]
    projections = [each.named(f"p{i}") for i, (each, _) in enumerate(keys + totals)]
    everything = range(len(projections))

    if pick.random() < 0.3:
        options["distinct"], expected = True, list(set(expected))
    order = pick.sample(everything, pick.randint(0, len(projections)))
    if order:
        options |= {"desc": pick.random() < 0.5, "limit": pick.choice([None, 0, 1, 5])}
        expected = ordered(expected, [*order, *everything], options["desc"])
        expected = expected[: options["limit"] or None]
    options["nest"] = pick.random() < 0.15
    actual = list(select(*projections, where=where, order_by=order, **options))
    if not order:
        actual, expected = ordered(actual, everything), ordered(expected, everything)
    assert actual == expected
    assert [list(map(type, row)) for row in actual] == [list(map(type, row)) for row in expected]


@pytest.fixture
def stored(make):
    """The tables by name, and their rows as dicts."""
    pick = random.Random(1)
    tables, rows = {}, {}
    for name, partition, count in ("a", "date", 40), ("b", "n", 25), ("c", None, 12):
        made = [[pick.choice(values) for values in VALUES.values()] for _ in range(count)]
        tables[name] = make(name, list(DOMAINS), made, partition)
        rows[name] = [dict(zip(VALUES, row, strict=True)) for row in made]
    return tables, rows


def test_random_queries(stored):
    tables, rows = stored
    for seed in range(400):
        try:
            check_query(Maker(seed, tables), rows)
        except Exception as error:
            error.add_note(f"Seed {seed}")
            raise


def test_whole_tables_and_means(stored):
    tables, rows = stored
    for name, table in tables.items():
        assert [column.name for column in star(table)] == list(VALUES)
        assert sorted(table) == sorted(tuple(row.values()) for row in rows[name])
        means = [sum(row[each] for row in rows[name]) / len(rows[name]) for each in NUMBERS]
        (actual,) = select(*(h_avg(table[each]) for each in NUMBERS), where=table)
        assert list(actual) == pytest.approx(means)
