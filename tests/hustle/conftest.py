import json

import pytest
from colonnade import Table, connect, disconnect, insert
from colonnade.core.settings import overrides


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The default database, with no settings from outside the test."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("COLONNADE_DB", str(tmp_path / "db"))
    yield tmp_path / "db"
    disconnect()
    overrides.clear()


@pytest.fixture
def sql(folder):
    with connect(folder) as connection:
        yield connection.execute


@pytest.fixture
def make():
    """Returns make(name, columns, rows, partition) -> Table."""

    def make_table(name, columns, rows, partition=None):
        table = Table.create(name, columns, partition=partition)
        names = [column.split()[-1] for column in columns]
        lines = [json.dumps(dict(zip(names, row, strict=True))) for row in rows]
        assert insert(table, streams=[lines])[1] == len(rows)
        return table

    return make_table


@pytest.fixture
def ads(make):
    columns = ["index string date", "index trie site", "index int adId", "uint cost"]
    rows = [
        ("2014-01-10", "a.com", 1, 1000),
        ("2014-01-10", "b.com", 2, 2500),
        ("2014-01-11", "a.com", 2, 30),
        ("2014-02-12", "c.org", 3, 4),
    ]
    return make("Ads", columns, rows, partition="date")


@pytest.fixture
def owners(make):
    return make(
        "owners", ["string site", "owner"], [("a.com", "Ann"), ("c.org", "Cy"), ("z", "Zo")]
    )
