"""A database that release 0.1.0 wrote must open, whole, and take writes.

Its catalog entries and manifests have format version 1. release_0_1/ holds it, with the scripts
that made it.
"""

import re
import tarfile
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).parent / "release_0_1" / "database.tar.xz"
NUMBERS = [f"{n}|{n} is a number that takes up room, as does {n * n}" for n in range(1000)]
KINDS = [
    "-128|32767|-7|9223372036854775807|1.5|-0.25|1234567.89"
    "|1234567890123456789012345678.0123456789|a text that is long, über|abcde|xyz|bytes"
    "|true|1969-12-31|2024-02-29 23:59:59.123456789",
    "NULL|NULL|0" + "|NULL" * 12,
]
SALES = [
    "apple|1|2024-01-01|north",
    "fig|2|2024-01-01|north",
    "pear|3|2024-01-01|north",
    "bean|4|2024-01-02|south",
    "corn|5|2024-01-02|NULL",
]
# Each table's rows, then what follows INSERT INTO to add one, and that row.
TABLES = {
    "shop.stock": (["a|apple|1", "b|bean|NULL", "c|corn|3"], "VALUES ('d', 'dill', 4)", "d|dill|4"),
    "sales": (
        SALES,
        "PARTITION (day = '2024-01-01', region = 'north') VALUES ('plum', 6)",
        "plum|6|2024-01-01|north",
    ),
    "kinds": (KINDS, "(t) VALUES (1)", "1" + "|NULL" * 14),
    "quoted": (["one;two|12"], "VALUES ('three', 3)", "three|3"),
    "piped": ([], "VALUES ('first', 1)", "first|1"),
    "numbers": (NUMBERS, "VALUES (-1, 'less')", "-1|less"),
    "mapped_numbers": (NUMBERS, "VALUES (-1, 'less')", "-1|less"),
}
APPLE = [
    "apple f:price 40 4",
    "apple f:price 30 3",
    "apple f:price 20 2",
    "apple g:colour 10 red",
]


@pytest.fixture(autouse=True)
def unpack(colonnade):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(colonnade.db.parent, filter="data")


def rows(colonnade, script):
    return sorted("|".join(row) for row in colonnade.sql(script))


def cells(colonnade, table):
    printed = colonnade.hbase(f"scan '{table}', VERSIONS => 10")
    pattern = r"(\S+) +column=(\S+), timestamp=(\d+), value=(.*)"
    return [" ".join(cell) for cell in re.findall(pattern, printed)]


@pytest.mark.parametrize("table", TABLES)
def test_sql_table_keeps_its_rows_and_takes_more(colonnade, table):
    old, insertion, new = TABLES[table]
    assert rows(colonnade, f"SELECT * FROM {table}") == sorted(old)
    colonnade.sql(f"INSERT INTO {table} {insertion}")
    assert rows(colonnade, f"SELECT * FROM {table}") == sorted([*old, new])


def test_catalog_keeps_names_and_comments(colonnade):
    assert rows(colonnade, "SHOW DATABASES") == ["default", "shop"]
    assert rows(colonnade, "SHOW PARTITIONS sales") == [
        "day=2024-01-01/region=north",
        "day=2024-01-02/region=__HIVE_DEFAULT_PARTITION__",
        "day=2024-01-02/region=south",
    ]
    definition = colonnade.run("sql", stdin="SHOW CREATE TABLE kinds").stdout
    for part in ("'The smallest'", "'One of each'", "'team'='sales'", "decimal(38,10)", "char(3)"):
        assert part in definition


@pytest.mark.parametrize(
    ("table", "text", "expected"),
    [
        ("quoted", "name;amount\n'a;b';5\n", ["a;b|5", "one;two|12"]),
        ("piped", "a,b|5\nnone|6\n", ["NULL|6", "a,b|5"]),
    ],
)
def test_table_keeps_its_file_format(colonnade, tmp_path, table, text, expected):
    file = tmp_path / "rows.txt"
    file.write_text(text)
    colonnade.sql(f"LOAD DATA LOCAL INPATH '{file}' INTO TABLE {table}")
    assert rows(colonnade, f"SELECT * FROM {table}") == expected


def test_managed_table_can_be_altered_and_changed(colonnade):
    colonnade.sql("ALTER TABLE numbers ADD COLUMNS (note string)")
    assert rows(colonnade, "SELECT * FROM numbers") == sorted(f"{row}|NULL" for row in NUMBERS)
    colonnade.sql("UPDATE numbers SET note = 'x' WHERE n = 0; DELETE FROM numbers WHERE n > 1")
    assert rows(colonnade, "SELECT * FROM numbers") == [f"{NUMBERS[0]}|x", f"{NUMBERS[1]}|NULL"]


def test_saved_mirror_follows_writes_to_its_wide_table(colonnade):
    colonnade.hbase("deleteall 'mapped_numbers', '0'; put 'mapped_numbers', '1', 'f:words', 'one'")
    assert rows(colonnade, "SELECT * FROM mapped_numbers") == sorted(["1|one", *NUMBERS[2:]])


def test_wide_table_keeps_versions_and_deletes(colonnade):
    assert cells(colonnade, "shop:items") == [*APPLE, "fig f:price 10 7"]
    colonnade.hbase("put 'shop:items', 'apple', 'f:price', '5', 50; deleteall 'shop:items', 'fig'")
    assert cells(colonnade, "shop:items") == ["apple f:price 50 5", *APPLE[:2], APPLE[3]]


def test_snapshot_can_be_cloned(colonnade):
    colonnade.hbase("clone_snapshot 'before_deletes', 'copy'")
    since_deleted = ["fig f:price 20 8", "fig f:price 10 7", "pear f:price 10 5"]
    assert cells(colonnade, "copy") == APPLE + since_deleted


def test_hql_table_keeps_its_cells_and_index(hql):
    home = ["home title Welcome", "home title Hello", "home tag:lang en"]
    assert hql("SELECT * FROM Pages") == [*home, "news title News"]
    hql("INSERT INTO Pages VALUES ('home', 'title', 'News')")
    assert hql("SELECT * FROM Pages") == ["home title News", home[0], home[2], "news title News"]
    # Only a lookup in the index gives the other versions of a matching row.
    found = hql("SELECT title FROM Pages WHERE title = 'News'")
    assert found == ["home title News", home[0], "news title News"]
