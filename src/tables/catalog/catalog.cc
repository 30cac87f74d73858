#include "tables/catalog/catalog.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "tables/catalog/catalog_entries.h"
#include "tables/catalog/name_match.h"

namespace colonnade {
namespace {

constexpr size_t kMaxNameBytes = 255;

void CheckName(const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes || name.find('\0') != std::string::npos) {
    Fail(ErrorCode::kInvalid, "A name must have 1 to {} bytes, none of them NUL", kMaxNameBytes);
  }
}

std::vector<std::string> WideNamesIn(const CatalogEntries& entries, const std::string& database) {
  std::vector<std::string> names;
  for (auto table = entries.wide_tables.lower_bound({database, ""});
       table != entries.wide_tables.end() && table->first.database == database; ++table) {
    names.push_back(table->first.name);
  }
  return names;
}

template <typename Entries>
void ApplyEntries(const Entries& changed, Entries& entries) {
  for (const auto& [name, definition] : changed) {
    if (definition) {
      entries[name] = definition;
    } else {
      entries.erase(name);
    }
  }
}

}  // namespace

std::string WideTableLabel(const TableName& name) {
  return name.database == kDefaultDatabase ? name.name : name.database + ":" + name.name;
}

void RequireSameRevision(const SqlTable& current, const SqlTable& seen) {
  if (current.revision != seen.revision) {
    Fail(ErrorCode::kConflict, "Table `{}` was altered meanwhile. Run the statement again.",
         seen.name.name);
  }
}

Catalog::Catalog() {
  entries_.databases[std::string(kDefaultDatabase)] = std::make_shared<const DatabaseInfo>();
}

Catalog::Catalog(const Store& store, const Snapshot* at) : Catalog() {
  Apply(ReadEntries(store, at));
}

std::set<SpaceId> Catalog::Spaces() const {
  std::set<SpaceId> spaces;
  const auto add = [&](const TableSchema& schema) {
    std::ranges::copy(SpacesOf(schema), std::inserter(spaces, spaces.end()));
  };
  for (const auto& [name, schema] : wide_tables()) add(*schema);
  for (const auto& [name, snapshot] : snapshots()) add(snapshot->schema);
  return spaces;
}

void Catalog::Apply(const CatalogEntries& changed) {
  ApplyEntries(changed.databases, entries_.databases);
  ApplyEntries(changed.wide_tables, entries_.wide_tables);
  ApplyEntries(changed.sql_tables, entries_.sql_tables);
  ApplyEntries(changed.snapshots, entries_.snapshots);
  for (const auto& [key, table] : changed.sql_tables) {
    if (std::ranges::none_of(key.name.name, absl::ascii_isupper)) continue;
    if (table) {
      capitalised_.insert(key.name);
    } else {
      capitalised_.erase(key.name);
    }
  }
}

void Catalog::Attach(
    const std::map<std::string, std::shared_ptr<const AttachedDatabase>>& changed) {
  ApplyEntries(changed, attached_);
}

bool Catalog::IsOnlyAttached(const std::string& database) const {
  return attached_.contains(database) && !databases().contains(database);
}

std::vector<std::string> Catalog::AttachedTablesIn(const std::string& database) const {
  std::vector<std::string> names;
  if (const auto found = attached_.find(database); found != attached_.end()) {
    for (const auto& table : found->second->tables) names.push_back(table->name.name);
  }
  return names;
}

std::shared_ptr<const SqlTable> Catalog::FindAttachedTable(const TableName& name) const {
  if (const auto found = attached_.find(name.database); found != attached_.end()) {
    for (const auto& table : found->second->tables) {
      if (table->name == name) return table;
    }
  }
  return nullptr;
}

std::shared_ptr<const SqlTable> Catalog::FindTable(const SqlTableKey& key) const {
  const auto found = sql_tables().find(key);
  return found == sql_tables().end() ? nullptr : found->second;
}

std::shared_ptr<const SqlTable> Catalog::MatchTable(const TableName& name) const {
  if (auto exact = FindTable({.name = name})) return exact;
  std::vector<std::string> candidates;
  for (const TableName& stored : capitalised_) {
    if (stored.database == name.database) candidates.push_back(stored.name);
  }
  const auto match = MatchIgnoringCase(name.name, candidates);
  return match ? FindTable({.name = {name.database, *match}}) : nullptr;
}

