"""HQL's schemas, namespaces and writes."""

import re

import pytest

ELABORATE = """
    CREATE TABLE BLOCKSIZE=100 'my-table' (
      a TTL=1.5 HOURS, INDEX a, QUALIFIER INDEX a, "it's <b>" TIME_ORDER DESC, index, gone,
      n COUNTER MAX_VERSIONS 0,
      ACCESS GROUP hot IN_MEMORY (a, gone) COMPRESSOR "zlib --best" REVS 2, ACCESS GROUP none (),
    ) MAX_VERSIONS 5 GROUP_COMMIT_INTERVAL 10;
"""
ELABORATE_SHOWN = """
CREATE TABLE 'my-table' (
  a MAX_VERSIONS 2 TTL 5400, INDEX a, QUALIFIER INDEX a,
  gone MAX_VERSIONS 2,
  "it's <b>" MAX_VERSIONS 5 TIME_ORDER desc,
  index MAX_VERSIONS 5,
  n MAX_VERSIONS 0 COUNTER true,
  ACCESS GROUP hot (a, gone) BLOCKSIZE 100 COMPRESSOR "zlib --best" IN_MEMORY true MAX_VERSIONS 2,
  ACCESS GROUP none () BLOCKSIZE 100,
  ACCESS GROUP default ("it's <b>", index, n) BLOCKSIZE 100
) GROUP_COMMIT_INTERVAL 10 BLOCKSIZE 100 MAX_VERSIONS 5

"""
SHOW = "SHOW CREATE TABLE 'MY-TABLE';"


def test_each_way_of_copying_a_schema_keeps_all_of_it(hql):
    assert hql.run(ELABORATE + SHOW).stdout == ELABORATE_SHOWN
    hql.write("schema.xml", hql.run("DESCRIBE TABLE WITH IDS 'my-table'").stdout)
    for number, create in enumerate(
        (
            ELABORATE_SHOWN,
            "CREATE TABLE 'my-table' LIKE '/my-table'",
            "CREATE TABLE 'my-table' WITH 'schema.xml'",
        )
    ):
        script = f"CREATE NAMESPACE n{number}; USE n{number}; {create}; {SHOW}"
        assert hql.run(script).stdout == ELABORATE_SHOWN


def test_show_create_table_runs_again_after_a_drop(hql):
    shown = hql.run(f"{ELABORATE} ALTER TABLE 'my-table' DROP (gone); {SHOW}").stdout
    assert "hot (a, gone)" in shown
    again = hql.run(f"DROP TABLE 'my-table'; {shown}; {SHOW}")
    assert again.stdout == shown.replace("(a, gone)", "(a)")
    assert "lists 'gone', which is not declared" in again.stderr


def test_alter_with_xml(hql):
    hql("""CREATE TABLE t (a, b);
        INSERT INTO t VALUES ('r', 'a', '1'), ('r', 'a', '2'), ('r', 'b', '3');""")
    xml = hql.run("DESCRIBE TABLE WITH IDS t").stdout
    hql.write("missing.xml", re.sub(r'<ColumnFamily id="2">.*</ColumnFamily>', "", xml, flags=re.S))
    assert "lacks column family 'b'" in hql.error("ALTER TABLE t WITH 'missing.xml'")
    hql.write("cut.xml", xml[:200])
    assert "of the schema" in hql.error("ALTER TABLE t WITH 'cut.xml'")
    hql.write("stray.xml", xml.replace("<Name>b", "<Colour>red</Colour><Name>b"))
    assert "stray <Colour>" in hql.error("ALTER TABLE t WITH 'stray.xml'")

    xml = xml.replace("<Name>a</Name>", "<Name>c</Name><MaxVersions>1</MaxVersions>")
    new_family = "<ColumnFamily><Name>d</Name></ColumnFamily></AccessGroup>"
    hql.write("new.xml", xml.replace("</AccessGroup>", new_family))
    assert hql("""ALTER TABLE t WITH 'new.xml'; INSERT INTO t VALUES ('r', 'd', '4');
        SELECT * FROM t;""") == ["r c 2", "r b 3", "r d 4"]
    assert "generation 1 and the table of 2" in hql.error("ALTER TABLE t WITH 'new.xml'")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("DROP (a) ADD (a)", "Error: Column family 'a' multiply defined - HYPERTABLE bad schema"),
        ("DROP (missing)", "Unknown column family 'missing'"),
        ("ADD (ACCESS GROUP g (a))", "cannot move to another access group"),
        ("ADD (ACCESS GROUP g (typo))", "Unknown column family 'typo'"),
        ("MODIFY (ACCESS GROUP default (a))", "cannot move to another access group"),
        ("MODIFY (n COUNTER false)", "COUNTER option of column family 'n' cannot change"),
        ("MODIFY (n MAX_VERSIONS 2)", "is a COUNTER"),
        ("ADD (INDEX n)", "is a COUNTER"),
        ("DROP INDEX (a)", "has no INDEX"),
        (f"ADD ({', '.join(f'f{i}' for i in range(253))})", "255 column families"),
    ],
    ids=lambda text: text[:40],
)
def test_a_failed_alter_changes_nothing(hql, change, message):
    before = hql("CREATE TABLE t (a, n COUNTER); DESCRIBE TABLE t;")
    assert message in hql.error(f"ALTER TABLE t ADD (first) {change}")
    assert hql("DESCRIBE TABLE t") == before


