import random
from types import MappingProxyType

import colonnade
import pytest


def test_against_a_model(db):
    table, model = db.create_table("t", ["a", "ab"]), {}
    chance = random.Random(6)
    keys = [bytes([first, second]) for first in (0, 97, 255) for second in (0, 97, 255)]
    columns = [b"a:", b"a:b:", b"ab::", b"ab:\xff"]
    for _ in range(60):
        with table.batch(sync=False) as batch:
            for key in chance.choices(keys, k=4):
                row, chosen = model.setdefault(key, {}), chance.sample(columns, 2)
                doomed = chance.choice([None, [b"a"], chosen, *[[]] * 5])
                batch.delete(key, doomed)
                for column in list(row):
                    if doomed is None or column in doomed or column.split(b":")[0] in doomed:
                        del row[column]
                cells = {column: chance.randbytes(2) for column in chosen[: chance.randrange(3)]}
                batch.put(key, cells)
                row.update(cells)
        rows = sorted((key, row) for key, row in model.items() if row)
        low, high = sorted(chance.sample(keys, 2))
        assert table.row(low) == model.get(low, {})
        assert table.rows(keys[::-1]) == rows[::-1]
        assert list(table.scan(batch_size=2, limit=5)) == rows[:5]
        assert list(table.scan(low, high)) == [r for r in rows if low <= r[0] < high]
        backwards = list(table.scan(high, low, reverse=True))
        assert backwards == [r for r in rows[::-1] if low < r[0] <= high]
        backwards = list(table.scan(row_prefix=low[:1], reverse=True))
        assert backwards == [r for r in rows[::-1] if r[0][0] == low[0]]


def test_versions(db):
    table = db.create_table("t", {"f": {"max_versions": 2}, "g": None})
    for time in 10, 20, 30:
        table.put("é", MappingProxyType({"f:q": str(time), "g:q": bytearray(b"x")}), time)
    assert table.cells("é".encode(), "f:q", include_timestamp=True) == [(b"30", 30), (b"20", 20)]
    assert table.row("é", ["f"], timestamp=30) == {b"f:q": b"20"}
    table.delete("é", ["f:q"], timestamp=20)
    assert table.cells("é", "f:q") == [b"30"]
    assert table.families()["f"]["max_versions"] == 2
    assert list(table.scan(filter="ValueFilter(=, 'binary:x')")) == [("é".encode(), {b"g:q": b"x"})]
    assert db.execute("SELECT count(*) FROM cells('t')").fetchone() == (2,)


def test_counters(db):
    table = db.create_table("t", ["f"])
    assert (table.counter_get("r", "f:n"), table.counter_dec("r", "f:n", 3)) == (0, -3)
    table.counter_set("r", "f:n", -7)
    assert (table.counter_inc("r", "f:n"), table.counter_get("r", "f:n")) == (-6, -6)
    table.put("r", {"f:n": "1"})
    with pytest.raises(colonnade.DataError, match="8 bytes"):
        table.counter_get("r", "f:n")


def test_batches(db):
    table = db.create_table("t", ["f"])
    with pytest.raises(KeyError), table.batch(transaction=True) as batch:
        batch.put("a", {"f:q": "1"})
        raise KeyError
    with pytest.raises(colonnade.NotFoundError), table.batch() as batch:
        batch.put("a", {"f:q": "1"})
        batch.put("b", {"unknown:q": "1"})
    assert list(table.scan()) == []
    batch = table.batch(batch_size=2)
    for key in "abc":
        batch.put(key, {"f:q": "1"})
    assert [key for key, _ in table.scan()] == [b"a", b"b"]


def test_catalog(db):
    table = db.create_table("t", ["f"])
    assert db.tables() == ["t"]
    db.delete_table("t")
    for call in lambda: db.table("t"), lambda: table.row("r"):
        with pytest.raises(colonnade.NotFoundError):
            call()


def test_bad_arguments(local):
    table = local.create_table("t", ["f"])
    for call, error, message in [
        (lambda: table.put("r", {"f:q": 1}), TypeError, "value must be bytes or str, not int"),
        (lambda: table.put(None, {"f:q": ""}), TypeError, "key must be bytes or str"),
        (lambda: table.put("r", {"f": ""}), colonnade.ProgrammingError, "family:qualifier"),
        (lambda: table.row("r", "f:q"), TypeError, "list of columns"),
        (lambda: table.scan("a", row_prefix="a"), TypeError, "row_prefix"),
        (lambda: table.scan(filter="Nonsense()"), colonnade.DatabaseError, "Nonsense"),
        (lambda: local.create_table("u", {"f": {"ttl": 1}}), ValueError, "time_to_live"),
    ]:
        with pytest.raises(error, match=message):
            call()
