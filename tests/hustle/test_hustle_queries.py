import datetime
import threading

import pytest
from colonnade import (
    Aggregation,
    Column,
    DatabaseError,
    Table,
    cat,
    h_combine,
    h_count,
    h_min,
    h_sum,
    insert,
    select,
    select_nb,
    star,
)
from colonnade.cardinality import HyperLogLog, MinHash, h_cardinality, h_minhash_merge, h_union
from colonnade.core import mdb
from colonnade.core.column_fn import ColumnFn, day, ip_aton, ip_ntoa, month, year
from colonnade.core.settings import Settings, overrides


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("select(where=a)", "needs a column"),
        ("select(a.site)", "where must give"),
        ("select(a.site, where=True)", "where takes"),
        ("select(star(a), where=a)", r"\*star"),
        ("select(a.site, where=(a, a.cost > 1))", "twice"),
        ("select(a.site, a.site, where=a)", "selected twice"),
        ("select(o.site, where=a)", "not in where"),
        ("select(h_sum(o.site), where=a)", "not in where"),
        ("select(a.site, where=a, join='site')", "two tables"),
        ("select(a.site, where=a, full_join=True)", "two tables"),
        ("select(a.site, where=(a, o), join='cost')", "owners has no column"),
        ("select(a.site, where=(a, o), join=(a.site, a.date))", "same table"),
        ("select(a.site, where=(a, o), join=(a.cost, o.site))", "types must match"),
        ("select(a.site, where=a, order_by='cost')", "not among"),
        ("select(a.site, where=(a, o), order_by=o.site)", "not among"),
        ("select(a.site, where=a, order_by=1)", "not among"),
        ("select(a.site, where=a, limit=-1)", "limit"),
        ("select(a.site, where=a, nest=True, tag='owners')", "already a table"),
        ("select(a.site, where=a.cost == 'dear')", "Ads.cost is of type uint32"),
        ("(a.cost > 1) & (o.site == 'z')", "cannot cover both"),
        ("a.site == o.site", "only with a value"),
        ("a.site << 'abc'", "iterable"),
    ],
)
def test_invalid_queries(ads, owners, query, complaint):
    with pytest.raises(ValueError, match=complaint):
        eval(query, globals() | {"a": ads, "o": owners})


def test_mistakes_that_python_would_hide(ads):
    with pytest.raises(TypeError, match="neither true nor false"):
        select(ads.site, where=1 < ads.cost < 50)
    with pytest.raises(TypeError, match="orderby"):
        select(ads.site, where=ads, orderby=0)
    with pytest.raises(AttributeError, match="no column 'cots', only date, site"):
        select(ads.cots, where=ads)


def test_every_spelling_of_a_sort_key(ads):
    total = h_sum(ads.cost)
    for key in [1, total, h_sum(ads.cost), "sum(cost)", "sum(Ads.cost)", "cost", ads.cost]:
        rows = select(ads.site, total, where=ads, order_by=key)
        assert list(rows) == [("c.org", 4), ("a.com", 1030), ("b.com", 2500)]


def test_lists(ads, owners):
    sites = select(owners.site, where=owners)
    assert list(select(h_count(), where=ads.site << sites)) == [(3,)]
    assert list(select(ads.cost, where=ads.adId >> (n for n in range(2, 100_000)))) == [(1000,)]
    evens, odds = (ads.adId << range(start, 30_000, 2) for start in (0, 1))
    assert list(select(h_count(), where=evens & odds)) == [(0,)]
    texts = [*map(str, range(20_000)), "c.org"]
    joined = select(owners.owner, where=(ads.site << texts, owners), join="site")
    assert list(joined) == [("Cy",)]
    either = ads.cost == 0
    for n in range(1, 1500):
        either |= ads.cost == n
    assert list(select(h_count(), where=either)) == [(3,)]


def test_a_result_is_fixed_and_can_be_read_again(ads):
    result = select(ads.cost, where=ads.date == datetime.date(2014, 1, 10), order_by=0)
    insert(ads, streams=[['{"date": "2014-01-10"}']])
    assert list(result) == list(result) == [(1000,), (2500,)]
    assert result.to_arrow().to_pydict() == {"cost": [1000, 2500]}
    result.purge()
    with pytest.raises(ValueError, match="purged"):
        list(result)


