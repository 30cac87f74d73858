"""`colonnade import`, checked through SQL and the HBase shell."""

import gzip
import json
import random
from pathlib import Path

import pyarrow.parquet
import pytest
from reach import both_ways
from terminal import Terminal

pytestmark = both_ways

# ID int, zip string, price decimal(3,2): (1, '007', 1.25) and (2, NULL, 2.50).
PRICES = Path(__file__).parents[1] / "load" / "prices.parquet"
PEOPLE = "id,name,score\n1,Ann,1.5\n2,Bo,NA\n"
PEOPLE_ROWS = [["1", "Ann", "1.5"], ["2", "Bo", "NULL"]]


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="in.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


def load(colonnade, *args, stdin=""):
    return colonnade.run("import", "--table", "t", *args, stdin=stdin).stderr


def rows(colonnade):
    return sorted(colonnade.sql("select * from t"))


def types(colonnade):
    return {row[0].strip(): row[1].strip() for row in colonnade.sql("describe t")}


@pytest.mark.parametrize("key", [[], ["--key", "id"]])
def test_types_come_from_the_whole_file_and_damage_nothing(colonnade, write, key):
    lines = ["id,zip,big,price,day,ok,country"]
    lines += [f"{i},{i},{i},{i},2024-01-01,true,FR" for i in range(30_000)]
    lines += ["30000,007,12345678901234567890,0.12345678901234567891,NULL,\\N,NA"]
    report = load(colonnade, write("\n".join(lines)), *key)
    assert "zip is a string because of '007'" in report
    assert "line 30002" in report
    assert types(colonnade) == {
        "id": "bigint",
        "zip": "string",
        "big": "string",
        "price": "decimal(38,20)",
        "day": "date",
        "ok": "boolean",
        "country": "string",
    }
    assert colonnade.sql("select * from t where id = 30000") == [
        ["30000", "007", "12345678901234567890", "0.12345678901234567891", "NULL", "NULL", "NA"]
    ]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (PEOPLE, []),
        (gzip.compress(PEOPLE.encode(), mtime=0), []),
        ("\ufeff" + PEOPLE.replace("\n", "\r\n"), []),
        (PEOPLE.replace(",", ";"), []),
        (PEOPLE.replace(",", "\t"), []),
        (PEOPLE.replace(",", ":"), ["--delimiter", ":"]),
        (PEOPLE.replace("\n", ",\n"), []),
        ('\n ID ,"Name:",Score\n\n"1","Ann",1.5\n,,\n2,Bo,', []),
        ("Report\n" + PEOPLE, ["--skip", "1"]),
        ("1,Ann,1.5\n2,Bo,?\n", ["--no-header", "--columns", "id,name,score", "--null", "?"]),
        ('{"id": 1, "name": "Ann", "score": 1.5}\n{"name": "Bo", "id": 2}\n', []),
    ],
    ids=range(11),
)
def test_every_way_of_saving_gives_the_same_table(colonnade, write, content, options):
    load(colonnade, *options, write(content))
    assert types(colonnade) == {"id": "bigint", "name": "string", "score": "double"}
    assert rows(colonnade) == PEOPLE_ROWS


def test_standard_input_and_several_files(colonnade, write):
    load(colonnade, "-", write("score,id,name\n3,3,Cy\n"), stdin=PEOPLE)
    assert rows(colonnade) == [*PEOPLE_ROWS, ["3", "Cy", "3.0"]]


def test_parquet_keeps_its_types(colonnade, write):
    load(colonnade, PRICES, "--key", "id")
    load(colonnade, write(gzip.compress(PRICES.read_bytes())))
    assert types(colonnade) == {"id": "int", "zip": "string", "price": "decimal(3,2)"}
    assert rows(colonnade) == [["1", "007", "1.25"], ["2", "NULL", "2.50"]]


def test_parquet_must_fit_an_existing_table(colonnade):
    colonnade.sql("create table t (id bigint, zip string, price decimal(5,1))")
    assert "row 1: '1.25' does not fit" in colonnade.fails("import", PRICES, "--table", "t")


def test_load_data_matches_parquet_columns_by_name(colonnade):
    colonnade.sql(
        f"""create table t (price double, id bigint, other int) stored as parquet;
            load data local inpath '{PRICES}' into table t"""
    )
    assert rows(colonnade) == [["1.25", "1", "NULL"], ["2.5", "2", "NULL"]]


def test_load_data_makes_a_parquet_integer_that_is_too_large_null(colonnade, tmp_path):
    file = tmp_path / "numbers.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"n": [-(2**31), 2**31]}), file)
    colonnade.sql(
        f"create table t (n int) stored as parquet; load data local inpath '{file}' into table t"
    )
    assert sorted(rows(colonnade)) == [["-2147483648"], ["NULL"]]


def test_json_strings_stay_strings(colonnade, write):
    load(colonnade, write('{"a": "1", "b": "2024-01-01", "c": [1, {"x": 2}]}'))
    assert types(colonnade) == {"a": "string", "b": "date", "c": "string"}
    assert rows(colonnade) == [["1", "2024-01-01", '[1, {"x": 2}]']]


def test_says_why_numbers_and_dates_stayed_text(colonnade, write):
    report = load(colonnade, write("a,b,c\nn/a,01/02/2024,N1\n1,01/03/2024,N2\n2,,N3\n"))
    assert "a is a string because of 'n/a'" in report
    assert "b is a string because of '01/02/2024'" in report
    assert "c is a string" not in report


