#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cells/schema.h"
#include "store/store.h"
#include "tables/sql_table.h"

namespace colonnade {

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

  // These throw kNotFound, kAlreadyExists, or kInvalid for a name that cannot be used.
  void RequireDatabase(const std::string& name) const;
  void AddDatabase(const std::string& name, WriteBatch& batch);
  void AddWideTable(const TableName& name, TableSchema schema, WriteBatch& batch);
  void AddSqlTable(std::shared_ptr<const SqlTable> table, WriteBatch& batch);
  void RemoveDatabase(const std::string& name, bool cascade, WriteBatch& batch);
  void RemoveWideTable(const TableName& name, WriteBatch& batch);
  // Removes the wide table too, if the table owns one.
  void RemoveSqlTable(const TableName& name, WriteBatch& batch);

  std::vector<std::string> WideTablesIn(const std::string& database) const;
  std::vector<std::string> SqlTablesIn(const std::string& database) const;

 private:
  std::set<std::string> databases_ = {std::string(kDefaultDatabase)};
  std::map<TableName, std::shared_ptr<const TableSchema>> wide_tables_;
  std::map<TableName, std::shared_ptr<const SqlTable>> sql_tables_;
};

// As HBase writes it: `name`, or `namespace:name`.
std::string WideTableLabel(const TableName& name);

}  // namespace colonnade
