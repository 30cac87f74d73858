#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <ranges>

#include "base/error.h"
#include "base/readable.h"
#include "cells/wide_table.h"
#include "columns/segment.h"
#include "expr/functions.h"
#include "hql/statements/help.h"
#include "http_api/replies.h"
#include "http_api/routes.h"
#include "http_api/script_session.h"
#include "shells/words.h"
#include "sql/parse/literals.h"
#include "tables/managed/partitions.h"
#include "tables/partition_name.h"

namespace colonnade::http_api {
namespace {

std::string_view KindOf(const SqlTable& table) {
  if (table.is_managed()) return "managed";
  if (table.mapping) return "mapped";
  if (table.view) return "view";
  return table.attached ? "tablespace" : "external";
}

std::optional<std::string_view> UnlessEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<int64_t> UnlessZero(int64_t number) {
  return number == 0 ? std::nullopt : std::optional(number);
}

Json TableEntry(const SqlTable& table) {
  std::vector<Json> columns;
  std::vector<std::string> partition_columns;
  for (const SqlColumn& column : table.columns) {
    if (columns.size() >= table.data_columns().size()) partition_columns.push_back(column.name);
    columns.push_back(Json::Object({{"name", column.name},
                                    {"type", column.type.ToString()},
                                    {"comment", UnlessEmpty(column.comment)}}));
  }
  std::optional<Json> wide_table;
  if (table.mapping) {
    const TableName& name = table.mapping->wide_table;
    wide_table = Json::Object({{"database", name.database}, {"name", name.name}});
  }
  return Json::Object({{"name", table.name.name},
                       {"kind", KindOf(table)},
                       {"comment", table.comment},
                       {"columns", columns},
                       {"partitionColumns", partition_columns},
                       {"wideTable", wide_table}});
}

Json WideTableEntry(const std::string& name, const TableSchema& schema) {
  std::vector<Json> families;
  for (const FamilySchema& family : schema.families) {
    if (family.dropped) continue;
    families.push_back(Json::Object({{"name", family.name},
                                     {"maxVersions", UnlessZero(family.max_versions)},
                                     {"ttlSeconds", UnlessZero(family.ttl_seconds)},
                                     {"counter", family.counter}}));
  }
  return Json::Object({{"name", name},
                       {"families", families},
                       {"timeUnit", schema.time_unit == TimeUnit::kMilliseconds ? "ms" : "ns"}});
}

std::vector<std::shared_ptr<const SqlTable>> TablesIn(const Warehouse& warehouse,
                                                      const std::string& database) {
  std::vector<std::shared_ptr<const SqlTable>> tables;
  for (const std::string& name : warehouse.ListTables(database)) {
    if (auto table = warehouse.FindTable({database, name})) tables.push_back(std::move(table));
  }
  return tables;
}

void ListDatabases(Service& service, const HttpCall& call) {
  const Warehouse& warehouse = service.instance().warehouse();
  std::vector<Json> databases;
  for (const std::string& name : Readable(warehouse.ListDatabases(), call.access)) {
    databases.push_back(
        Json::Object({{"name", name}, {"comment", warehouse.DescribeDatabase(name).comment}}));
  }
  Reply(call, databases);
}

void ListTables(Service& service, const HttpCall& call) {
  const Warehouse& warehouse = service.instance().warehouse();
  const std::string& database = call.path[0];
  call.access.Require(Right::kRead, database);
  std::vector<Json> tables;
  for (const auto& table : TablesIn(warehouse, database)) tables.push_back(TableEntry(*table));
  std::vector<Json> wide_tables;
  for (const std::string& name : warehouse.ListWideTables(database)) {
    if (const auto table = warehouse.FindWideTable({database, name})) {
      wide_tables.push_back(WideTableEntry(name, table->schema()));
    }
  }
  Reply(call, Json::Object({{"tables", tables}, {"wideTables", wide_tables}}));
}

struct Extent {
  void Add(const TablePart& part) {
    Add(TableData{.parts = {part}}.LiveRows(), part.segment->bytes().size());
  }
  void Add(size_t more_rows, size_t more_bytes) {
    rows = rows.value_or(0) + more_rows;
    bytes = bytes.value_or(0) + more_bytes;
  }