def test_chosen_types(colonnade, write):
    load(colonnade, write(PEOPLE), "--all-strings", "--type", "score=decimal(5,2)")
    assert types(colonnade) == {"id": "string", "name": "string", "score": "decimal(5,2)"}


def test_a_header_alone_makes_an_empty_table(colonnade, write):
    load(colonnade, write("a,b\n"))
    assert types(colonnade) == {"a": "string", "b": "string"}
    assert rows(colonnade) == []


def test_appends_to_a_partitioned_table_by_name(colonnade, write):
    colonnade.sql("create table t (n int, s string) partitioned by (day string)")
    assert "NULL: s" in load(colonnade, write("day,n\nmon,1\n"))
    load(colonnade, write("2,x,tue\n"), "--no-header")
    assert rows(colonnade) == [["1", "NULL", "mon"], ["2", "x", "tue"]]


def test_upserts_match_a_model(colonnade, write):
    generator = random.Random(1)
    model = {}
    for columns in (["k", "a", "b"], ["b", "k", "a"], ["k", "b"], ["a", "k"]):
        lines = [",".join(columns)]
        for _ in range(30_000):
            row = {name: generator.choice(["", "1", "-20", "300"]) for name in columns}
            row["k"] = str(generator.randrange(20_000))
            lines.append(",".join(row.values()))
            model.setdefault(row["k"], {"a": "", "b": ""}).update(row)
        load(colonnade, write("\n".join(lines)), "--key", "k")
    expected = [
        [k, r["a"] or "NULL", r["b"] or "NULL"] for k, r in model.items() if r["a"] + r["b"]
    ]
    assert rows(colonnade) == sorted(expected)


def test_json_upserts_touch_only_the_columns_in_the_file(colonnade, write):
    load(colonnade, write(PEOPLE), "--key", "id")
    load(colonnade, write('{"id": 1, "score": null}\n{"id": 2, "score": 7}'))
    assert rows(colonnade) == [["1", "Ann", "NULL"], ["2", "Bo", "7.0"]]


def test_cells_keep_their_text_and_keys_have_one_spelling(colonnade, write):
    load(colonnade, write("id,price\n7,1.5\n"), "--key", "id")
    load(colonnade, write("id,price\n007,2.50\n"))
    assert rows(colonnade) == [["7", "2.5"]]
    assert "value=2.50\n" in colonnade.hbase("get 't', '7', 'd:price'")


def test_a_key_of_several_columns(colonnade, write):
    load(colonnade, write("a,b,n\nx|y,z,1\nx,y|z,2\n"), "--key", "a,b")
    load(colonnade, write("n,b,a\n3,z,x|y\n"))
    assert colonnade.sql("select row_key, n from t order by n") == [
        ["x|y\\|z", "2"],
        ["x\\|y|z", "3"],
    ]


BAD_FILES = [
    (PEOPLE + "3,Cy\n", "line 4: found 2 fields"),
    (PEOPLE + '3,"Cy,1\n', "line 4: a quoted field is never closed"),
    (PEOPLE + '3,"C"y,1\n', "line 4: text follows the closing quote"),
    (PEOPLE + ",Cy,1\n", "line 4: the key column id has no value"),
    (PEOPLE.encode() + b"3,Ren\xe9,1\n", "line 4: the text is not UTF-8"),
    (PEOPLE.encode("utf-16"), "UTF-16"),
    (PEOPLE.replace("\n", "\r"), "lone CR"),
    (gzip.compress(PEOPLE.encode(), mtime=0)[:-9], "ends too early"),
    ("Report\n" + PEOPLE, "--skip"),
    ("id,name,Name\n1,a,b\n", "both be named 'name'"),
    ("name\nAnn\n", "needs the column 'id'"),
    (json.dumps([{"id": 1}]), "JSON array"),
    ("", "is empty"),
]


def test_a_bad_file_creates_nothing(colonnade, write):
    for content, cause in BAD_FILES:
        assert cause in colonnade.fails("import", write(content), "--table", "t", "--key", "id")
    assert colonnade.sql("show tables") == []
    assert "does not exist" in colonnade.hbase("exists 't'")


@pytest.mark.parametrize("key", [[], ["--key", "id"]])
def test_a_bad_last_line_changes_nothing(colonnade, write, key):
    load(colonnade, write(PEOPLE), *key)
    path = write("id,name,score\n" + "1,New,0\n" * 100_000 + "2.5,New,0\n")
    error = colonnade.fails("import", path, "--table", "t")
    assert f"{path}, line 100002: '2.5' does not fit column id, which is bigint" in error
    assert "no column 'age'" in colonnade.fails("import", write("id,age\n1,2\n"), "--table", "t")
    assert rows(colonnade) == PEOPLE_ROWS


def test_a_title_does_not_make_a_file_one_column(colonnade, write):
    path = write("Report\n\n" + PEOPLE.replace(",", ";"))
    assert "line 3: found 3 fields" in colonnade.fails("import", path, "--table", "t")


def test_the_key_must_be_the_tables(colonnade, write):
    path = write(PEOPLE)
    load(colonnade, path, "--key", "id")
    assert "is id, not name" in colonnade.fails("import", path, "--table", "t", "--key", "name")
    colonnade.run("import", path, "--table", "plain")
    assert "no row key" in colonnade.fails("import", path, "--table", "plain", "--key", "id")


def test_a_terminal_shows_progress(colonnade, write):
    with Terminal(colonnade, "import", write(PEOPLE), "--table", "t") as terminal:
        assert "█ 100%" in terminal.expect("Imported 2 rows into t")
        assert terminal.status() == 0
