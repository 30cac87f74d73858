"""The queries of Hustle's guide, and selective filters, as each engine writes them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl
from colonnade import h_count, h_sum, select, star
from polars import col

from bench.python.impressions import DATES, SITES, Impressions


@dataclass(frozen=True)
class Query:
    ours: Callable[[], Any]
    sql: str
    polars: pl.LazyFrame | None = None
    is_sorted: bool = False
    any_rows: bool = False
    """Whether engines may rightly give different rows."""


def nested_query(imps: Any, frame: pl.LazyFrame) -> Query:
    return Query(
        lambda: select(
            imps.ad_id, imps.date, imps.cpm_millis, where=imps.date > "2014-01-15", nest=True
        ),
        "SELECT ad_id, date, cpm_millis FROM imps WHERE date > '2014-01-15'::dates",
        frame.filter(col("date") > "2014-01-15").select("ad_id", "date", "cpm_millis"),
    )


def guide_queries(tables: dict[str, Any], frames: dict[str, pl.LazyFrame]) -> dict[str, Query]:
    """Both have `imps`, `pix`, and `late`, which is the table that `nested_query` makes."""
    imps, pix, late = tables["imps"], tables["pix"], tables["late"]
    impressions, pixels = frames["imps"], frames["pix"]
    three, names = (imps.ad_id, imps.date, imps.cpm_millis), ["ad_id", "date", "cpm_millis"]
    three_sql = "SELECT ad_id, date, cpm_millis FROM imps"
    day, day_sql = DATES[-1], f"date = '{DATES[-1]}'::dates"
    one_day = impressions.filter(col("date") == day)
    google = impressions.filter(col("site_id") == "google.com")
    google_sql = "imps.site_id = 'google.com'::site_ids"
    total = col("cpm_millis").cast(pl.Int64).sum()
    return {
        "Filter": Query(
            lambda: select(*three, where=(imps.date > "2014-01-22") & (imps.ad_id == 30010)),
            f"{three_sql} WHERE date > '2014-01-22'::dates AND ad_id = 30010",
            impressions.filter(col("date") > "2014-01-22", col("ad_id") == 30010).select(names),
        ),
        "Join, group, top 15": Query(
            lambda: select(
                imps.ad_id,
                imps.date,
                h_sum(pix.amount),
                h_count(),
                where=((imps.date < "2014-01-13") & (imps.ad_id == 30010), pix.date < "2014-01-13"),
                join=(imps.site_id, pix.site_id),
                order_by=(imps.date, "amount"),
                desc=True,
                limit=15,
            ),
            """SELECT ad_id, imps.date, sum(amount)::BIGINT, count(*)
            FROM imps JOIN pix USING (site_id)
            WHERE imps.date < '2014-01-13'::dates AND ad_id = 30010
            AND pix.date < '2014-01-13'::dates GROUP BY 1, 2 ORDER BY 2 DESC, 3 DESC LIMIT 15""",
            impressions.filter(col("date") < "2014-01-13", col("ad_id") == 30010)
            .join(pixels.filter(col("date") < "2014-01-13"), on="site_id")
            .group_by("ad_id", "date")
            .agg(col("amount").cast(pl.Int64).sum(), pl.len())
            .sort("date", "amount", descending=True)
            .head(15),
            is_sorted=True,
        ),
        "Every column": Query(
            lambda: select(*star(imps), where=imps.date == day),
            f"SELECT {', '.join(c.name for c in star(imps))} FROM imps WHERE {day_sql}",
            one_day.select(c.name for c in star(imps)),
        ),
        "Group by date and site": Query(
            lambda: select(
                imps.date,
                imps.site_id,
                h_sum(imps.cpm_millis),
                where=imps.date > "2014-01-15",
                order_by="date",
            ),
            """SELECT date, site_id, sum(cpm_millis)::BIGINT FROM imps
            WHERE date > '2014-01-15'::dates GROUP BY 1, 2 ORDER BY 1, 2""",
            impressions.filter(col("date") > "2014-01-15")
            .group_by("date", "site_id")
            .agg(total)
            .sort("date", "site_id"),
            is_sorted=True,
        ),
        "One column *": Query(
            lambda: select(imps.date, where=imps.date == day),
            f"SELECT date FROM imps WHERE {day_sql}",
            one_day.select("date"),
        ),
        "One site": Query(
            lambda: select(imps.date, where=imps.site_id == "google.com"),
            f"SELECT date FROM imps WHERE {google_sql}",
            google.select("date"),
        ),
        "Site and price": Query(
            lambda: select(
                imps.date, where=(imps.site_id == "google.com") & (imps.cpm_millis > 100)
            ),
            f"SELECT date FROM imps WHERE {google_sql} AND cpm_millis > 100",
            google.filter(col("cpm_millis") > 100).select("date"),
        ),
        "Concatenation": Query(
            lambda: select(imps.date, pix.site_id, where=(imps.site_id == "google.com", pix)),
            f"""SELECT date, NULL AS site_id FROM imps WHERE {google_sql}
            UNION ALL SELECT NULL, site_id FROM pix""",
            pl.concat([google.select("date"), pixels.select("site_id")], how="diagonal"),
        ),
        "In": Query(
            lambda: select(*three, where=imps.ad_id << [1000, 1005]),
            f"{three_sql} WHERE ad_id IN (1000, 1005)",
            impressions.filter(col("ad_id").is_in([1000, 1005])).select(names),
        ),
        "Not in *": Query(
            lambda: select(*three, where=(imps.ad_id >> [1000, 1005]) & (imps.date == day)),
            f"{three_sql} WHERE ad_id NOT IN (1000, 1005) AND {day_sql}",
            one_day.filter(~col("ad_id").is_in([1000, 1005])).select(names),
        ),
        "Join on token": Query(
            lambda: select(
                imps.date,
                pix.site_id,
                where=(imps.site_id == "google.com", pix.site_id == "yahoo.com"),
                join="token",
            ),
            f"""SELECT imps.date, pix.site_id FROM imps JOIN pix USING (token)
            WHERE {google_sql} AND pix.site_id = 'yahoo.com'::site_ids""",
            google.select("date", "token")
            .join(pixels.filter(col("site_id") == "yahoo.com"), on="token")
            .select("date", "site_id"),
        ),
        "Sort *": Query(
            lambda: select(*three, where=imps.date == day, order_by=("date", 2)),
            f"{three_sql} WHERE {day_sql} ORDER BY 2, 3, 1",
            one_day.select(names).sort("date", "cpm_millis", "ad_id"),
            is_sorted=True,
        ),
        "Sort by a sum": Query(
            lambda: select(imps.ad_id, imps.date, h_sum(imps.cpm_millis), where=imps, order_by=2),
            "SELECT ad_id, date, sum(cpm_millis)::BIGINT FROM imps GROUP BY 1, 2 ORDER BY 3, 1, 2",
            impressions.group_by("ad_id", "date").agg(total).sort("cpm_millis", "ad_id", "date"),
            is_sorted=True,
        ),
        "Distinct": Query(
            lambda: select(*three, where=imps, distinct=True),
            "SELECT DISTINCT ad_id, date, cpm_millis FROM imps",
            impressions.select(names).unique(),
        ),
        "Limit": Query(
            lambda: select(*three, where=imps, limit=50),
            f"{three_sql} LIMIT 50",
            impressions.select(names).head(50),
            any_rows=True,
        ),
        "Nested: distinct": Query(
            lambda: select(late.ad_id, where=late, distinct=True),
            "SELECT DISTINCT ad_id FROM late",
            frames["late"].select("ad_id").unique(),
        ),
        "Nested: sum for one ad": Query(
            lambda: select(late.date, h_sum(late.cpm_millis), where=late.ad_id == 1015),
            "SELECT date, sum(cpm_millis)::BIGINT FROM late WHERE ad_id = 1015 GROUP BY 1",
            frames["late"].filter(col("ad_id") == 1015).group_by("date").agg(total),
        ),
        "Sum by date": Query(
            lambda: select(imps.date, h_sum(imps.cpm_millis), where=imps),
            "SELECT date, sum(cpm_millis)::BIGINT FROM imps GROUP BY 1",
            impressions.group_by("date").agg(total),
        ),
    }


def selective_queries(imps: Any, data: Impressions) -> dict[str, Query]:
    tokens = data.tokens[:20].to_pylist()
    rare_site, ads = SITES[len(SITES) // 2], [30010, 30020, 30030]

    def rows(condition: Callable[[], Any], where: str) -> Query:
        return Query(
            lambda: select(imps.date, imps.time, imps.cpm_millis, where=condition()),
            f"SELECT date, time, cpm_millis FROM imps WHERE {where}",
        )

    return {
        "One token": rows(lambda: imps.token == tokens[0], f"token = '{tokens[0]}'"),
        "20 tokens": rows(lambda: imps.token << tokens, f"token IN {tuple(tokens)}"),
        "One ad": rows(lambda: imps.ad_id == ads[0], f"ad_id = {ads[0]}"),
        "A rare site": rows(
            lambda: imps.site_id == rare_site, f"site_id = '{rare_site}'::site_ids"
        ),
        "An ad on a site": rows(
            lambda: (imps.ad_id == ads[0]) & (imps.site_id == "google.com"),
            f"ad_id = {ads[0]} AND site_id = 'google.com'::site_ids",
        ),
        "Totals of three ads": Query(
            lambda: select(h_count(), h_sum(imps.cpm_millis), where=imps.ad_id << ads),
            f"SELECT count(*), sum(cpm_millis)::BIGINT FROM imps WHERE ad_id IN {tuple(ads)}",
        ),
    }
