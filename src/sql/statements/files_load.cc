#include <filesystem>
#include <string_view>

#include "load/hive_text.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/insertion.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/statements.h"

namespace colonnade::statements {
namespace {

std::filesystem::path LocalPath(const ast::LoadData& load) {
  constexpr std::string_view kFileScheme = "file://";
  if (load.path.text.starts_with(kFileScheme)) return load.path.text.substr(kFileScheme.size());
  if (const size_t end = load.path.text.find("://"); end != std::string::npos) {
    FailAt(load.path.offset, ErrorCode::kUnsupported,
           "{:.20}:// is not supported. Copy the file to this machine, and give its path",
           load.path.text.substr(0, end));
  }
  return load.path.text;
}

}  // namespace

Result Run(const ast::LoadData& load, SessionState& session) {
  const auto table = session.names().RequireTable(load.table, Right::kWrite);
  const InsertOptions options{
      .overwrite = load.overwrite,
      .partition = PartitionSpec(load.partition, *table, session.analysis_context()).Whole()};
  if (table->partition_columns > 0 && !options.partition) {
    FailUnsupported(load.table.table.offset,
                    "LOAD DATA without a PARTITION clause that gives every partition value");
  }
  const std::filesystem::path path = session.access.ResolveFile(
      LocalPath(load), load.local ? Access::Side::kClient : Access::Side::kServer);
  const auto writer = OpenWriter(table, options, session);
  const LoadReport report = At(load.path.offset, [&] {
    return LoadHiveFiles(path, *table, options.partition.value_or(std::vector<Value>()), *writer,
                         session.resources, session.duck, session.cancel);
  });
  writer->Commit();

  Result result = Written(table, report.rows, session);
  if (report.unparsed_fields > 0) {
    result.notices.push_back(fmt::format(
        "{} field{} did not parse and became NULL. The first: {}", report.unparsed_fields,
        report.unparsed_fields == 1 ? "" : "s", report.first_unparsed));
  }
  return result;
}

}  // namespace colonnade::statements
