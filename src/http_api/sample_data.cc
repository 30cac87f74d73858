#include <array>

#include "base/error.h"
#include "http_api/fields.h"
#include "http_api/replies.h"
#include "http_api/routes.h"
#include "http_api/script_session.h"
#include "sql/parse/literals.h"

namespace colonnade::http_api {
namespace {

constexpr std::array<std::string_view, 2> kSampleTables = {"carriers", "flights"};

// Each flight's details are digits of the MD5 of its number, so they are the same everywhere.
constexpr std::array<std::string_view, 5> kSampleStatements = {
    R"(CREATE TABLE carriers (carrier STRING, name STRING) COMMENT 'Made-up airlines')",
    R"(INSERT INTO carriers VALUES ('AU', 'Aurora Air'), ('BR', 'Blue Ridge'), ('CS', 'Coastline'),
         ('KE', 'Kestrel'), ('MD', 'Meridian'), ('PR', 'Prairie Express'), ('TW', 'Tradewind'))",
    R"(CREATE TABLE flights (
         id STRING, flight_date DATE, hour INT, carrier STRING, origin STRING, dest STRING,
         distance INT, dep_delay INT, arr_delay INT)
       COMMENT 'Made-up flights. Edit a cell, and SQL sees it at once.'
       STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
       WITH SERDEPROPERTIES ('hbase.columns.mapping' =
         ':key,plan:date,plan:hour,plan:carrier,plan:origin,plan:dest,plan:distance,delay:dep,delay:arr'))",
    R"(CREATE TEMPORARY MACRO draw(n INT, place INT)
         CAST(conv(substr(md5(CAST(n AS STRING)), 4 * place + 1, 4), 16, 10) AS DOUBLE) / 65536)",
    R"(WITH numbers AS (
         SELECT 100 * a.pos + b.pos AS n
         FROM (SELECT posexplode(split(space(999), ' ')) AS (pos, blank)) a
         CROSS JOIN (SELECT posexplode(split(space(99), ' ')) AS (pos, blank)) b),
       draws AS (
         SELECT n, date_add(DATE '2024-01-01', CAST(n * 366 / 100000 AS INT)) AS flight_date,
           CAST(6 + 17 * draw(n, 0) AS INT) AS hour, CAST(1 + 7 * pow(draw(n, 1), 1.5) AS INT) AS airline,
           CAST(1 + 3 * draw(n, 2) AS INT) AS source, CAST(1 + 8 * draw(n, 3) AS INT) AS target,
           -ln(1 - draw(n, 4)) AS luck, draw(n, 5) AS wind, draw(n, 6) < 0.015 AS cancelled
         FROM numbers),
       trips AS (
         SELECT *, elt(airline, 'MD', 'AU', 'TW', 'CS', 'KE', 'BR', 'PR') AS carrier,
           if(cancelled, NULL, CAST(luck * (hour - 4) * (0.8 + airline * 3 % 7 / 6)
             * (1 + 0.3 * cos((month(flight_date) - 1) * pi() / 3)) - 8 AS INT)) AS dep_delay
         FROM draws)
       INSERT INTO flights
       SELECT concat(flight_date, '|', carrier, lpad(CAST(n % 1000 AS STRING), 3, '0')),
         flight_date, hour, carrier, elt(source, 'EWR', 'JFK', 'LGA'),
         elt(target, 'BOS', 'CLT', 'ORD', 'ATL', 'MIA', 'DEN', 'SEA', 'SFO'),
         CAST(elt(target, '187', '541', '733', '760', '1089', '1620', '2410', '2580') AS INT) + 5 * source,
         dep_delay, dep_delay + CAST(40 * wind - 24 AS INT)
       FROM trips)",
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kSampleQueries = {{
    {"Delay by airline",
     R"(SELECT c.name, round(avg(f.arr_delay), 1) AS mean_delay, count(*) AS flights
FROM flights f JOIN carriers c ON f.carrier = c.carrier
GROUP BY c.name
ORDER BY mean_delay DESC;)"},
    {"Delay through the day", R"(SELECT hour, round(avg(dep_delay), 1) AS mean_delay
FROM flights
GROUP BY hour
ORDER BY hour;)"},
    {"The latest flights", R"(SELECT id, origin, dest, dep_delay, arr_delay
FROM flights
ORDER BY arr_delay DESC
LIMIT 100;)"},
}};

void CreateSample(Service& service, const HttpCall& call) {
  constexpr uint32_t kVersions = 10;
  const std::string database =
      Fields(JsonBody(call), {"database"}).Text("database").value_or(std::string(kDefaultDatabase));
  call.access.Require(Right::kAdmin, database);
  Warehouse& warehouse = service.instance().warehouse();
  for (const std::string_view table : kSampleTables) {
    const TableName name{database, std::string(table)};
    if (warehouse.MatchTable(name) || warehouse.MatchWideTable(name)) {
      Fail(ErrorCode::kAlreadyExists, "Table {}.{} exists already", database, table);
    }
  }
  ScriptSession session(service, call.access);
  session.Query("USE " + QuoteName(database));
  // SQL would make one that keeps no earlier versions.
  warehouse.CreateWideTable({database, "flights"},
                            {.families = {{.name = "plan", .max_versions = kVersions},
                                          {.name = "delay", .max_versions = kVersions}}});
  for (const std::string_view statement : kSampleStatements) session.Query(statement);

  std::vector<Json> queries;
  for (const auto& [name, text] : kSampleQueries) {
    queries.push_back(Json::Object({{"name", name}, {"text", text}}));
  }
  Reply(call, Json::Object({{"database", database},
                            {"tables", std::vector(kSampleTables.begin(), kSampleTables.end())},
                            {"queries", queries}}));
}

}  // namespace

void AddSampleRoute(Router& router, Service& service) {
  router.Add("POST", "/api/v1/sample-data", std::bind_front(CreateSample, std::ref(service)));
}

}  // namespace colonnade::http_api
