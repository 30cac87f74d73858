"""Prints a made-up web server log for the HQL tutorial: python examples/access_log.py [LINES]

Every run prints the same lines. Popular pages repeat, as in a real log.
"""

import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta

HOSTS = ["www.example.com", "events.example.org", "news.example.net"]
CITIES = ["austin", "boston", "denver", "fresno", "omaha", "reno", "tampa", "tucson"]
ACTS = ["ballet", "brass-band", "circus", "comedy-night", "film-club", "jazz-trio", "opera"]
REFERRERS = ["search.example.com/results", "mail.example.com/inbox", "blog.example.org/weekend"]
CODES = ["200"] * 94 + ["304"] * 3 + ["404"] * 2 + ["500"]
PAGES = 20_000
START = datetime(2026, 3, 2, 9)


def page(number: int) -> str:
    host, city, act = (names[number % len(names)] for names in (HOSTS, CITIES, ACTS))
    return f"{host}/{city}/shows/{10_000 + number}-{act}"


def lines(count: int) -> Iterator[str]:
    # Only random() is promised to give the same numbers in every Python.
    draw = random.Random(1).random
    yield "# rowkey\tdate\trefer-url\thttp-code\n"
    for line in range(count):
        visited = page(int(PAGES * draw() ** 2))
        date = START + timedelta(seconds=line // 4)
        from_inside = draw() < 0.5
        referrer = page(int(PAGES * draw())) if from_inside else REFERRERS[int(3 * draw())]
        yield f"{visited}\t{date}\t{referrer}\t{CODES[int(len(CODES) * draw())]}\n"


if __name__ == "__main__":
    sys.stdout.writelines(lines(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000))
