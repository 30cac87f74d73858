"""Keys, ranges and the order of rows, against plain models."""

import random

import pytest


def lines(rows):
    return "".join("\t".join("\\N" if x is None else str(x) for x in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("keys", "partitions", "bounds"),
    [
        ("abcdefgh", 4, ["b", "d", "f"]),
        ("aaaaaabc", 4, ["a", "b"]),
        ("abcccccc", 2, ["b"]),
        ("ab", 5, ["a"]),
        ("aaaa", 3, []),
        ("", 3, []),
    ],
)
def test_ranges(gen, keys, partitions, bounds):
    space = gen.run(gen.table(lines((key, 1) for key in keys)), partitions=partitions)
    assert space.bounds == bounds
    assert [entry["min"] for entry in space.entries] == [None, *bounds]
    assert space.rows("SELECT count(*) FROM t") == [(len(keys),)]


def test_keys_are_java_texts_joined(gen):
    text = "9\t1\t0.1\ttrue\n10\t1e7\t\tfalse\n\t-0.0\t5.3\t\n99\t1\t1\t1\n"
    table = gen.table(text, schema="i:int,d:double,f:float,b:boolean", key="i, d,f,b")
    assert gen.run(table, partitions=4).bounds == ["-0.05.3", "101.0E7false", "91.00.1true"]


def test_tables_are_copartitioned_or_replicated(gen):
    other = gen.table("1\tc\n2\ta\n", name="u", schema="n:int,owner:string", key=["owner"])
    copied = gen.table("y\t1\nx\t2\n", name="r", key=None, insertionOrderBy="k:asc")
    space = gen.run(gen.table("a\t1\nb\t2\n"), other, replicateAllTables=[copied], partitions=2)
    assert space.by_shard("SELECT k, n FROM t JOIN u ON owner = k") == [[("a", 2)], []]
    assert space.by_shard("SELECT rowid, k FROM r") == [[(1, "x"), (2, "y")]] * 2
    assert space.rows("SELECT count(*) FROM r") == [(2,)]
    assert "not co-partitioned" in gen.fails(gen.table(""), other | {"partitionFields": "n"})


@pytest.mark.parametrize("order", ["", "s:asc, d:desc", "i:desc,s:desc", "d:asc,i:asc"])
def test_rows_land_in_order_whatever_the_threads_and_memory(gen, order):
    chance = random.Random(order)
    texts = [None, "", "\0", "a", "a\0", "a\0b", "a\1", "é", "shared start " * 30]
    texts += [texts[-1] + "x", *(f"a long page name {i}" for i in range(50))]
    integers = [None, 0, -1, 255, 256, -256, -257, 2**63 - 1, -(2**63)]
    doubles = [None, 0.0, -0.0, 1.5, -1.5, 1e300, -1e-300]
    rows = [
        (f"same head {chance.randrange(500)}", *map(chance.choice, (texts, integers, doubles)), n)
        for n in range(30_000)
    ]
    inputs = [gen.text(lines(part), nullString="\\N") for part in (rows[:900], rows[900:])]
    schema = "k:string,s:string,i:long,d:double,n:int"
    table = gen.table(*inputs, schema=schema, insertionOrderBy=order)
    # So little for each thread that there are many runs to merge.
    space = gen.run(table, partitions=3, flags=["--threads=32", "--memory=64MiB"])

    for part in reversed(order.split(",") if order else []):
        column = "ksid".index(part.strip()[0])
        rows.sort(key=lambda row: (row[column] is not None, row[column]), reverse="desc" in part)
    assert space.by_shard() == [[r for r in rows if space.shard_of(r[0]) == n] for n in range(3)]
    files = [file.read_bytes() for file in space.files]
    again = gen.run(table, partitions=3, flags=["--threads=1"])
    assert [file.read_bytes() for file in again.files] == files


@pytest.mark.parametrize("flags", [["--threads=1"], ["--threads=8", "--memory=64MiB"]])
def test_series_whose_rows_come_in_order_of_time(gen, flags):
    """The files overlap in time, one page is busy, one goes backwards and one has a long row."""
    chance = random.Random(1)
    pages = ["busy"] * 20 + ["backwards", *(f"page {i}" for i in range(40))]
    parts = []
    for part in range(4):
        timed = [(chance.choice(pages), time // 7) for time in range(25_000)]
        parts.append([(k, -t if k == "backwards" else t, f"from {part}") for k, t in timed])
    parts[1].append(("page 1", 5, "long" * 20_000))
    schema, order = "k:string,t:int,s:string", "k:desc,t:asc"
    table = gen.table(*map(lines, parts), schema=schema, insertionOrderBy=order)
    space = gen.run(table, partitions=2, flags=flags)
    rows = sorted((row for part in parts for row in part), key=lambda row: row[1])
    rows.sort(key=lambda row: row[0], reverse=True)
    assert space.by_shard() == [[r for r in rows if space.shard_of(r[0]) == n] for n in range(2)]


def test_a_sample_of_sorted_input_is_even_and_repeatable(gen):
    table = gen.table("".join(f"{n:07}\t1\n" for n in range(400_000)))
    space = gen.run(table, partitions=4, flags=["--threads=4"])
    assert [round(int(bound), -4) for bound in space.bounds] == [100_000, 200_000, 300_000]
    assert (
        gen.run(table, partitions=4, flags=["--threads=1", "-st", "RANDOM"]).bounds == space.bounds
    )


def test_more_streams_than_one_byte_numbers(gen):
    space = gen.run(gen.table(lines((f"{n:03}", n) for n in range(260))), partitions=260)
    assert space.rows("SELECT rowid, v FROM t", shard=257) == [(1, 257)]


JAVA_STYLE = """function partition(record) {
  var name = record.get('k').toString();
  return name.length() > 2 ? name.substring(0, 2) : name;
}"""
HALVES = ["\ufffd" * 3 + rest for rest in ("b", "undefined")]


@pytest.mark.parametrize(
    ("field", "code", "bounds"),
    [
        ("partitionExpression", "lower(substr(K, 1, 2)) -- two letters", ["ab", "z"]),
        ("partitionExpression", "v * 0.5", ["", "0.5", "1.0"]),
        ("partitionByJavaScript", JAVA_STYLE, ["ab", "z"]),
        ("partitionByJavaScript", "const partition = r => r.get('v')", ["", "1", "2"]),
        ("partitionByJavaScript", "partition = r => '😀'[0] + r.get('k')[1]", HALVES),
    ],
)
def test_computed_keys(gen, field, code, bounds):
    text = "abc\t1\nabd\t2\nz\t\néè!\t9007199254740993\n"
    table = gen.table(text, schema="k:string,v:long", key=None, **{field: code})
    space = gen.run(table, partitions=4)
    assert space.bounds == bounds
    assert len(space.rows()) == text.count("\n")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return r.get('kk')", "line 1: partition(record) failed: ReferenceError: There is no col"),
        ("return std.open('x')", "'std' is not defined"),
        ("return require('fs')", "'require' is not defined"),
        ("for (;;) try { while (true); } catch (e) {}", "ran for more than 2 s"),
        ("const all = []; for (;;) all.push('x'.repeat(9999) + all.length)", "MiB of memory"),
        ("return partition(r) + 1", "stack overflow"),
        ("return (", "partitionByJavaScript: SyntaxError"),
        ("} partition = 1; {", "must define function partition"),
    ],
)
def test_scripts_are_confined(gen, body, message):
    script = f"function partition(r) {{ {body} }}"
    assert message in gen.fails(gen.table("a\t1\n", key=None, partitionByJavaScript=script))


@pytest.mark.parametrize(
    ("expression", "message"),
    [("kk", "no such column: kk"), ("random()", "non-deterministic"), ("json(k)", "line 1")],
)
def test_bad_expressions(gen, expression, message):
    assert message in gen.fails(gen.table("a\t1\n", key=None, partitionExpression=expression))
