#include "concurrency/arena.h"

#include <fmt/format.h>

namespace colonnade::races {
namespace {

std::string Mapping(std::string_view wide_table, std::string_view name, std::string_view columns,
                    std::string_view cells) {
  return fmt::format(
      "CREATE EXTERNAL TABLE {} (k string, v bigint, w bigint, {}) "
      "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler' "
      "WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,v:q,w:q,{}') "
      "TBLPROPERTIES ('hbase.table.name' = '{}')",
      name, columns, cells, wide_table);
}

}  // namespace

void CreateArena(Database& database) {
  const auto session = database.NewSession();
  for (size_t i = 0; i < kWideTables; ++i) {
    TableOptions options{.time_unit = i == 0 ? TimeUnit::kMilliseconds : TimeUnit::kNanoseconds};
    for (const char* family : {"v", "w", "c", "pad"}) {
      options.families.push_back({.name = family, .access_group = family});
    }
    database.CreateTable(kTables[i], options);
    session->Execute(MappingOf(kTables[i], kTables[i]));
    session->Execute(
        Mapping(kTables[i], fmt::format("{}_padded", kTables[i]), "p string", "pad:q"));
  }
  for (size_t i = kWideTables; i < kTables.size(); ++i) {
    session->Execute(
        fmt::format("CREATE TABLE {} (k string, v bigint, w bigint, c bigint)", kTables[i]));
  }
  // A load into a table with many rows lists its changes. One into the other breaks the log.
  session->Execute(
      fmt::format("INSERT INTO {} SELECT concat('{}', i), 1, 1, 1 "
                  "FROM (SELECT posexplode(split(space(300), ' ')) AS (i, blank)) numbers",
                  kTables[0], kFirstFillerKey));
}

std::string MappingOf(std::string_view wide_table, std::string_view name) {
  return Mapping(wide_table, name, "c bigint", "c:q#b");
}

bool IsDisabled(const Error& error) {
  return error.code() == ErrorCode::kInvalid &&
         std::string_view(error.what()).find("disabled") != std::string_view::npos;
}

bool HasVanished(const Error& error) {
  return error.code() == ErrorCode::kNotFound || error.code() == ErrorCode::kConflict;
}

}  // namespace colonnade::races
