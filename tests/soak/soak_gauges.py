"""What a server uses, and whether that grows."""

import contextlib
import os
import re
from pathlib import Path

MIB = 2**20


def disk_bytes(folder):
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += os.lstat(Path(parent, name)).st_blocks * 512
    return total


def open_files(pid):
    """What each descriptor names. The store's table files are left out: it bounds them itself."""
    names = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            names.append(os.readlink(link))
    return [name for name in names if not name.endswith(".sst")]


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def usage(server):
    pid = server.process.pid
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return {
        "memory MiB": int(status["RssAnon"]) * 1024 / MIB,
        "disk MiB": disk_bytes(server.db) / MIB,
        "files": len(open_files(pid)),
        "mapped files": Path(f"/proc/{pid}/maps").read_text().count(str(server.db)),
        "threads": int(status["Threads"]),
    }


def grew(values, by=0.1):
    """Whether the last third lies more than `by` above the middle one. The first fills caches."""
    third = len(values) // 3
    return sum(values[-third:]) > (1 + by) * sum(values[-2 * third : -third])
