#include <utility>

#include "external/load_data.h"
#include "external/locations.h"
#include "s3/objects.h"
#include "serdes/hive_format.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/files.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/insertion.h"

namespace colonnade::statements {
namespace {

std::vector<DataFile> FilesToLoad(const ast::LoadData& load, const FileContext& context) {
  const Access& access = context.access;
  const std::filesystem::path path = PlainPath(load.path.text);
  if (load.local && s3::IsUrl(path.native())) {
    Fail(ErrorCode::kInvalid, "{} is not a local file. Leave out LOCAL", path.string());
  }
  if (!load.local || !access.fetch_client_file) return FilesToLoadAt(path, context);
  // The copy is the server's own, and lies outside the folders that clients may name.
  return FindFilesToLoad(access.ResolveFile(path, Access::Side::kClient), Access());
}

}  // namespace

Result Run(const ast::LoadData& load, SessionState& session) {
  const auto table = session.names().RequireTable(load.table, Right::kWrite);
  const InsertOptions options{
      .overwrite = load.overwrite,
      .partition = PartitionSpec(load.partition, *table, session.analysis_context()).Whole()};
  if (!load.partition.empty() && !options.partition) {
    FailAt(load.table.table.offset, ErrorCode::kInvalid,
           "Give every partition value, or leave out PARTITION if the files hold them");
  }
  At(load.table.table.offset, [&] { return HiveFormat(*table); });
  auto files = At(load.path.offset, [&] { return FilesToLoad(load, FilesOf(session)); });
  const auto writer = OpenWriter(table, options, session);
  const LoadReport report = At(load.path.offset, [&] {
    return LoadDataFiles(std::move(files), *table, options.partition.value_or(std::vector<Value>()),
                         *writer, FilesOf(session));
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
