#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/access.h"
#include "sql/analyse/session_objects.h"
#include "sql/parse/ast.h"
#include "tables/warehouse.h"

namespace colonnade {

// Finds databases and tables by HiveQL's names, which ignore case, for one current database.
// The Require functions throw kNotFound, with a suggestion where a name is close. Looking in a
// database that the user may not read throws kDenied. A temporary table hides a permanent one.
class NameLookup {
 public:
  NameLookup(const Warehouse& warehouse, const std::string& current_database, const Access& access,
             const SessionObjects& own)
      : warehouse_(warehouse),
        current_database_(&current_database),
        access_(access),
        own_(own),
        session_(own.temporary ? own.temporary->id() : 0) {}

  const std::string& current_database() const { return *current_database_; }
  const Access& access() const { return access_; }

  // For a view's query, which sees no temporary table. `database` must outlive the result.
  NameLookup In(const std::string& database) const;
  // For the new query of `view`, which may not use it.
  NameLookup Replacing(const SqlTable& view) const;
  // For the rows that a statement changes: the empty name stands for `table`.
  NameLookup WithTarget(std::shared_ptr<const SqlTable> table) const;

  // Returns nullptr if there is none.
  const Macro* FindMacro(const std::string& name) const;

  // These return the name as it is stored. An empty name means the current database.
  std::optional<std::string> FindDatabase(const ast::Name& name) const;
  std::string RequireDatabase(const ast::Name& name, Right right = Right::kRead) const;
  // Those that the user may read, sorted.
  std::vector<std::string> ListDatabases() const;

  // Returns nullptr if there is no such database or table.
  std::shared_ptr<const SqlTable> FindTable(const ast::TableName& name) const;
  std::shared_ptr<const SqlTable> RequireTable(const ast::TableName& name,
                                               Right right = Right::kRead) const;
  // Throws kDenied unless the user has it in the table's database, and in that of its wide table.
  // For a temporary table, the right to write is enough.
  void RequireRight(Right right, const SqlTable& table) const;
  // Views and temporary tables included, sorted. Takes a name as it is stored.
  std::vector<std::string> ListTables(const std::string& database) const;

  // Takes `table` or `namespace:table`. The exact spelling wins over others.
  TableName RequireWideTable(const ast::Name& label) const;
  // How much history a table keeps, which is 0 unless it is mapped.
  int64_t HistorySeconds(const SqlTable& table) const;

 private:
  [[noreturn]] void FailWithoutTable(const ast::TableName& name) const;

  const Warehouse& warehouse_;
  const std::string* current_database_;
  const Access& access_;
  const SessionObjects& own_;
  SessionId session_;
  uint64_t replaced_view_ = 0;
  std::shared_ptr<const SqlTable> target_;
};

// The position of a column in its table. Throws kNotFound.
size_t RequireColumn(const SqlTable& table, const ast::Name& name);

}  // namespace colonnade
