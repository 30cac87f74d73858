#include <absl/strings/strip.h>

#include <map>
#include <set>

#include "base/file_url.h"
#include "external/folder_writer.h"
#include "external/locations.h"
#include "load/json_values.h"
#include "s3/urls.h"
#include "serdes/hive_format.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/files.h"
#include "sql/statements/statements.h"
#include "tables/partition_name.h"
#include "types/map.h"
#include "types/text.h"

namespace colonnade {
namespace {

// What would make the catalog agree with the folders.
PartitionChanges Differences(const SqlTable& table, const FoundPartitions& found,
                             const SessionState& session) {
  PartitionChanges changes;
  std::set<std::vector<Value>> known;
  for (const PartitionEntry& partition : session.warehouse.ListPartitions(table)) {
    if (LocationExists(FolderOf(table, partition), FilesOf(session))) {
      known.insert(partition.values);
    } else {
      changes.drop.push_back(partition.values);
    }
  }
  std::map<std::vector<Value>, std::string> seen;
  for (const PartitionEntry& partition : found.partitions) {
    if (const auto [twin, is_new] = seen.emplace(partition.values, partition.location); !is_new) {
      Fail(ErrorCode::kInvalid, "The folders {} and {} are the same partition. Join their files",
           twin->second, partition.location);
    }
    if (!known.contains(partition.values)) changes.add.push_back(partition);
  }
  return changes;
}

}  // namespace

FileContext FilesOf(const SessionState& session) {
  return {session.warehouse, session.resources, session.duck, session.access, session.cancel};
}

std::filesystem::path PlainPath(std::string_view written) {
  if (s3::NamesS3(written)) return s3::PlainUrl(written);
  if (const auto path = PathOfFileUrl(written)) {
    written = *path;
  } else if (const size_t end = written.find(":/"); end < written.find('/')) {
    Fail(ErrorCode::kUnsupported,
         "{:.20}:// is not supported. Copy or mount the files on this machine, and give their path",
         written.substr(0, end));
  }
  if (written.empty() || written.find('\0') != std::string_view::npos) {
    Fail(ErrorCode::kInvalid, "A path cannot be empty or hold a NUL");
  }
  return written;
}

std::string ResolveLocation(std::string_view written, const SessionState& session) {
  const std::filesystem::path checked = CheckedLocation(PlainPath(written), FilesOf(session));
  if (s3::IsUrl(checked.native())) return checked;
  const auto path = std::filesystem::absolute(checked).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

void CheckExternalTable(const SqlTable& table) { [[maybe_unused]] const HiveFormat format(table); }

bool HasOnlyStrings(const SqlTable& table) { return table.serde.ends_with(".OpenCSVSerde"); }

ExprPtr AsOpenCsvText(ExprPtr value) {
  const auto kernel = [](std::span<const Vector> args, size_t /*rows*/) {
    const Type& type = args[0].type();
    Vector texts = type.is_nested() ? FormatJson(args[0]) : FormatFields(args[0]);
    if (type.scale == 0) return texts;
    return Map(TypeId::kString, texts, [](std::string_view text) {
      return absl::StripSuffix(text.substr(0, text.find_last_not_of('0') + 1), ".");
    });
  };
  return std::make_shared<const Expr>(Expr{.kind = Expr::Kind::kCall,
                                           .type = TypeId::kString,
                                           .name = "open_csv_text",
                                           .args = {std::move(value)},
                                           .kernel = kernel});
}

std::unique_ptr<TableWriter> NewExternalWriter(const std::shared_ptr<const SqlTable>& table,
                                               const InsertOptions& options,
                                               SessionState& session) {
  return NewFolderWriter(table, options, FilesOf(session));
}

std::unique_ptr<TableWriter> NewDirectoryWriter(const SqlTable& shape, bool /*local*/,
                                                SessionState& session) {
  // Any table's files may lie in the folders that clients share.
  session.access.Require(Right::kWrite, session.current_database);
  SqlTable placed = shape;
  placed.location = PlainPath(shape.location);
  return NewOutputWriter(placed, FilesOf(session));
}

Result statements::Run(const ast::Repair& repair, SessionState& session) {
  const auto table =
      session.names().RequireTable(repair.table, repair.repair ? Right::kWrite : Right::kRead);
  if (table->location.empty() || table->partition_columns == 0) return {};
  const FoundPartitions found = PartitionsAt(*table, FilesOf(session));
  PartitionChanges changes = Differences(*table, found, session);

  Result result;
  if (repair.repair) {
    if (!repair.add) changes.add.clear();
    if (!repair.drop) changes.drop.clear();
    session.warehouse.ChangePartitions(*table, changes, session.cancel);
    result.notices.push_back(
        fmt::format("Partitions added: {}. Dropped: {}", changes.add.size(), changes.drop.size()));
  } else {
    std::vector<std::string> cells;
    for (const std::vector<Value>& values : changes.drop) {
      cells.insert(cells.end(), {PartitionName(*table, values), "has no folder"});
    }
    for (const PartitionEntry& partition : changes.add) {
      cells.insert(cells.end(), {PartitionName(*table, partition.values), "is not in the catalog"});
    }
    result = TextResult({"partition", "finding"}, cells);
  }
  if (!found.strays.empty()) {
    result.notices.push_back(fmt::format("Names that belong to no partition: {}. The first: {}",
                                         found.strays.size(), found.strays.front()));
  }
  return result;
}

}  // namespace colonnade
