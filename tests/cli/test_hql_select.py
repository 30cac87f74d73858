"""Random SELECTs against a plain model, with their predicates in random order."""

import operator
import random
import re
from itertools import groupby
from typing import NamedTuple

import pytest

# In the order of their ids. `v` and `w` have value indexes, and `k` a qualifier index.
FAMILIES = ["w", "p", "v", "k", "o"]
CREATE = """CREATE TABLE t (w, p, v MAX_VERSIONS 2, k, o, INDEX v, INDEX w, QUALIFIER INDEX k,
    ACCESS GROUP apart (p, k));"""
ROWS = ["a", "aa", "ab", "b", "ba", "c", "d", "da", "e"]
QUALIFIERS = ["", "x", "xy", "y"]
VALUES = ["m", "mn", "n", "o"]
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Cell(NamedTuple):
    row: str
    family: str
    qualifier: str
    second: int
    value: str

    def column(self):
        return f"{self.family}:{self.qualifier}".rstrip(":")


def time(second):
    return f"'2020-01-01 00:00:{second:02}'"


def random_table(rng):
    """Returns a script of overwrites and deletes, and the cells that it leaves, in order."""
    script, columns = [CREATE], {}
    for _ in range(500):
        key = rng.choice(ROWS), rng.choice(FAMILIES), rng.choice(QUALIFIERS)
        versions, second = columns.setdefault(key, {}), rng.randrange(6)
        if rng.random() < 0.85:
            versions[second] = rng.choice(VALUES)
            column = f"'{key[0]}', '{key[1]}:{key[2]}'"
            script.append(f"INSERT INTO t VALUES ({time(second)}, {column}, '{versions[second]}');")
            gone = sorted(versions)[:-2] if key[1] == "v" else []
        else:
            target = f"'{key[1]}:{key[2]}' FROM t WHERE ROW = '{key[0]}'"
            script.append(f"DELETE {target} TIMESTAMP {time(second)};")
            gone = [old for old in versions if old <= second]
        for old in gone:
            del versions[old]
    cells = [Cell(*key, *version) for key, kept in columns.items() for version in kept.items()]
    cells.sort(key=lambda c: (c.row, FAMILIES.index(c.family), c.qualifier, -c.second))
    return "\n".join(script), cells


def random_column(rng, family, needs_qualifier=False):
    """Like each generator below, returns HQL and the test of a cell that it stands for."""
    text, holds = rng.choice(
        [
            (':""', lambda q: q == ""),
            (":x", lambda q: q == "x"),
            (":^x", lambda q: q.startswith("x")),
            (":/y$/", lambda q: q.endswith("y")),
            *([] if needs_qualifier else [("", lambda _: True), (":*", lambda _: True)] * 2),
        ]
    )
    return family + text, lambda c: c.family == family and holds(c.qualifier)


def random_range(rng, of_cells):
    bound, text = (rng.choice(ROWS),), ""
    if of_cells:
        family, qualifier = rng.choice(FAMILIES), rng.choice([None, *QUALIFIERS])
        bound += (FAMILIES.index(family),) + (() if qualifier is None else (qualifier,))
        text = f",'{family}'" if qualifier is None else f",'{family}:{qualifier}'"

    def place(c):
        return (c.row, FAMILIES.index(c.family), c.qualifier)[: len(bound)]

    def has_prefix(here, _):
        return here[:-1] == bound[:-1] and str(here[-1]).startswith(str(bound[-1]))

    relation, holds = rng.choice([*RELATIONS.items(), ("=", operator.eq), ("=^", has_prefix)])
    subject = "CELL" if of_cells else "ROW"
    return f"{subject} {relation} '{bound[0]}'{text}", lambda c: holds(place(c), bound)


def random_leaf(rng, family, exists):
    column, in_column = random_column(rng, family, exists)
    if exists:
        return f"EXISTS({column})", in_column
    form, pattern = rng.choice(
        [("{} = 'm'", "^m$"), ("{} =^ 'm'", "^m"), ("{} =~ /n/", "n"), ("REGEXP({}, '^o')", "^o")]
    )
    return form.format(column), lambda c: in_column(c) and re.search(pattern, c.value)


