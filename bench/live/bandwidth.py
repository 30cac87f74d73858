"""How near the scans come to the speed of memory."""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from bench.harness.engines import Colonnade
from bench.harness.measure import interleaved, seconds_of
from bench.harness.report import Report
from bench.live.data import COLUMNS
from bench.live.queries import query_text
from bench.live.workspace import Workspace, text_for

# Each unpacks all of every column that it names.
FULL_SCANS = ("wide_filter", "in_list", "histogram", "by_carrier", "top_aircraft", "arithmetic")
MEMORY_BYTES = 2**30


def memory_bytes_a_second(threads: int, repeats: int) -> float:
    shares = np.array_split(np.ones(MEMORY_BYTES // 8, np.int64), threads)
    with ThreadPoolExecutor(threads) as pool:
        times = [seconds_of(lambda: list(pool.map(np.max, shares))) for _ in range(repeats)]
    return MEMORY_BYTES / min(times)


def measure_bandwidth(work: Workspace, report: Report) -> None:
    limit = memory_bytes_a_second(work.threads, work.repeats)
    mapping = work.ours[0]
    lines = []
    with Colonnade(work.colonnade(mapping), work.threads) as engine:

        def count(what: str) -> int:
            return int(engine.run(f"SELECT count({what}) FROM flights").rows[0][0])

        for query in filter(work.queries.__contains__, FULL_SCANS):
            columns = set(re.findall(r"\w+", query_text(query))) & set(COLUMNS)
            bits = sum(math.ceil(math.log2(count(f"DISTINCT {name}"))) for name in columns)
            run = {query: partial(engine.run, text_for(mapping, query))}
            rate = count("*") * bits / 8 / interleaved(run, work.repeats)[query].seconds
            lines.append([query, str(bits), f"{rate / 1e9:.1f}", f"{rate / limit:.0%}"])
    note = (
        f"NumPy reads memory at {limit / 1e9:.1f} GB/s on these threads. A column counts as the "
        "fewest bits that can number its values."
    )
    report.table("Scans beside memory", ["Query", "Bits a row", "GB/s", "Of memory's"], lines, note)
