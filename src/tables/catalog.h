#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cells/schema.h"
#include "store/store.h"
#include "tables/sql_table.h"

namespace colonnade {

struct TableSnapshot {
  TableName table;
  int64_t created_at = 0;
  TableSchema schema;  // Its spaces are the snapshot's own.
};

// The names in a database folder and their definitions. A value: a change is made on a copy, and
// takes effect when the caller commits the writes that it added to `batch`.
class Catalog {
 public:
  static Catalog Load(const Store& store);

  const std::set<std::string>& databases() const { return databases_; }
  const std::map<TableName, std::shared_ptr<const TableSchema>>& wide_tables() const {
    return wide_tables_;
  }
  const std::map<TableName, std::shared_ptr<const SqlTable>>& sql_tables() const {
    return sql_tables_;
  }
  const std::map<std::string, std::shared_ptr<const TableSnapshot>>& snapshots() const {
    return snapshots_;
  }

  // The present definition of a table that was found earlier, or nullptr if it has been dropped.
  std::shared_ptr<const SqlTable> FindCurrent(const SqlTable& table) const;

  // These throw kNotFound, kAlreadyExists, or kInvalid for a name that cannot be used.
  void RequireDatabase(const std::string& name) const;
  std::shared_ptr<const SqlTable> RequireCurrent(const SqlTable& table) const;
  const TableSchema& RequireWideTable(const TableName& name) const;
  const TableSnapshot& RequireSnapshot(const std::string& name) const;
  void RequireFreeWideName(const TableName& name) const;
  void RequireFreeSnapshotName(const std::string& name) const;
  void AddDatabase(const std::string& name, WriteBatch& batch);
  void AddWideTable(const TableName& name, TableSchema schema, WriteBatch& batch);
  void AddSqlTable(std::shared_ptr<const SqlTable> table, WriteBatch& batch);
  void AddSnapshot(const std::string& name, TableSnapshot snapshot, WriteBatch& batch);
  // Adds the table if there is none.
  void SetWideTable(const TableName& name, TableSchema schema, WriteBatch& batch);
  // These two also rewrite the mappings of the table. `names` has each family's new name.
  void RenameWideTable(const TableName& from, const TableName& to, WriteBatch& batch);
  void RenameMappedFamilies(const TableName& table, const std::map<std::string, std::string>& names,
                            WriteBatch& batch);
  void RemoveSnapshot(const std::string& name, WriteBatch& batch);
  void RemoveDatabase(const std::string& name, bool cascade, WriteBatch& batch);
  void RemoveWideTable(const TableName& name, WriteBatch& batch);
  // Removes the wide table too, if the table owns one.
  void RemoveSqlTable(const TableName& name, WriteBatch& batch);

  std::vector<std::string> WideTablesIn(const std::string& database) const;
  std::vector<std::string> SqlTablesIn(const std::string& database) const;

  // See Warehouse.
  std::optional<TableName> MatchWideTable(const TableName& name) const;

 private:
  void EditMappingsOf(const TableName& wide_table, const std::function<void(SqlTable&)>& edit,
                      WriteBatch& batch);

  std::set<std::string> databases_ = {std::string(kDefaultDatabase)};
  std::map<TableName, std::shared_ptr<const TableSchema>> wide_tables_;
  std::map<TableName, std::shared_ptr<const SqlTable>> sql_tables_;
  std::map<std::string, std::shared_ptr<const TableSnapshot>> snapshots_;
};

// As HBase writes it: `name`, or `namespace:name`.
std::string WideTableLabel(const TableName& name);

}  // namespace colonnade