class Query:
    def __init__(self, rng):
        self.predicates = []
        self.choose_ranges(rng)
        self.choose_tests(rng)
        families = FAMILIES if self.picks_rows or not self.tested else sorted(self.tested)
        self.columns = [random_column(rng, rng.choice(families)) for _ in range(rng.randrange(3))]
        self.seconds = range(60)
        if rng.random() < 0.3:
            self.seconds = range(rng.randrange(1, 3), rng.randrange(3, 7))
            self.predicates.append(f"TIMESTAMP > {time(self.seconds.start - 1)}")
            self.predicates.append(f"{time(self.seconds.stop)} > TIMESTAMP")
        self.regexps = {}
        for field, pattern in (("row", "a$|c"), ("value", "n")):
            if rng.random() < 0.2:
                self.regexps[field] = pattern
                self.predicates.append(f"{field} REGEXP '{pattern}'")
        rng.shuffle(self.predicates)
        names = ["REVS", "LIMIT", "CELL_LIMIT", "CELL_LIMIT_PER_FAMILY"]
        names.append(rng.choice(["OFFSET", "CELL_OFFSET"]))
        self.options = {name: rng.randrange(4) for name in names if rng.random() < 0.3}

    def choose_ranges(self, rng):
        of_cells = rng.random() < 0.5
        listed = [random_range(rng, of_cells) for _ in range(rng.randrange(4))]
        if listed:
            self.predicates.append(f"({' OR '.join(text for text, _ in listed)})")
        self.ranges = [holds for _, holds in listed] or [lambda _: True]
        self.in_common_range = lambda _: True
        if rng.random() < 0.3:
            text, self.in_common_range = random_range(rng, of_cells)
            self.predicates.append(text)

    def choose_tests(self, rng):
        families, exists = rng.choice([("vw", False), ("k", True), ("pov", False), ("kp", True)])
        self.tested, self.alternatives, texts = set(), [], []
        for _ in range(rng.randrange(3)):
            chosen = [rng.choice(families) for _ in range(rng.randrange(1, 3))]
            leaves = [random_leaf(rng, family, exists) for family in chosen]
            self.tested.update(chosen)
            self.alternatives.append([holds for _, holds in leaves])
            texts.append(" AND ".join(text for text, _ in leaves))
        if texts:
            self.predicates.append(f"({' OR '.join(texts)})")
        self.picks_rows = bool(texts) and self.tested <= set("k" if exists else "vw")

    def text(self):
        columns = ", ".join(text for text, _ in self.columns) or "*"
        where = f"WHERE {' AND '.join(self.predicates)}" if self.predicates else ""
        options = " ".join(f"{name} {count}" for name, count in self.options.items())
        return f"SELECT {columns} FROM t {where} {options};"

    def answer(self, cells):
        timely = [c for c in cells if c.second in self.seconds]
        newest = first_of_each(timely, lambda c: c[:3], self.options.get("REVS"))
        kept = [
            c
            for c in newest
            if self.passes_tests(c, timely if self.picks_rows else newest)
            and (not self.columns or any(holds(c) for _, holds in self.columns))
            and all(re.search(regexp, getattr(c, field)) for field, regexp in self.regexps.items())
            and self.in_common_range(c)
        ]
        passes = [self.ranges] if self.picks_rows else [[holds] for holds in self.ranges]
        return [
            f"{c.row} {c.column()} {c.value}"
            for ranges in passes
            for c in self.limited([c for c in kept if any(holds(c) for holds in ranges)])
        ]

    def passes_tests(self, cell, candidates):
        row = [c for c in candidates if c.row == cell.row]
        return not self.alternatives or any(
            all(any(map(holds, row)) for holds in leaves)
            and (self.picks_rows or any(holds(cell) for holds in leaves))
            for leaves in self.alternatives
        )

    def limited(self, cells):
        def rows(cells, wanted):
            keys = sorted({c.row for c in cells})[wanted]
            return [c for c in cells if c.row in keys]

        option = self.options.get
        cells = rows(cells, slice(option("OFFSET"), None))
        cells = first_of_each(cells, lambda c: c[:2], option("CELL_LIMIT_PER_FAMILY"))
        cells = rows(cells[option("CELL_OFFSET") :], slice(option("LIMIT") or None))
        return cells[: option("CELL_LIMIT") or None]


def first_of_each(cells, key, count):
    return [c for _, group in groupby(cells, key) for c in list(group)[: count or None]]


@pytest.mark.parametrize("seed", range(3))
def test_random_queries_match_the_model(hql, seed):
    rng = random.Random(seed)
    script, cells = random_table(rng)
    hql(script, "--silent")
    queries = [Query(rng) for _ in range(600)]
    printed = hql("".join(f"{query.text()} EXISTS TABLE t;\n" for query in queries))
    results = "\n".join(printed).split("true")[:-1]
    for query, result in zip(queries, results, strict=True):
        assert result.strip().splitlines() == query.answer(cells), query.text()
    assert sum(bool(result.strip()) for result in results) > 200


def test_an_index_added_later_finds_old_cells_and_never_overwritten_ones(hql):
    assert hql("""CREATE TABLE t (city MAX_VERSIONS 1, name);
        INSERT INTO t VALUES ('1', 'city', 'Oslo'), ('1', 'name', 'A'), ('2', 'city', 'Oslo');
        ALTER TABLE t ADD (INDEX city);
        INSERT INTO t VALUES ('2', 'city', 'Rome'), ('2', 'name', 'B');
        SELECT name FROM t WHERE city = 'Oslo';
        REBUILD INDICES t;
        SELECT name FROM t WHERE city = 'Rome';""") == ["1 name A", "2 name B"]
    assert "selected but not tested" in hql.error(
        "ALTER TABLE t DROP INDEX (city); SELECT name FROM t WHERE city = 'Rome';"
    )


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("'b' < ROW < 'a'", "starts after its end"),
        ("'2021-01-01' <= TIMESTAMP <= '2020-01-01'", "starts after its end"),
        ("CELL = 'r','b'", "Unknown column family 'b'"),
        ("b = 'v'", "Unknown column family 'b'"),
        ("VALUE REGEXP '('", "("),
    ],
)
def test_bad_scans(hql, where, message):
    error = hql.error(f"CREATE TABLE t (a); SELECT * FROM t WHERE {where}")
    assert message in error
    assert error.endswith(" - HYPERTABLE bad scan specification")


def test_empty_ranges_give_nothing(hql):
    hql("CREATE TABLE t (a, INDEX a); INSERT INTO t VALUES ('r', 'a', 'v');")
    for where in ("ROW = ''", "ROW < ''", "'r' < ROW < 'r'", "ROW = 'r' AND ROW = 's'"):
        assert (
            hql(f"SELECT * FROM t WHERE {where}; SELECT * FROM t WHERE {where} AND a = 'v'") == []
        )