def test_dump(ads, capsys):
    assert select(ads.site, h_sum(ads.cost), where=ads.adId < 3, order_by=0, dump=True) is None
    cat([("12", "x")], width=8)
    rule = "- - " * 20
    cells = [("site", "sum(cost)"), ("a.com", "1,030"), ("b.com", "2,500")]
    labels, *rows = (f"{left:<40} {right:>40}" for left, right in cells)
    assert capsys.readouterr().out.splitlines() == [rule, labels, rule, *rows, "  12 x   "]


def test_built_in_functions(make):
    rows = [(3221225985, "192.0.2.1", "2014-02-03"), (-1, "192.0.2", "soon")]
    t = make("t", ["int64 n", "ip", "date"], rows)
    dates = year(t.date), month(t.date), day(t.date)
    assert list(select(ip_ntoa(t.n), ip_aton(t.ip), *dates, where=t, order_by=0)) == [
        ("0.0.0.0", 0, -1, -1, -1),
        ("192.0.2.1", 3221225985, 2014, 2, 3),
    ]
    assert list(select(year(t.n), ip_ntoa(t.ip), h_count(), where=t)) == [(-1, "0.0.0.0", 2)]
    ((joined,),) = select(h_combine(t.n, "'?"), where=t)
    assert sorted(joined.split("'?")) == ["-1", "3221225985"]
    assert list(select(h_combine(t.n), where=t.n == 0)) == [(None,)]


def test_a_column_function_sees_each_surviving_value_once(ads, owners):
    seen = []

    @ColumnFn(type_indicator=mdb.MDB_STR)
    def ending(site):
        seen.append(site)
        return site.split(".")[1]

    where = (ads.cost > 10, owners)
    rows = select(ending(owners.site), h_sum(ads.cost), where=where, join="site")
    assert (list(rows), seen) == ([("com", 1030)], ["a.com"])
    seen.clear()
    rows = select(ads.cost, where=(ending(ads.site) == "org") & (ads.adId != 2))
    assert (list(rows), sorted(seen)) == ([(4,)], ["a.com", "c.org"])


def test_a_column_function_and_its_query_see_the_same_rows(ads, sql):
    @ColumnFn()
    def writing(site):
        sql("UPDATE ads SET site = 'new.net'")
        return site[-3:]

    rows = select(writing(ads.site), h_count(), where=ads, order_by=0)
    assert list(rows) == [("com", 3), ("org", 1)]
    assert list(select(ads.site, where=ads, distinct=True)) == [("new.net",)]


def test_python_functions_may_give_any_object(ads):
    parts = ColumnFn()(lambda site: tuple(site.split(".")))
    assert list(select(parts(ads.site), where=ads.cost == 4)) == [(("c", "org"),)]
    with pytest.raises(ValueError, match="returned tuple"):
        select(parts(ads.site), where=ads, distinct=True)
    ids = Aggregation("ids", ads.adId, f=lambda a, v: a | {v}, default=set)
    assert list(select(ids, ads.site, where=ads, order_by=1, limit=1)) == [({1, 2}, "a.com")]


def test_a_function_is_taken_at_its_results_and_not_its_declaration(make):
    t = make("t", ["uint64 n"], [(1,), (2,)])
    half, date = ColumnFn()(lambda n: n / 2), ColumnFn()(lambda n: f"201{n}-01-01")
    totals = h_sum(half(t.n)), h_min(half(t.n)), h_min(year(date(t.n)))
    assert list(select(*totals, where=t)) == [(1.5, 0.5, 2011)]


def test_a_function_of_each_type_that_sql_has(sql):
    sql("""CREATE TABLE t AS SELECT 0.1F f, double('NaN') d, 1.50 n, CAST('a' AS char(3)) c, true b,
        DATE '2014-01-02' dt, TIMESTAMP '2014-01-02 03:04:05.123456789' ts, unhex('ff') x,
        CAST(unhex('ff') AS string) s""")
    t = Table.from_tag("t")
    for column in star(t):
        assert list(select(h_sum(ColumnFn()(lambda _: 1)(column)), where=t)) == [(1,)], column


def test_a_python_aggregate_in_a_nested_table(ads):
    spec = Column("_", type_indicator=mdb.MDB_UINT_16)
    rows = Aggregation("rows", Column("_count"), f=int.__add__, default=int, result_spec=spec)
    nested = select(ads.site, rows.named("n"), where=ads, nest=True)
    assert nested.n.description() == "uint16 n"
    assert list(select(nested.site, where=nested.n == 2)) == [("a.com",)]


