"""What analysts ask of a table of flights.

Each answer has one right order. No sort key is ever NULL, which the engines place differently.
"""

from bench.live.data import COLUMNS, TEXT_VALUES

# {column} marks a number, which a table of strings has to cast.
QUERIES = {
    "key_range": "SELECT count(*), min({id}), max({id}) FROM flights",
    "wide_filter": """
        SELECT count(*), sum({distance}), avg({arr_delay}) FROM flights
        WHERE {dep_delay} < 15 AND {distance} > 300""",
    "narrow_filter": """
        SELECT count(*), avg({arr_delay}), max({arr_delay}) FROM flights
        WHERE carrier = 'UA' AND origin = 'SFO' AND {dep_delay} > 60""",
    "one_summer": """
        SELECT origin, count(*) AS n, avg({dep_delay}) FROM flights
        WHERE {year} = 2019 AND {month} BETWEEN 6 AND 8
        GROUP BY origin ORDER BY n DESC, origin LIMIT 10""",
    "in_list": """
        SELECT dest, count(*), avg({air_time}) FROM flights
        WHERE dest IN ('LAX', 'SFO', 'SEA', 'LAS', 'PHX') AND carrier <> 'WN'
        GROUP BY dest ORDER BY dest""",
    "like": "SELECT count(*), sum({distance}) FROM flights WHERE tailnum LIKE 'N5%A'",
    "by_carrier": """
        SELECT carrier, count(*), avg({dep_delay}), max({arr_delay}) FROM flights
        GROUP BY carrier ORDER BY carrier""",
    "by_month": """
        SELECT {year} AS y, {month} AS m, count(*), count(*) - count(dep_delay), sum({distance})
        FROM flights GROUP BY {year}, {month} ORDER BY y, m""",
    "three_keys": """
        SELECT {year} AS y, carrier, origin, count(*) AS n, sum({air_time}) FROM flights
        GROUP BY {year}, carrier, origin ORDER BY n DESC, y, carrier, origin LIMIT 25""",
    "top_routes": """
        SELECT origin, dest, count(*) AS n, avg({arr_delay}) FROM flights
        GROUP BY origin, dest ORDER BY n DESC, origin, dest LIMIT 20""",
    "top_aircraft": """
        SELECT tailnum, sum({distance}) AS miles FROM flights
        GROUP BY tailnum ORDER BY miles DESC, tailnum LIMIT 10""",
    "many_groups": """
        SELECT tailnum, dest, count(*) AS n, sum({distance}) FROM flights
        GROUP BY tailnum, dest ORDER BY n DESC, tailnum, dest LIMIT 10""",
    "fleet_sizes": """
        SELECT carrier, count(DISTINCT tailnum) FROM flights GROUP BY carrier ORDER BY carrier""",
    "distinct_counts": """
        SELECT count(DISTINCT {flight}), count(DISTINCT dest) FROM flights
        WHERE {arr_delay} > 30""",
    "late_by_hour": """
        SELECT {hour} AS h, count(*), sum(CASE WHEN {arr_delay} > 15 THEN 1 ELSE 0 END),
          avg(CASE WHEN {dep_delay} > 0 AND {distance} > 1000 THEN {arr_delay} END)
        FROM flights GROUP BY {hour} ORDER BY h""",
    "arithmetic": """
        SELECT carrier, avg({dep_delay} - {arr_delay}), avg({distance} / {air_time} * 60)
        FROM flights WHERE {air_time} > 0 GROUP BY carrier ORDER BY carrier""",
    "histogram": """
        SELECT band, count(*) FROM (
          SELECT CASE WHEN dep_delay IS NULL THEN 'cancelled' WHEN {dep_delay} <= 0 THEN 'on time'
            WHEN {dep_delay} <= 60 THEN 'late' ELSE 'very late' END AS band FROM flights) bands
        GROUP BY band ORDER BY band""",
    "having": """
        SELECT carrier, {flight} AS f, count(*) AS n FROM flights GROUP BY carrier, {flight}
        HAVING count(*) >= 30 AND avg({arr_delay}) > 10 ORDER BY n DESC, carrier, f LIMIT 50""",
    "worst_delays": """
        SELECT {id} AS k, carrier, origin, dest, {arr_delay} AS delay FROM flights
        WHERE arr_delay IS NOT NULL ORDER BY delay DESC, k LIMIT 20""",
    "one_aircraft": f"""
        SELECT {{id}} AS k, origin, dest, {{dep_delay}} FROM flights
        WHERE tailnum = '{TEXT_VALUES["tailnum"][700]}' ORDER BY k DESC LIMIT 20""",
}


def query_text(name: str, cast: bool = False) -> str:
    numbers = {c: f"CAST({c} AS INT)" if cast else c for c in COLUMNS if c not in TEXT_VALUES}
    return " ".join(QUERIES[name].format(**numbers).split())
