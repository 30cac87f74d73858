#include "tables/catalog.h"

#include <fmt/ranges.h>

#include <utility>

#include "absl/strings/match.h"
#include "base/error.h"
#include "tables/catalog_entries.h"

namespace colonnade {
namespace {

constexpr size_t kMaxNameBytes = 255;

void CheckName(const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes || name.find('\0') != std::string::npos) {
    Fail(ErrorCode::kInvalid, "A name must have 1 to {} bytes, none of them NUL", kMaxNameBytes);
  }
}

template <typename Tables>
std::vector<std::string> NamesIn(const Tables& tables, const std::string& database) {
  std::vector<std::string> names;
  for (auto table = tables.lower_bound({database, ""});
       table != tables.end() && table->first.database == database; ++table) {
    names.push_back(table->first.name);
  }
  return names;
}

std::optional<std::string> MatchIgnoringCase(const std::vector<std::string>& names,
                                             const std::string& wanted) {
  std::vector<std::string_view> matches;
  for (const std::string& name : names) {
    if (absl::EqualsIgnoreCase(name, wanted)) matches.push_back(name);
  }
  if (matches.size() > 1) {
    Fail(ErrorCode::kInvalid,
         "`{}` is ambiguous: `{}` differ only in case. The HBase shell can "
         "tell them apart.",
         wanted, fmt::join(matches, "` and `"));
  }
  return matches.empty() ? std::nullopt : std::optional<std::string>(matches.front());
}

std::unique_ptr<StoreCursor> ScanEntries(const Store& store, EntryKind kind) {
  const auto letter = static_cast<char>(kind);
  return store.Scan(Store::kRootSpace, {{letter}, {static_cast<char>(letter + 1)}});
}

}  // namespace

std::string WideTableLabel(const TableName& name) {
  return name.database == kDefaultDatabase ? name.name : name.database + ":" + name.name;
}

Catalog Catalog::Load(const Store& store) {
  Catalog catalog;
  for (const auto cursor = ScanEntries(store, EntryKind::kDatabase);
       const auto* entry = cursor->Next();) {
    catalog.databases_.insert(NameInEntryKey(entry->key).database);
  }
  for (const auto cursor = ScanEntries(store, EntryKind::kWideTable);
       const auto* entry = cursor->Next();) {
    catalog.wide_tables_[NameInEntryKey(entry->key)] =
        std::make_shared<const TableSchema>(DecodeWideTable(entry->value));
  }
  for (const auto cursor = ScanEntries(store, EntryKind::kSqlTable);
       const auto* entry = cursor->Next();) {
    const TableName name = NameInEntryKey(entry->key);
    catalog.sql_tables_[name] =
        std::make_shared<const SqlTable>(DecodeSqlTable(name, entry->value));
  }
  for (const auto cursor = ScanEntries(store, EntryKind::kSnapshot);
       const auto* entry = cursor->Next();) {
    catalog.snapshots_[NameInEntryKey(entry->key).database] =
        std::make_shared<const TableSnapshot>(DecodeSnapshot(entry->value));
  }
  return catalog;
}

void Catalog::RequireDatabase(const std::string& name) const {
  if (!databases_.contains(name)) Fail(ErrorCode::kNotFound, "There is no database `{}`", name);
}

std::shared_ptr<const SqlTable> Catalog::FindCurrent(const SqlTable& table) const {
  const auto found = sql_tables_.find(table.name);
  return found != sql_tables_.end() && found->second->id == table.id ? found->second : nullptr;
}

std::shared_ptr<const SqlTable> Catalog::RequireCurrent(const SqlTable& table) const {
  std::shared_ptr<const SqlTable> current = FindCurrent(table);
  if (!current) Fail(ErrorCode::kNotFound, "Table `{}` was dropped", table.name.name);
  return current;
}

const TableSchema& Catalog::RequireWideTable(const TableName& name) const {
  const auto found = wide_tables_.find(name);
  if (found == wide_tables_.end()) {
    Fail(ErrorCode::kNotFound, "There is no wide table `{}`", WideTableLabel(name));
  }
  return *found->second;
}

const TableSnapshot& Catalog::RequireSnapshot(const std::string& name) const {
  const auto found = snapshots_.find(name);
  if (found == snapshots_.end()) Fail(ErrorCode::kNotFound, "There is no snapshot `{}`", name);
  return *found->second;
}

void Catalog::RequireFreeWideName(const TableName& name) const {
  CheckName(name.name);
  RequireDatabase(name.database);
  if (wide_tables_.contains(name)) {
    Fail(ErrorCode::kAlreadyExists, "Wide table `{}` already exists", WideTableLabel(name));
  }
}

void Catalog::RequireFreeSnapshotName(const std::string& name) const {
  CheckName(name);
  if (snapshots_.contains(name)) {
    Fail(ErrorCode::kAlreadyExists, "Snapshot `{}` already exists", name);
  }
}

void Catalog::AddDatabase(const std::string& name, WriteBatch& batch) {
  CheckName(name);
  if (name.find(':') != std::string::npos || name.ends_with('/')) {
    Fail(ErrorCode::kInvalid, "The database name `{}` cannot hold `:` or end in `/`", name);
  }
  if (const size_t slash = name.rfind('/'); slash != std::string::npos) {
    RequireDatabase(name.substr(0, slash));
  }
  if (!databases_.insert(name).second) {
    Fail(ErrorCode::kAlreadyExists, "Database `{}` already exists", name);
  }
  batch.Put(Store::kRootSpace, EntryKey(EntryKind::kDatabase, {name}), "");
}