std::optional<TableName> Catalog::MatchWideTable(const TableName& name) const {
  const auto match = MatchIgnoringCase(name.name, WideNamesIn(entries_, name.database));
  return match ? std::optional<TableName>({name.database, *match}) : std::nullopt;
}

std::shared_ptr<const SqlTable> Catalog::RequireCurrent(const SqlTable& table) const {
  RequireChangeable(table);
  std::shared_ptr<const SqlTable> current = FindTable(SqlTableKey::Of(table));
  if (!current || current->id != table.id) {
    Fail(ErrorCode::kNotFound, "Table `{}` was dropped or renamed", table.name.name);
  }
  RequireSameRevision(*current, table);
  return current;
}

const DatabaseInfo& Catalog::RequireDatabase(const std::string& name) const {
  if (IsOnlyAttached(name)) {
    Fail(ErrorCode::kInvalid,
         "`{}` is a tablespace, and is read-only. Deploy a new version, or use `colonnade "
         "tablespace drop`",
         name);
  }
  const auto found = databases().find(name);
  if (found == databases().end()) Fail(ErrorCode::kNotFound, "There is no database `{}`", name);
  return *found->second;
}

const TableSchema& Catalog::RequireWideTable(const TableName& name) const {
  const auto found = wide_tables().find(name);
  if (found == wide_tables().end()) {
    Fail(ErrorCode::kNotFound, "There is no wide table `{}`", WideTableLabel(name));
  }
  return *found->second;
}

const TableSnapshot& Catalog::RequireSnapshot(const std::string& name) const {
  const auto found = snapshots().find(name);
  if (found == snapshots().end()) Fail(ErrorCode::kNotFound, "There is no snapshot `{}`", name);
  return *found->second;
}

void Catalog::RequireFreeDatabaseName(const std::string& name) const {
  CheckName(name);
  if (name.find(':') != std::string::npos || name.ends_with('/')) {
    Fail(ErrorCode::kInvalid, "The database name `{}` cannot hold `:` or end in `/`", name);
  }
  if (const size_t slash = name.rfind('/'); slash != std::string::npos) {
    RequireDatabase(name.substr(0, slash));
  }
  if (databases().contains(name)) {
    Fail(ErrorCode::kAlreadyExists, "Database `{}` already exists", name);
  }
}

void Catalog::RequireFreeWideName(const TableName& name) const {
  CheckName(name.name);
  RequireDatabase(name.database);
  if (wide_tables().contains(name)) {
    Fail(ErrorCode::kAlreadyExists, "Wide table `{}` already exists", WideTableLabel(name));
  }
}

void Catalog::RequireFreeSqlName(const SqlTableKey& key) const {
  const auto& [database, name] = key.name;
  CheckName(name);
  RequireDatabase(database);
  if (sql_tables().contains(key)) {
    Fail(ErrorCode::kAlreadyExists, "Table `{}.{}` already exists", database, name);
  }
}

void Catalog::RequireFreeSnapshotName(const std::string& name) const {
  CheckName(name);
  if (snapshots().contains(name)) {
    Fail(ErrorCode::kAlreadyExists, "Snapshot `{}` already exists", name);
  }
}

std::vector<std::string> Catalog::WideTablesIn(const std::string& database) const {
  RequireDatabase(database);
  return WideNamesIn(entries_, database);
}

std::vector<std::string> Catalog::SqlTablesIn(const std::string& database,
                                              SessionId session) const {
  RequireDatabase(database);
  std::vector<std::string> names;
  const auto end = sql_tables().lower_bound({session, {database + '\0', ""}});
  for (auto table = sql_tables().lower_bound({session, {database, ""}}); table != end; ++table) {
    names.push_back(table->first.name.name);
  }
  return names;
}

std::vector<std::shared_ptr<const SqlTable>> Catalog::MappingsOf(
    const TableName& wide_table) const {
  std::vector<std::shared_ptr<const SqlTable>> mappings;
  for (const auto& [key, table] : sql_tables()) {
    if (table->mapping && table->mapping->wide_table == wide_table) mappings.push_back(table);
  }
  return mappings;
}

}  // namespace colonnade