def test_sketches():
    t = Table.create("t", ["int size", "binary hll", "binary least"])
    parts = [
        (size, range(i * size // 4, (i + 2) * size // 4))
        for size in (20, 900, 40_000)
        for i in range(3)
    ]
    records = [
        {"size": n, "hll": HyperLogLog(p).dumps(), "least": MinHash(p).dumps()} for n, p in parts
    ]
    insert(t, streams=[[*records, {"size": 20}]], decoder=dict)
    merged = h_cardinality(t.hll), h_union(t.hll), h_minhash_merge(t.least)
    rows = select(t.size, *merged, where=t)
    assert len(rows) == 3
    for size, count, union, least in rows:
        assert count == pytest.approx(size, rel=0.04 if size > 1000 else 0)
        assert union == HyperLogLog(range(size)).dumps()
        assert least == MinHash(range(size)).dumps()
        assert MinHash.loads(least).jaccard(MinHash(range(size // 2))) == pytest.approx(0.5, 0.1)
    # Sparse sketches that together are dense.
    small = Table.create("small", ["binary hll"])
    insert(small, streams=[range(5000)], decoder=lambda n: {"hll": HyperLogLog([n]).dumps()})
    assert list(select(h_union(small.hll), where=small)) == [(HyperLogLog(range(5000)).dumps(),)]


def test_a_future_runs_in_the_background(ads):
    go = threading.Event()
    slow = ColumnFn()(lambda cost: go.wait(60) and cost)
    future = select_nb(slow(ads.cost), where=ads.adId == 3, nest=True)
    try:
        assert (future.status(), future.done) == ("active", False)
        with pytest.raises(RuntimeError, match="still running"):
            _ = future.table
        assert len(select(ads.site, where=ads)) == 4
    finally:
        go.set()
    assert list(future.wait()) == list(future.table) == [(4,)]
    assert (future.status(), future.done) == ("ready", True)
    name = future.table._name
    future.purge()
    assert (future.status(), Table.from_tag(name)) == ("unknown", None)


def test_a_future_that_fails(ads):
    future = select(h_cardinality(ads.site), where=ads, block=False)
    with pytest.raises(DatabaseError):
        future.wait()
    assert future.status() == "dead"
    with pytest.raises(TypeError, match="nest=True"):
        _ = future.table


def test_tables_that_sql_made(sql):
    sql("""CREATE TABLE w (k string, n int, price double, ok boolean, day date)
        STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:n,f:price,f:ok,f:day')""")
    w = Table.from_tag("w")
    lines = [
        '{"k": "a", "n": 0, "price": 1.5, "ok": true, "day": "2014-01-02"}',
        '{"k": "b", "price": 2}',
    ]
    insert(w, streams=[lines])
    assert sorted(w) == [("a", 0, 1.5, True, datetime.date(2014, 1, 2)), ("b", None, 2, None, None)]
    assert list(select(h_sum(w.price), h_sum(w.ok), where=w)) == [(3.5, 1)]
    assert list(select(w.k, day(w.day), where=(w.ok == 1) & (w.day > "2014-01-01"))) == [("a", 2)]
    assert list(select(w.k, where=w.n != 0)) == [("b",)]
    sql("CREATE DATABASE other")
    sql("CREATE VIEW other.v AS SELECT k AS tag FROM w WHERE n IS NULL")
    view = Table.from_tag("other.v")
    assert list(select(*star(view), where=view.tag > "a")) == [("b",)]


def test_settings(tmp_path, folder):
    (tmp_path / ".hustle").write_text(f"server: {tmp_path / 'from-file'}\ndump: true\nnest: true\n")
    overrides.update(dump=False, nest=False)
    settings = Settings(nest=True, max_cores=4)
    assert (settings["dump"], settings["nest"]) == (False, True)
    t = Table.create("t", ["a"])
    assert (tmp_path / "from-file").is_dir()
    assert Table.from_tag("t", server="disco://localhost") is None
    assert folder.is_dir()
    overrides["server"] = "disco://cluster"
    assert list(t) == []
    with pytest.raises(ValueError, match="Disco cluster"):
        Table.from_tag("t")


def test_through_a_server(server):
    overrides["server"] = f"colonnade://{server.host}:{server.ports['http']}"
    t = Table.create("t", ["index int day", "index site"], partition="day")
    insert(t, streams=[['{"day": 1, "site": "a"}', '{"day": "2", "site": "b"}']])
    upper = ColumnFn()(str.upper)
    nested = select_nb(t.day, upper(t.site), where=t.day << [1, 2], order_by=0, nest=True).wait()
    assert list(nested) == [(1, "A"), (2, "B")]
