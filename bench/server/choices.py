"""Random arguments that stay clear of the places where Colonnade departs from HBase.

HBase lets a delete hide later writes, and lets versions past the limit come back. So the table
`timed` keeps every version, and its puts are stamped after their row's deletes. The table `live`
takes its timestamps from the clock, and is read only as it is now.
"""

import random
from collections import defaultdict

TIMED = "timed"
LIVE = "live"
VERSIONS = {TIMED: 1000, LIVE: 1}
FAMILIES = ["f", "f-", "g"]
KEYS = ["a", "ab", "abc", "b", "ba", "c", "d", "e"]
QUALIFIERS = ["", "p", "pq", "q", "r:s"]
VALUES = ["", "1", "10", "9", "Ab", "abc", "it's"]
OPERATORS = ["<", "<=", "=", "!=", ">=", ">"]


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Choices(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._deleted_until: dict[str, int] = defaultdict(int)

    def chance(self, share: float) -> bool:
        return self.random() < share

    def key(self) -> str:
        return self.choice(KEYS)

    def some_keys(self) -> list[str]:
        return self.choices([*KEYS, "missing"], k=self.randint(1, 4))

    def family(self) -> str:
        return self.choice(FAMILIES)

    def column(self) -> str:
        return f"{self.family()}:{self.choice(QUALIFIERS)}"

    def distinct_columns(self) -> list[str]:
        """None has the empty qualifier, where HBase's filters miscount and miss deletes."""
        every = [f"{family}:{qualifier}" for family in FAMILIES for qualifier in QUALIFIERS[1:]]
        return self.sample(every, self.randint(1, 4))

    def selector(self) -> str:
        return self.family() if self.chance(0.3) else self.column()

    def selectors(self) -> list[str]:
        return [self.selector() for _ in range(self.choice([0, 0, 1, 2, 4]))]

    def value(self) -> str:
        return self.choice(VALUES)

    def bounds(self, reverse: bool = False) -> list[str]:
        """A start and a stop, either of which may be open."""
        ends = sorted([self.key(), self.key()], reverse=reverse)
        return [key if self.chance(0.6) else "" for key in ends]

    def put_time(self, *keys: str) -> int:
        return max(self._deleted_until[key] for key in keys) + self.randint(1, 8)

    def delete_time(self, key: str) -> int:
        time = max(self._deleted_until[key] + self.randint(-2, 3), 1)
        self._deleted_until[key] = max(self._deleted_until[key], time)
        return time

    def read_time(self) -> int:
        return self.put_time(self.key())

    def time_range(self) -> list[int]:
        return sorted([max(self.read_time() - 6, 1), self.read_time() + 1])

    def comparison(self, operands: list[str]) -> str:
        kind = self.choice(["binary", "binary", "binaryprefix", "substring", "regexstring"])
        operator = self.choice(OPERATORS if kind.startswith("binary") else ["=", "!="])
        return f"{operator}, {quoted(f'{kind}:{self.choice(operands)}')}"

    def cell_filter(self) -> str:
        names = [quoted(name) for name in sorted(self.sample(QUALIFIERS[1:], 2))]
        ends = [self.choice(["true", "false"]) for _ in names]
        return self.choice(
            [
                f"ValueFilter({self.comparison(VALUES[1:])})",
                f"QualifierFilter({self.comparison(QUALIFIERS[1:])})",
                f"FamilyFilter({self.comparison(FAMILIES)})",
                f"ColumnPrefixFilter({names[0]})",
                f"MultipleColumnPrefixFilter({names[0]}, {names[1]})",
                f"ColumnRangeFilter({names[0]}, {ends[0]}, {names[1]}, {ends[1]})",
                f"TimestampsFilter({self.read_time()}, {self.read_time()})",
            ]
        )

    def filter(self, reverse: bool) -> str:
        column = f"{quoted(self.family())}, {quoted(self.choice(QUALIFIERS[1:]))}"
        test = f"{column}, {self.comparison(VALUES[1:])}"
        flags = f"{self.choice(['true', 'false'])}, {self.choice(['true', 'false'])}"
        # In a reversed scan, HBase fails or loses cells where these tell it to seek.
        seeking = [
            f"{self.cell_filter()} {self.choice(['AND', 'OR'])} {self.cell_filter()}",
            f"ColumnValueFilter({test})",
            f"SingleColumnValueFilter({test}, {flags})",
        ]
        return self.choice(
            [
                *([] if reverse else seeking),
                self.cell_filter(),
                f"RowFilter({self.comparison(KEYS)}) AND KeyOnlyFilter()",
                f"SKIP ValueFilter({self.comparison(VALUES[1:])})",
                f"SingleColumnValueFilter({test})",
                f"SingleColumnValueExcludeFilter({test})",
                f"ColumnPaginationFilter({self.randint(1, 3)}, {self.randint(0, 3)})",
                f"InclusiveStopFilter({quoted(self.key())})",
                f"PrefixFilter({quoted(self.key())})",
                f"PageFilter({self.randint(1, 4)})",
                "FirstKeyOnlyFilter()",
            ]
        )
