#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "tables/catalog/catalog.h"

namespace colonnade {

// The entries that one change to a catalog sets or removes. Each step is checked against the
// catalog as it is before the change, and throws as Catalog's Require functions do. But a table's
// name is free again once the change has removed it.
class CatalogChange {
 public:
  explicit CatalogChange(const Catalog& before, CatalogEntries entries = {})
      : before_(before), entries_(std::move(entries)) {}

  const Catalog& before() const { return before_; }
  // One that is removed is nullptr.
  const CatalogEntries& entries() const { return entries_; }
  // As it will be after the change, or nullptr.
  const TableSchema* FindWideTable(const TableName& name) const;

  // The Set functions add or replace, and check nothing.
  void AddDatabase(const std::string& name, DatabaseInfo info);
  void SetDatabase(const std::string& name, DatabaseInfo info);
  void RemoveDatabase(const std::string& name, bool cascade);

  void AddWideTable(const TableName& name, TableSchema schema);
  void SetWideTable(const TableName& name, TableSchema schema);
  // These two also rewrite the mappings of the table. `names` has each family's new name.
  void RenameWideTable(const TableName& from, const TableName& to);
  void RenameMappedFamilies(const TableName& table,
                            const std::map<std::string, std::string>& names);
  void RemoveWideTable(const TableName& name);

  void AddSqlTable(std::shared_ptr<const SqlTable> table);
  // `after` has the same id, and may have another name.
  void ReplaceSqlTable(const SqlTable& table, std::shared_ptr<const SqlTable> after);
  // Removes the wide table too, if the table owns one.
  void RemoveSqlTable(const SqlTableKey& key);

  void AddSnapshot(const std::string& name, TableSnapshot snapshot);
  void RemoveSnapshot(const std::string& name);

 private:
  void EditMappingsOf(const TableName& wide_table, const std::function<void(SqlTable&)>& edit);

  const Catalog& before_;
  CatalogEntries entries_;
};

}  // namespace colonnade
