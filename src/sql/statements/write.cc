#include <algorithm>
#include <filesystem>
#include <string_view>

#include "load/hive_text.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/insertion.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"

namespace colonnade::statements {
namespace {

std::filesystem::path LocalPath(const ast::LoadData& load) {
  constexpr std::string_view kFileScheme = "file://";
  if (load.path.starts_with(kFileScheme)) return load.path.substr(kFileScheme.size());
  if (const size_t end = load.path.find("://"); end != std::string::npos) {
    FailAt(load.path_offset, ErrorCode::kUnsupported,
           "{:.20}:// is not supported. Copy the file to this machine, and give its path",
           load.path.substr(0, end));
  }
  return load.path;
}

}  // namespace

Result Run(const ast::Insert& insert, SessionState& session) {
  const auto [table, options, insertion] = AnalyseInsert(insert, session);
  if (insert.if_not_exists) {
    if (!options.partition) {
      Fail(ErrorCode::kInvalid, "IF NOT EXISTS needs a PARTITION clause that gives every value");
    }
    if (std::ranges::count(session.warehouse.ListPartitions(*table), *options.partition) > 0) {
      return {.rows_affected = 0};
    }
  }
  const auto rows = RunQuery(insertion.query, session);
  const auto writer = session.warehouse.Insert(table, options, session.cancel);
  return Written(table->name, WriteRows(*rows, insertion.columns, *writer, session), session);
}

Result Run(const ast::LoadData& load, SessionState& session) {
  const auto table = session.names().RequireTable(load.table);
  const InsertOptions options{
      .overwrite = load.overwrite,
      .partition = PartitionSpec(load.partition, *table, session.analysis_context()).Whole()};
  if (table->partition_columns > 0 && !options.partition) {
    FailUnsupported(load.table.table.offset,
                    "LOAD DATA without a PARTITION clause that gives every partition value");
  }
  const std::filesystem::path path = LocalPath(load);
  const auto writer = session.warehouse.Insert(table, options, session.cancel);
  const LoadReport report = At(load.path_offset, [&] {
    return LoadHiveFiles(path, *table, options.partition.value_or(std::vector<Value>()), *writer,
                         session.resources, session.duck, session.cancel);
  });
  writer->Commit();

  Result result = Written(table->name, report.rows, session);
  if (report.unparsed_fields > 0) {
    result.notices.push_back(fmt::format(
        "{} field{} did not parse and became NULL. The first: {}", report.unparsed_fields,
        report.unparsed_fields == 1 ? "" : "s", report.first_unparsed));
  }
  return result;
}

Result Run(const ast::Truncate& truncate, SessionState& session) {
  const auto table = session.names().RequireTable(truncate.table);
  const size_t offset = truncate.table.table.offset;
  if (table->mapping) FailUnsupported(offset, "TRUNCATE of a table that maps a wide table");
  const PartitionSpec spec(truncate.partition, *table, session.analysis_context());
  InsertOptions options{.overwrite = true};
  if (table->partition_columns > 0) {
    std::vector<std::vector<Value>> partitions = session.warehouse.ListPartitions(*table);
    std::erase_if(partitions, [&](const auto& partition) { return !spec.Matches(partition); });
    if (partitions.empty() && !truncate.partition.empty()) {
      FailAt(offset, ErrorCode::kNotFound, "Table '{}' has no such partition", table->name.name);
    }
    if (partitions.empty()) return {};
    if (partitions.size() > 1) FailUnsupported(offset, "TRUNCATE of several partitions at once");
    options.partition = partitions.front();
  }
  session.warehouse.Insert(table, options, session.cancel)->Commit();
  return {};
}

}  // namespace colonnade::statements