def test_names_of_tables_ignore_case(hql):
    hql("CREATE TABLE Pages (a); CREATE NAMESPACE n;")
    assert "Table 'Pages' already exists" in hql.error("CREATE TABLE PAGES (a)")
    assert "already exists" in hql.error("CREATE TABLE metadata (a)")
    assert hql("RENAME TABLE PAGES TO pages; SHOW TABLES; GET LISTING;") == [
        *("METADATA", "PAGES"),
        *("METADATA", "n (namespace)", "pages"),
    ]
    assert hql("RENAME TABLE Pages TO 'n/p'; USE n; SHOW TABLES;") == ["P"]
    assert "not empty: it holds 'p'" in hql.error("DROP NAMESPACE n")
    assert "no namespace '/x'" in hql.error("CREATE NAMESPACE 'x/y'")


def test_an_insert_is_atomic(hql):
    hql("CREATE TABLE t (a, n COUNTER);")
    for bad in ("('r', 'b', '1')", "('', 'a', '1')", "('r', 'n', 'one')"):
        assert hql.error(f"INSERT INTO t VALUES ('q', 'a', '1'), {bad}").endswith("bad key")
    assert hql("SELECT * FROM t") == []


def test_a_delete_hides_only_earlier_writes(hql):
    put = "INSERT INTO t VALUES ('2020-01-01', 'r', 'a:q', '{}');"
    assert hql(f"""CREATE TABLE t (a); {put.format("old")} DELETE * FROM t WHERE ROW = 'r';
        SELECT * FROM t; {put.format("new")} COMPACT RANGES ALL; SELECT * FROM t;""") == [
        "r a:q new"
    ]


def test_guids_differ_and_quotes_in_values_stay(hql):
    lines = hql("""CREATE TABLE t (a);
        INSERT INTO t VALUES (GUID(), 'a', guid()), ('~', 'a', "'q'");
        SELECT * FROM t;""")
    row, _, value = lines[0].split()
    assert row != value
    assert re.fullmatch(r"[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}", row)
    assert lines[1] == "~ a 'q'"


def test_times_are_local_and_exact(hql):
    hql.env["TZ"] = "PST8PDT,M3.2.0,M11.1.0"
    times = [
        "2200-07-01 00:00:00.999999999",
        "2024-03-10 03:00:00.000000000",
        "2024-03-10 01:59:59.000000001",
        "1965-02-23 07:00:00.250000000",
    ]
    tuples = ", ".join(f"('{time}', 'r', 'a', 'v')" for time in times)
    select = "SELECT * FROM t KEYS_ONLY DISPLAY_TIMESTAMPS;"
    assert hql(f"CREATE TABLE t (a); INSERT INTO t VALUES {tuples}; {select}") == [
        f"{time} r" for time in times
    ]
    assert hql("DUMP TABLE t WHERE '2024-03-10 01:59:59' < TIMESTAMP <= '2024-03-10 03:00'") == [
        "1710064800000000000 r a v",
        "1710064799000000001 r a v",
    ]
    done = hql.run("DELETE * FROM t WHERE ROW = 'r' TIMESTAMP '2038-01-01 23:59:59'")
    assert done.stderr == "delete: row='r' family=0 ts=2146031999000000001\n"


def test_a_table_made_in_the_hbase_shell(hql, colonnade):
    colonnade.hbase("create 'h', {NAME => 'f', VERSIONS => 3}\nput 'h', 'r', 'f:q', 'one', 1000")
    hql.write("cells", "3000999999\tr\tf:q\tthree\n")
    assert hql("""INSERT INTO h VALUES ('1970-01-01 00:00:02.0005', 'r', 'f:q', 'two');
        LOAD DATA INFILE 'cells' INTO TABLE h;
        DUMP TABLE h WHERE TIMESTAMP > '1970-01-01 00:00:01';""") == [
        "3000000000 r f:q three",
        "2000000000 r f:q two",
    ]
    assert "  f MAX_VERSIONS 3," in hql("SHOW CREATE TABLE h")
    assert "timestamp=3000, value=three" in colonnade.hbase("get 'h', 'r'")
