#include "hql/statements/context.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "hql/parse/fault.h"
#include "sql/parse/names.h"

namespace colonnade::hql {

std::string NamespacePath(const std::string& database) {
  return database == kDefaultDatabase ? "/" : "/" + database;
}

std::string Context::DatabaseAt(std::string_view path) const {
  std::string name = path.starts_with('/') ? std::string(kDefaultDatabase) : database;
  for (const std::string_view part : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (part == "." || part == "..") {
      Refuse(Fault::kBadCommand, "A path cannot hold '{}'. Write it from the root, as in '/a/b'",
             part);
    }
    name = name == kDefaultDatabase ? std::string(part) : fmt::format("{}/{}", name, part);
  }
  return name;
}

TableName Context::TableAt(std::string_view path) const {
  const size_t name_begin = path.rfind('/') + 1;
  return {DatabaseAt(path.substr(0, name_begin)), std::string(path.substr(name_begin))};
}

bool Context::HasDatabase(const std::string& name) const {
  return std::ranges::count(warehouse().ListDatabases(), name) > 0;
}

void Context::RequireDatabase(const std::string& name) const {
  if (!HasDatabase(name)) {
    Refuse(Fault::kNoNamespace, "There is no namespace '{}'", NamespacePath(name));
  }
}

std::optional<TableName> Context::FindTable(std::string_view path) const {
  TableName name = TableAt(path);
  if (warehouse().FindWideTable(name)) return name;
  return warehouse().MatchWideTable(name);
}

TableName Context::RequireTable(std::string_view path) const {
  if (std::optional<TableName> found = FindTable(path)) return *std::move(found);
  if (IsMetadata(path)) {
    Refuse(Fault::kBadCommand, "{} is only listed. Colonnade keeps no ranges for it to describe",
           kMetadataTable);
  }
  const TableName name = TableAt(path);
  RequireDatabase(name.database);
  Refuse(Fault::kNoTable, "There is no table '{}' in namespace '{}'{}", name.name,
         NamespacePath(name.database),
         DidYouMean(name.name, warehouse().ListWideTables(name.database)));
}

std::shared_ptr<WideTable> Context::OpenTable(std::string_view path) const {
  std::shared_ptr<WideTable> table = warehouse().FindWideTable(RequireTable(path));
  if (!table) Refuse(Fault::kNoTable, "Table '{}' has just been dropped", path);
  return table;
}

bool Context::IsMetadata(std::string_view path) const {
  const TableName name = TableAt(path);
  return name.database == kDefaultDatabase && SameName(name.name, kMetadataTable);
}

}  // namespace colonnade::hql
