"""Hustle's own fixtures and guide, if ../shared has them."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from colonnade import Table, h_count, h_sum, insert, select

SHARED = Path(__file__).parents[3] / "shared"
DATA = SHARED / "data" / "hustle"

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="../shared/data/hustle is absent")


@pytest.fixture
def imps():
    def add_site(record):
        record["site_id"] = urlsplit(record["url"]).hostname.removeprefix("www.")

    # The guide has three spellings of the price.
    numbers = [
        "@cpm_millis",
        "@cpm_mills",
        "@cpm_micros",
        "+#ad_id",
        "!click",
        "!impression",
        "!conversion",
    ]
    table = Table.create(
        "imps", fields=["=$token", "+site_id", "+$date", *numbers], partition="date"
    )
    assert insert(table, File=DATA / "imps.json", preprocess=add_site)[1] == 200
    return table


@pytest.fixture
def pix():
    fields = ["=$token", "+site_id", "+$date", "@amount", "!isActive"]
    table = Table.create("pix", fields=fields, partition="date")
    assert insert(table, File=DATA / "pixel.json")[1] == 500
    return table


def test_known_answers(imps, pix):
    ips = Table.create("ips", ["index uint32 ip", "index trie16 exchange_id"])
    insert(ips, File=DATA / "ip.json")
    bits = imps.click, imps.impression, imps.conversion
    assert list(select(*map(h_sum, bits), where=imps)) == [(21, 174, 5)]
    conditions = imps.date == "2014-01-27", pix.isActive == 1, ips.exchange_id == "Adx"
    assert [list(select(h_count(), where=each)) for each in conditions] == [
        [(10,)],
        [(234,)],
        [(29,)],
    ]


def test_the_guides_queries(imps, pix):
    guide = (SHARED / "sources" / "hustle-query-guide.txt").read_text()
    examples = re.findall(r"^(?:>>> )?((?:\w+ = )?select\((?:.*,\n)*.+\))$", guide, re.MULTILINE)
    names = {"imps": imps, "impressions": imps, "pix": pix, "pixels": pix}
    exec("from colonnade import *", names)
    assert len(examples) == 26
    for example in examples:
        # This one selects from a nested table, and by a slip filters another.
        if example.startswith("select(late_jan_imps.date"):
            with pytest.raises(ValueError, match="not in where"):
                exec(example, names)
        else:
            exec(example, names)
    assert len(list(names["q4"])) == 500
