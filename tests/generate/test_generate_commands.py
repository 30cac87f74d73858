"""Flags, descriptors, the output folder, and Splout's own examples."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from generate_support import Tablespace

EXAMPLES = Path(__file__).resolve().parents[3] / "shared" / "data" / "splout"
needs_examples = pytest.mark.skipif(not EXAMPLES.exists(), reason="../shared/data/splout is absent")


@pytest.mark.parametrize(
    "names",
    [
        "-i -s -pby -p -idx -it -sep -quo -esc -ns -st -e -sh -sq",
        "--input --schema --partitionby --partitions --index --inputType --separator --quotes "
        "--escape --nullstring --samplingType --engine --skipheading --strictquotes",
    ],
)
def test_simple_generate_takes_splouts_flags(gen, names):
    path = gen.file("k;v\n'a!'';'1'\n'b';2\n")
    values = [path, "k:string,v:int", "k", 2, "v,k", "TEXT", ";", "'", "!", "-sh", "RANDOM", "x.Y"]
    names = names.split()
    flags = [word for pair in zip(names, values, strict=False) for word in pair]
    space = gen.simple(*flags, *names[-2:], names[4], "k")
    assert space.by_shard() == [[("a'", 1)], [("b", None)]]
    indexes = space.rows("SELECT name FROM sqlite_master WHERE type = 'index'")
    assert indexes == [("idx_t_vk",), ("idx_t_k",)]


def test_a_hadoop_scripts_urls_and_jars_are_taken(gen):
    table = gen.table({"paths": ["file://localhost" + gen.file("a\t1\n")]})
    _, descriptor, _, output = gen.flags([table])
    flags = ["-libjars", "hive-exec.jar", "-tf", f"file://{descriptor}", "-o", f"file:{output}"]
    gen.colonnade.run("tablespace generate", *flags)
    assert Tablespace(output / "s", "").rows() == [("a", 1)]


def test_simple_generate_fixed_widths(gen):
    flags = ["-i", gen.file("a 1\n  2\n"), "-fw", "0,0,1,2", "-ns", "", "-s", "k:string,v:int"]
    space = gen.simple(*flags, "-pby", "k", "-p", 1, "--insertionOrderBy", "v:desc")
    assert space.rows() == [(None, 2), ("a", 1)]


@pytest.mark.parametrize(
    ("top", "table", "message"),
    [
        ({"name": "../s"}, {}, "Its name must have"),
        ({"nPartitions": 0}, {}, "nPartitions must be from 1"),
        ({"nPartitions": "2"}, {}, "nPartitions must be a whole number"),
        ({"partitionedTables": []}, {}, "at least one table in partitionedTables"),
        ({}, {"indexs": []}, "no field partitionedTables[0].indexs. Did you mean 'indexes'?"),
        ({}, {"indexes": "k"}, "partitionedTables[0].indexes must be a list"),
        ({}, {"indexes": ["k,x"]}, "table t: indexes: There is no column 'x'"),
        ({}, {"schema": None}, "It needs a schema"),
        ({}, {"schema": "k:text"}, "The schema has 'k:text'"),
        ({}, {"schema": "k:int,K:int"}, "duplicate column name"),
        ({}, {"partitionFields": None}, "exactly one of partitionFields"),
        ({}, {"insertionOrderBy": "k:up"}, "Write k:asc or k:desc"),
        ({}, {"tableInputs": [{"inputType": "HCATALOG"}]}, "not one of TEXT"),
    ],
)
def test_bad_descriptors(gen, top, table, message):
    assert message in gen.fails(gen.table("a\t1\n") | table, **top)


@pytest.mark.parametrize(
    "text", ['{"name":\n}', "[" * 100_000 + "]" * 100_000], ids=["cut", "deep"]
)
def test_files_that_are_no_descriptor(gen, colonnade, text):
    message = colonnade.fails("tablespace generate", "-tf", gen.file(text), "-o", gen.output)
    assert "at line 2" in message or "must be an object" in message


def test_only_an_earlier_output_is_replaced(gen):
    neighbour = Path(gen.file("mine", "out/notes.txt"))
    precious = Path(gen.file("mine", "out/s/store/0.db"))
    assert "is not an earlier output" in gen.fails(gen.table("a\t1\n"))
    precious.unlink()
    precious.parent.rmdir()

    gen.run(
        gen.table("a\t1\nb\t2\n"), partitions=2, initStatements=["PRAGMA case_sensitive_like=1"]
    )
    assert json.loads((gen.output / "s/init-statements").read_text()) == [
        "PRAGMA case_sensitive_like=1"
    ]
    added = Path(gen.file("mine", "out/s/store/notes.db"))
    assert "is no part of an earlier output" in gen.fails(gen.table("c\t3\n"))
    added.unlink()
    assert gen.run(gen.table("c\t3\n")).rows() == [("c", 3)]
    left = sorted(str(path.relative_to(gen.output)) for path in gen.output.rglob("*"))
    assert left == ["notes.txt", "s", "s/engine", "s/partition-map", "s/store", "s/store/0.db"]
    assert neighbour.read_text() == "mine"


def test_no_tablespace_appears_unless_all_are_built(gen):
    old = gen.run(gen.table("a\t1\n"))
    bad = gen.flags([gen.table("", indexes=["x"])], name="second")[:2]
    assert "tablespace 'second'" in gen.fails(gen.table("b\t2\n"), flags=bad)
    assert old.rows() == [("a", 1)]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_the_old_output(gen, colonnade, how):
    old = gen.run(gen.table("a\t1\n"))
    endless = (
        "WITH RECURSIVE n(i) AS (SELECT v FROM t UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
    )
    table = gen.table("b\t2\n", finalStatements=[f"UPDATE t SET v = ({endless})"])
    with subprocess.Popen(colonnade.command("tablespace generate", *gen.flags([table]))) as process:
        try:
            while process.poll() is None and not list(gen.output.glob(".*/draft/store/0.db")):
                time.sleep(0.005)
            assert "already being generated" in gen.fails(gen.table(""))
            process.send_signal(how)
            assert process.wait(60) == (130 if how == signal.SIGINT else -how)
        finally:
            process.kill()
    assert old.rows() == [("a", 1)]
    assert gen.run(gen.table("c\t3\n")).rows() == [("c", 3)]
    assert [path.name for path in gen.output.iterdir()] == ["s"]


def test_the_served_partition_map_is_reused(gen, colonnade, server):
    table = gen.table("a\t1\nb\t2\nc\t3\n")
    assert "does not serve" in gen.fails(table, flags=["-q", server.url])
    gen.run(table, partitions=3)
    colonnade.run("tablespace deploy", "-root", gen.output, "-ts", "s")
    space = gen.run(gen.table("x\t1\n0\t2\n"), partitions=9, flags=["-q", server.url])
    assert space.bounds == ["a", "b"]
    assert space.by_shard() == [[("0", 2)], [], [("x", 1)]]


@needs_examples
def test_splouts_examples(gen, colonnade, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    files = [*EXAMPLES.glob("examples/world/world-*.json"), *EXAMPLES.glob("src/**/*.json")]
    flags = [word for file in files for word in ("-tf", file)]
    done = colonnade.run("tablespace generate", *flags, "-p", 2, "-o", gen.output)
    assert "NULL" not in done.stderr

    world = Tablespace(gen.output / "world-pby-country", "")
    counts = [f"(SELECT count(*) FROM {name})" for name in ("country", "city", "country_language")]
    assert world.rows("SELECT " + ", ".join(counts)) == [(239, 4079, 984)]
    capital = 'SELECT city.name FROM city, country WHERE id = capital AND code = "JPN"'
    assert world.rows(capital, world.shard_of("JPN")) == [("Tokyo",)]
    regions = Tablespace(gen.output / "world-pby-continent-region", "")
    western = "SELECT count(*) FROM country WHERE region = 'Western Europe'"
    assert regions.rows(western, regions.shard_of("EuropeWestern Europe")) == [(9,)]
    tags = Tablespace(gen.output / "hashtags", "")
    assert tags.rows("SELECT count(*) FROM hashtags") == [(1000,)]


@needs_examples
@pytest.mark.parametrize("name", ["meteo-pby-date", "meteo-pby-stn-wban"])
def test_splouts_weather_descriptors_on_made_up_readings(gen, colonnade, monkeypatch, name):
    reading = (
        "{:06} 99999  201201{:02}    31.5 24    25.0 24  1001.2 24  9999.9  0    6.2  6   "
        "12.1 24   21.0  999.9    35.6*   28.4*  0.04G 999.9  001000\n"
    )
    gen.file(
        "head\n" + "".join(reading.format(n, n) for n in range(1, 9)), "examples/meteo/meteo.txt"
    )
    gen.file("head\nNO NORWAY\n", "examples/meteo/country-list.txt")
    gen.file(
        'head\n"3","99999","Cape","NO","NO","","","+70","-8",""\n', "examples/meteo/ish-history.csv"
    )
    monkeypatch.chdir(gen.folder)
    descriptor = EXAMPLES / "examples" / "meteo" / f"{name}.json"
    done = colonnade.run("tablespace generate", "-tf", descriptor, "-o", gen.output)
    assert "NULL" not in done.stderr
    space = Tablespace(gen.output / name, "")
    assert len(space.files) == 4
    joined = "SELECT date, max, max_flag, lat FROM meteo JOIN stations USING (stn, wban)"
    assert space.rows(joined) == [(20120103, 35.6, "*", 70)]