void Catalog::AddWideTable(const TableName& name, TableSchema schema, WriteBatch& batch) {
  RequireFreeWideName(name);
  SetWideTable(name, std::move(schema), batch);
}

void Catalog::SetWideTable(const TableName& name, TableSchema schema, WriteBatch& batch) {
  batch.Put(Store::kRootSpace, EntryKey(EntryKind::kWideTable, name), EncodeEntry(schema));
  wide_tables_[name] = std::make_shared<const TableSchema>(std::move(schema));
}

void Catalog::AddSnapshot(const std::string& name, TableSnapshot snapshot, WriteBatch& batch) {
  RequireFreeSnapshotName(name);
  batch.Put(Store::kRootSpace, EntryKey(EntryKind::kSnapshot, {name}), EncodeEntry(snapshot));
  snapshots_[name] = std::make_shared<const TableSnapshot>(std::move(snapshot));
}

void Catalog::RemoveSnapshot(const std::string& name, WriteBatch& batch) {
  RequireSnapshot(name);
  snapshots_.erase(name);
  batch.Delete(Store::kRootSpace, EntryKey(EntryKind::kSnapshot, {name}));
}

void Catalog::RenameWideTable(const TableName& from, const TableName& to, WriteBatch& batch) {
  AddWideTable(to, RequireWideTable(from), batch);
  RemoveWideTable(from, batch);
  EditMappingsOf(from, [&](SqlTable& table) { MapOtherWideTable(table, to); }, batch);
}

void Catalog::RenameMappedFamilies(const TableName& table,
                                   const std::map<std::string, std::string>& names,
                                   WriteBatch& batch) {
  if (names.empty()) return;
  EditMappingsOf(table, [&](SqlTable& mapped) { MapOtherFamilies(mapped, names); }, batch);
}

void Catalog::EditMappingsOf(const TableName& wide_table,
                             const std::function<void(SqlTable&)>& edit, WriteBatch& batch) {
  for (auto& [name, table] : sql_tables_) {
    if (!table->mapping || table->mapping->wide_table != wide_table) continue;
    auto edited = std::make_shared<SqlTable>(*table);
    edit(*edited);
    batch.Put(Store::kRootSpace, EntryKey(EntryKind::kSqlTable, name), EncodeEntry(*edited));
    table = std::move(edited);
  }
}

void Catalog::AddSqlTable(std::shared_ptr<const SqlTable> table, WriteBatch& batch) {
  const TableName name = table->name;
  CheckName(name.name);
  RequireDatabase(name.database);
  if (sql_tables_.contains(name)) {
    Fail(ErrorCode::kAlreadyExists, "Table `{}.{}` already exists", name.database, name.name);
  }
  batch.Put(Store::kRootSpace, EntryKey(EntryKind::kSqlTable, name), EncodeEntry(*table));
  sql_tables_[name] = std::move(table);
}

void Catalog::RemoveDatabase(const std::string& name, bool cascade, WriteBatch& batch) {
  RequireDatabase(name);
  if (name == kDefaultDatabase) Fail(ErrorCode::kInvalid, "The default database cannot be dropped");
  if (!cascade && !(SqlTablesIn(name).empty() && WideTablesIn(name).empty())) {
    Fail(ErrorCode::kInvalid, "Database `{}` has tables. Drop them first, or add CASCADE.", name);
  }
  for (auto child = databases_.lower_bound(name + '/');
       child != databases_.end() && child->starts_with(name + '/');
       child = databases_.lower_bound(name + '/')) {
    if (!cascade)
      Fail(ErrorCode::kInvalid, "Database `{}` holds `{}`. Drop that first.", name, *child);
    RemoveDatabase(std::string(*child), true, batch);
  }
  for (const std::string& table : SqlTablesIn(name)) RemoveSqlTable({name, table}, batch);
  for (const std::string& table : WideTablesIn(name)) RemoveWideTable({name, table}, batch);
  databases_.erase(name);
  batch.Delete(Store::kRootSpace, EntryKey(EntryKind::kDatabase, {name}));
}

void Catalog::RemoveWideTable(const TableName& name, WriteBatch& batch) {
  RequireWideTable(name);
  wide_tables_.erase(name);
  batch.Delete(Store::kRootSpace, EntryKey(EntryKind::kWideTable, name));
}

void Catalog::RemoveSqlTable(const TableName& name, WriteBatch& batch) {
  const auto removed = sql_tables_.extract(name);
  if (!removed) Fail(ErrorCode::kNotFound, "There is no table `{}.{}`", name.database, name.name);
  batch.Delete(Store::kRootSpace, EntryKey(EntryKind::kSqlTable, name));
  const SqlTable& table = *removed.mapped();
  if (table.mapping && table.OwnsWideTable() && wide_tables_.contains(table.mapping->wide_table)) {
    RemoveWideTable(table.mapping->wide_table, batch);
  }
}

std::vector<std::string> Catalog::WideTablesIn(const std::string& database) const {
  RequireDatabase(database);
  return NamesIn(wide_tables_, database);
}

std::vector<std::string> Catalog::SqlTablesIn(const std::string& database) const {
  RequireDatabase(database);
  return NamesIn(sql_tables_, database);
}

std::optional<TableName> Catalog::MatchWideTable(const TableName& name) const {
  const auto match = MatchIgnoringCase(NamesIn(wide_tables_, name.database), name.name);
  return match ? std::optional<TableName>({name.database, *match}) : std::nullopt;
}

}  // namespace colonnade
