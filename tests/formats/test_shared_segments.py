"""A database whose manifests have format version 3 must open, whole, and take writes."""

import tarfile
from pathlib import Path

ARCHIVE = Path(__file__).parent / "shared_segments" / "database.tar.xz"


def test_it_is_whole_and_takes_writes(colonnade):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(colonnade.db.parent, filter="data")
    visits = [[str(n), "NULL", str(n % 50)] for n in range(100) if n % 50 > 1]
    assert colonnade.sql("SELECT * FROM visits ORDER BY n") == [*visits, ["100", "own", "2"]]
    names = sorted([f"day={day}"] for day in range(1, 50))
    assert colonnade.sql("SHOW PARTITIONS visits") == names
    script = """INSERT OVERWRITE TABLE visits PARTITION (day = 2) SELECT 7, 'new';
                SELECT * FROM visits WHERE day < 3"""
    assert colonnade.sql(script) == [["7", "new", "2"]]
    assert colonnade.run("check").stdout == ""
