#include "tables/catalog.h"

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
  return catalog;
}

void Catalog::RequireDatabase(const std::string& name) const {
  if (!databases_.contains(name)) Fail(ErrorCode::kNotFound, "There is no database `{}`", name);
}

void Catalog::AddDatabase(const std::string& name, WriteBatch& batch) {
  CheckName(name);
  if (!databases_.insert(name).second) {
    Fail(ErrorCode::kAlreadyExists, "Database `{}` already exists", name);
  }
  batch.Put(Store::kRootSpace, EntryKey(EntryKind::kDatabase, {name}), "");
}

void Catalog::AddWideTable(const TableName& name, TableSchema schema, WriteBatch& batch) {
  CheckName(name.name);
  RequireDatabase(name.database);
  if (wide_tables_.contains(name)) {
    Fail(ErrorCode::kAlreadyExists, "Wide table `{}` already exists", WideTableLabel(name));
  }
  batch.Put(Store::kRootSpace, EntryKey(EntryKind::kWideTable, name), EncodeEntry(schema));
  wide_tables_[name] = std::make_shared<const TableSchema>(std::move(schema));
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
  for (const std::string& table : SqlTablesIn(name)) RemoveSqlTable({name, table}, batch);
  for (const std::string& table : WideTablesIn(name)) RemoveWideTable({name, table}, batch);
  databases_.erase(name);
  batch.Delete(Store::kRootSpace, EntryKey(EntryKind::kDatabase, {name}));
}

void Catalog::RemoveWideTable(const TableName& name, WriteBatch& batch) {
  if (wide_tables_.erase(name) == 0) {
    Fail(ErrorCode::kNotFound, "There is no wide table `{}`", WideTableLabel(name));
  }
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

}  // namespace colonnade
