#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cells/schema.h"
#include "store/store.h"
#include "tables/attached_database.h"
#include "tables/sql_table.h"

namespace colonnade {

struct TableSnapshot {
  TableName table;
  int64_t created_at = 0;
  TableSchema schema;  // Its spaces are the snapshot's own.
};

struct SqlTableKey {
  static SqlTableKey Of(const SqlTable& table) { return {table.session, table.name}; }
  auto operator<=>(const SqlTableKey&) const = default;

  SessionId session = 0;
  TableName name;
};

struct CatalogEntries {
  std::map<std::string, std::shared_ptr<const DatabaseInfo>> databases;
  std::map<TableName, std::shared_ptr<const TableSchema>> wide_tables;
  std::map<SqlTableKey, std::shared_ptr<const SqlTable>> sql_tables;
  std::map<std::string, std::shared_ptr<const TableSnapshot>> snapshots;
};

// The names in a database folder and their definitions. CatalogChange alters them.
class Catalog {
 public:
  // It has only the default database.
  Catalog();
  Catalog(const Store& store, const Snapshot* at);

  const CatalogEntries& entries() const { return entries_; }
  const auto& databases() const { return entries_.databases; }
  const auto& wide_tables() const { return entries_.wide_tables; }
  const auto& sql_tables() const { return entries_.sql_tables; }
  const auto& snapshots() const { return entries_.snapshots; }

  // Of the wide tables and their snapshots.
  std::set<SpaceId> Spaces() const;

  // The other functions leave these out.
  const auto& attached() const { return attached_; }
  bool IsOnlyAttached(const std::string& database) const;
  std::vector<std::string> AttachedTablesIn(const std::string& database) const;
  std::shared_ptr<const SqlTable> FindAttachedTable(const TableName& name) const;

  // These return nullptr if there is none. See Warehouse.
  std::shared_ptr<const SqlTable> FindTable(const SqlTableKey& key) const;
  std::shared_ptr<const SqlTable> MatchTable(const TableName& name) const;
  std::optional<TableName> MatchWideTable(const TableName& name) const;

  // The present definition of a table that was found earlier. Throws kNotFound or kConflict.
  std::shared_ptr<const SqlTable> RequireCurrent(const SqlTable& table) const;
  // These throw kNotFound, kAlreadyExists, or kInvalid for a name that cannot be used.
  const DatabaseInfo& RequireDatabase(const std::string& name) const;
  const TableSchema& RequireWideTable(const TableName& name) const;
  const TableSnapshot& RequireSnapshot(const std::string& name) const;
  void RequireFreeDatabaseName(const std::string& name) const;
  void RequireFreeWideName(const TableName& name) const;
  void RequireFreeSqlName(const SqlTableKey& key) const;
  void RequireFreeSnapshotName(const std::string& name) const;

  std::vector<std::string> WideTablesIn(const std::string& database) const;
  std::vector<std::string> SqlTablesIn(const std::string& database, SessionId session = 0) const;
  std::vector<std::shared_ptr<const SqlTable>> MappingsOf(const TableName& wide_table) const;

  // Sets each of `changed`, or removes it if it is nullptr.
  void Apply(const CatalogEntries& changed);
  void Attach(const std::map<std::string, std::shared_ptr<const AttachedDatabase>>& changed);

 private:
  CatalogEntries entries_;
  std::map<std::string, std::shared_ptr<const AttachedDatabase>> attached_;
  // The SQL tables whose names hold capitals. Few do, so a name is soon found to be free.
  std::set<TableName> capitalised_;
};

// Throws kConflict if a statement that was analysed with `seen` no longer fits `current`.
void RequireSameRevision(const SqlTable& current, const SqlTable& seen);

// As HBase writes it: `name`, or `namespace:name`.
std::string WideTableLabel(const TableName& name);

}  // namespace colonnade
