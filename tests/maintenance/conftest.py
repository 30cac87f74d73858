import pytest
from maintenance_support import unpack


@pytest.fixture
def full(colonnade, tmp_path):
    """`colonnade`, on a database that has every kind of table."""
    unpack(tmp_path / "stored")
    # Unlike the stored folder, this has its external table in its own warehouse.
    colonnade.run("restore", tmp_path / "stored" / "backups")
    return colonnade


@pytest.fixture
def backups(tmp_path):
    return tmp_path / "backups"
