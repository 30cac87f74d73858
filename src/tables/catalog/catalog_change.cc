#include "tables/catalog/catalog_change.h"

#include <utility>

#include "base/error.h"

namespace colonnade {
namespace {

template <typename Entries, typename Key>
bool IsRemoved(const Entries& changed, const Key& key) {
  const auto found = changed.find(key);
  return found != changed.end() && !found->second;
}

}  // namespace

const TableSchema* CatalogChange::FindWideTable(const TableName& name) const {
  for (const auto* tables : {&entries_.wide_tables, &before_.wide_tables()}) {
    if (const auto found = tables->find(name); found != tables->end()) return found->second.get();
  }
  return nullptr;
}

void CatalogChange::AddDatabase(const std::string& name, DatabaseInfo info) {
  before_.RequireFreeDatabaseName(name);
  SetDatabase(name, std::move(info));
}

void CatalogChange::SetDatabase(const std::string& name, DatabaseInfo info) {
  entries_.databases[name] = std::make_shared<const DatabaseInfo>(std::move(info));
}

void CatalogChange::RemoveDatabase(const std::string& name, bool cascade) {
  const std::vector<std::string> sql_tables = before_.SqlTablesIn(name);
  const std::vector<std::string> wide_tables = before_.WideTablesIn(name);
  if (name == kDefaultDatabase) Fail(ErrorCode::kInvalid, "The default database cannot be dropped");
  if (!cascade && !(sql_tables.empty() && wide_tables.empty())) {
    Fail(ErrorCode::kInvalid, "Database `{}` has tables. Drop them first, or add CASCADE.", name);
  }
  for (auto child = before_.databases().lower_bound(name + '/');
       child != before_.databases().end() && child->first.starts_with(name + '/'); ++child) {
    if (!cascade) {
      Fail(ErrorCode::kInvalid, "Database `{}` holds `{}`. Drop that first.", name, child->first);
    }
    if (!entries_.databases.contains(child->first)) RemoveDatabase(child->first, true);
  }
  for (const std::string& table : sql_tables) RemoveSqlTable({.name = {name, table}});
  for (const std::string& table : wide_tables) RemoveWideTable({name, table});
  entries_.databases[name] = nullptr;
}

void CatalogChange::AddWideTable(const TableName& name, TableSchema schema) {
  if (!IsRemoved(entries_.wide_tables, name)) before_.RequireFreeWideName(name);
  SetWideTable(name, std::move(schema));
}

void CatalogChange::SetWideTable(const TableName& name, TableSchema schema) {
  entries_.wide_tables[name] = std::make_shared<const TableSchema>(std::move(schema));
}

void CatalogChange::RenameWideTable(const TableName& from, const TableName& to) {
  AddWideTable(to, before_.RequireWideTable(from));
  RemoveWideTable(from);
  EditMappingsOf(from, [&](SqlTable& table) { MapOtherWideTable(table, to); });
}

void CatalogChange::RenameMappedFamilies(const TableName& table,
                                         const std::map<std::string, std::string>& names) {
  if (names.empty()) return;
  EditMappingsOf(table, [&](SqlTable& mapped) { MapOtherFamilies(mapped, names); });
}

void CatalogChange::RemoveWideTable(const TableName& name) {
  before_.RequireWideTable(name);
  entries_.wide_tables[name] = nullptr;
}

void CatalogChange::EditMappingsOf(const TableName& wide_table,
                                   const std::function<void(SqlTable&)>& edit) {
  for (const auto& table : before_.MappingsOf(wide_table)) {
    auto edited = std::make_shared<SqlTable>(*table);
    edit(*edited);
    ReplaceSqlTable(*table, std::move(edited));
  }
}

void CatalogChange::AddSqlTable(std::shared_ptr<const SqlTable> table) {
  const SqlTableKey key = SqlTableKey::Of(*table);
  if (!IsRemoved(entries_.sql_tables, key)) before_.RequireFreeSqlName(key);
  entries_.sql_tables[key] = std::move(table);
}

void CatalogChange::ReplaceSqlTable(const SqlTable& table, std::shared_ptr<const SqlTable> after) {
  const SqlTableKey key = SqlTableKey::Of(table);
  if (table.name == after->name) {
    entries_.sql_tables[key] = std::move(after);
  } else {
    AddSqlTable(std::move(after));
    entries_.sql_tables[key] = nullptr;
  }
}

void CatalogChange::RemoveSqlTable(const SqlTableKey& key) {
  const std::shared_ptr<const SqlTable> table = before_.FindTable(key);
  if (!table) {
    Fail(ErrorCode::kNotFound, "There is no table `{}.{}`", key.name.database, key.name.name);
  }
  entries_.sql_tables[key] = nullptr;
  if (table->OwnsWideTable() && FindWideTable(table->mapping->wide_table) != nullptr) {
    RemoveWideTable(table->mapping->wide_table);
  }
}

void CatalogChange::AddSnapshot(const std::string& name, TableSnapshot snapshot) {
  before_.RequireFreeSnapshotName(name);
  entries_.snapshots[name] = std::make_shared<const TableSnapshot>(std::move(snapshot));
}

void CatalogChange::RemoveSnapshot(const std::string& name) {
  before_.RequireSnapshot(name);
  entries_.snapshots[name] = nullptr;
}

}  // namespace colonnade