  std::optional<uint64_t> rows;
  std::optional<uint64_t> bytes;
};

// A shared segment's bytes are divided evenly among its rows.
std::map<PartitionValues, Extent> ExtentsOf(const SqlTable& table, const TableData& data,
                                            const PartitionSet& wanted) {
  std::map<PartitionValues, Extent> extents;
  for (const TablePart& part : data.parts) {
    if (part.stored_after == 0) {
      const auto values = std::span(part.partition).last(table.partition_columns);
      extents[{values.begin(), values.end()}].Add(part);
      continue;
    }
    for (const auto& [values, rows] : FindSharedRows(table, part, wanted)) {
      extents[values].Add(rows.size(),
                          part.segment->bytes().size() * rows.size() / part.segment->rows());
    }
  }
  return extents;
}

// Returns nullptr for a table that has no segments, or whose cells cannot be read.
std::shared_ptr<const TableData> ReadSegments(Service& service, const HttpCall& call,
                                              const std::shared_ptr<const SqlTable>& table) {
  Warehouse& warehouse = service.instance().warehouse();
  if (table->view || !table->location.empty()) return nullptr;
  if (table->mapping) {
    const TableName& name = table->mapping->wide_table;
    const auto wide = warehouse.FindWideTable(name);
    if (!wide || !wide->schema().enabled || !call.access.Allows(Right::kRead, name.database)) {
      return nullptr;
    }
  }
  // A mirror may first have to be built.
  CancelToken cancel;
  std::shared_ptr<const TableData> data;
  service.activity()
      .Begin("http", call.access, "Count the rows of " + table->name.name, [&] { cancel.Cancel(); })
      ->Run([&] { data = warehouse.Read(std::array{TableRead{table}}, cancel).front(); },
            &call.http.connection());
  return data;
}

std::string Definition(Service& service, const Access& access, const TableName& name) {
  std::vector<std::string> lines;
  for (const Batch& batch :
       ScriptSession(service, access)
           .Query(fmt::format("SHOW CREATE TABLE {}.{}", QuoteName(name.database),
                              QuoteName(name.name)))) {
    const auto* const texts = batch.columns.front().values<std::string_view>();
    lines.insert(lines.end(), texts, texts + batch.rows);
  }
  return absl::StrJoin(lines, "\n");
}

void GetTable(Service& service, const HttpCall& call) {
  constexpr size_t kMaxPartitions = 1000;
  const Warehouse& warehouse = service.instance().warehouse();
  call.access.Require(Right::kRead, call.path[0]);
  const std::shared_ptr<const SqlTable> table = warehouse.FindTable({call.path[0], call.path[1]});
  if (!table) Fail(ErrorCode::kNotFound, "There is no table {}.{}", call.path[0], call.path[1]);

  const std::shared_ptr<const TableData> data = ReadSegments(service, call, table);
  const Extent empty = data ? Extent{0, 0} : Extent();
  Extent whole = empty;
  for (const TablePart& part : data ? std::span(data->parts) : std::span<const TablePart>()) {
    whole.Add(part);
  }
  if (data && table->mapping) {
    const auto wide = warehouse.FindWideTable(table->mapping->wide_table);
    if (wide) *whole.bytes += wide->EstimateSize().bytes;
  }

  const std::vector<PartitionEntry> entries = warehouse.ListPartitions(*table);
  PartitionSet shown;
  for (const PartitionEntry& entry : entries | std::views::take(kMaxPartitions)) {
    shown.insert(entry.values);
  }
  std::map<PartitionValues, Extent> extents;
  if (data && !shown.empty()) extents = ExtentsOf(*table, *data, shown);
  std::vector<Json> partitions;
  for (const PartitionValues& values : shown) {
    const Extent& extent = extents.try_emplace(values, empty).first->second;
    partitions.push_back(Json::Object(
        {{"name", PartitionName(*table, values)}, {"rows", extent.rows}, {"bytes", extent.bytes}}));
  }
  Reply(call, Json::Object({{"table", TableEntry(*table)},
                            {"rows", whole.rows},
                            {"bytes", whole.bytes},
                            {"partitionCount", entries.size()},
                            {"partitions", partitions},
                            {"location", UnlessEmpty(table->location)},
                            {"definition", Definition(service, call.access, table->name)}}));
}

void GetWideTable(Service& service, const HttpCall& call) {
  const std::shared_ptr<WideTable> wide = WideTableAt(call, service, Right::kRead);
  const TableName name{call.path[0], call.path[1]};
  std::vector<std::string> mappings;
  for (const auto& table : TablesIn(service.instance().warehouse(), name.database)) {
    if (table->mapping && table->mapping->wide_table == name) mappings.push_back(table->name.name);
  }
  Reply(call, Json::Object({{"table", WideTableEntry(name.name, wide->schema())},
                            {"bytes", wide->EstimateSize().bytes},
                            {"mappings", mappings}}));
}

void GetWords(const HttpCall& call) {
  const auto split = [](std::string_view text) -> std::vector<std::string> {
    return absl::StrSplit(text, ' ', absl::SkipEmpty());
  };
  std::vector<std::string_view> functions;
  for (const FunctionSummary& function : ListFunctions()) {
    if (absl::ascii_isalpha(function.name.front())) functions.push_back(function.name);
  }
  Reply(call, Json::Object({{"sqlKeywords", split(SqlKeywords())},
                            {"sqlFunctions", functions},
                            {"hqlKeywords", split(hql::Keywords())}}));
}

}  // namespace

void AddCatalogRoutes(Router& router, Service& service) {
  const auto add = [&](std::string_view path, auto* handler) {
    router.Add("GET", path, std::bind_front(handler, std::ref(service)));
  };
  add("/api/v1/databases", ListDatabases);
  add("/api/v1/databases/{database}/tables", ListTables);
  add("/api/v1/databases/{database}/tables/{table}", GetTable);
  add("/api/v1/databases/{database}/wide-tables/{table}", GetWideTable);
  router.Add("GET", "/api/v1/words", GetWords);
}

}  // namespace colonnade::http_api
