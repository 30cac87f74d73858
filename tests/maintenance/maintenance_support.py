"""The stored database that has every kind of table, and what it must answer."""

import copy
import re
import tarfile
from pathlib import Path

from hql_support import Hql

ARCHIVE = Path(__file__).parents[1] / "formats" / "release_0_3" / "database.tar.xz"
NUMBERS = [f"{n}|{n} is a number that takes up room, as does {n * n}" for n in range(990)]
ANSWERS = {
    "SELECT * FROM stock ORDER BY id": ["a|9", "c|3"],
    "SELECT * FROM sales ORDER BY day": ["apple|[1,2]|NULL|2024-01-01", "fig|[3]|NULL|2024-01-02"],
    "SELECT * FROM figs": ["fig|2024-01-02"],
    "SELECT * FROM numbers ORDER BY n": NUMBERS,
    "SELECT * FROM numbers WHERE n IN (7, 995)": [NUMBERS[7]],
    "SELECT * FROM mapped_numbers ORDER BY n": NUMBERS,
    "SHOW PARTITIONS logs": ["day=1", "day=2"],
    "SELECT * FROM site.views ORDER BY page": ["Help|4", "Home|2", "Shop|9"],
}
LOGS = ["started|1", "stopped|2"]
APPLE = ["apple f:price 20 2", "apple f:price 10 1"]
LONG_ROW = [f"long g:{n:04} 10 x" for n in range(1, 1101)]


def unpack(folder):
    """Makes FOLDER/db, and FOLDER/backups with one backup of it."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="tar")


def at(colonnade, db):
    """A copy of `colonnade` that works on another folder, or through a URL."""
    other = copy.copy(colonnade)
    other.db, other.cluster = db, None
    return other


def rows(colonnade, script):
    return ["|".join(row) for row in colonnade.sql(script)]


def cells(colonnade, script):
    pattern = r"(\S+) +column=(\S+), timestamp=(\d+), value=(.*)"
    return [" ".join(cell) for cell in re.findall(pattern, colonnade.hbase(script))]


def assert_whole(colonnade):
    """Reads everything but the external table's files, and changes nothing."""
    assert rows(colonnade, ";".join(ANSWERS)) == [row for some in ANSWERS.values() for row in some]
    (moment,) = rows(colonnade, "SELECT * FROM moment")
    past = f"SELECT * FROM stock FOR SYSTEM_TIME AS OF '{moment}' ORDER BY id"
    assert rows(colonnade, past) == ["a|1", "b|2", "c|3"]
    assert cells(colonnade, "scan 'shop:items', VERSIONS => 5") == APPLE + LONG_ROW
    assert Hql(colonnade)(
        "SELECT title FROM Pages WHERE title = 'News'; "
        "SELECT tag FROM Pages WHERE Exists(tag:lang); SELECT visits FROM Pages"
    ) == ["news title News", "home tag:lang en", "home visits 5"]
    assert colonnade.run("user list").stdout == "ann\tadmin\nbob\tread:shop\n"


def assert_hidden_parts_whole(colonnade):
    """Brings out the snapshot, the disabled table and the tablespace's older version."""
    script = "clone_snapshot 'with_figs', 'copy'; scan 'copy', VERSIONS => 5; enable 'closed'"
    assert cells(colonnade, f"{script}; scan 'closed'") == [
        *APPLE,
        "fig f:price 10 7",
        "r f:q 10 kept",
    ]
    colonnade.run("tablespace rollback", "site")
    assert rows(colonnade, "SELECT n FROM site.views WHERE page = 'Home'") == ["1"]


def files_in(folder):
    """Each file's bytes, by its path within the folder."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def flip(path, offset=None):
    """Changes one bit in place, by default in the middle."""
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2 if offset is None else offset)
        byte = file.read(1)[0]
        file.seek(-1, 1)
        file.write(bytes([byte ^ 1]))
