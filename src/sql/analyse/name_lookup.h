#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/access.h"
#include "sql/analyse/session_objects.h"
#include "sql/parse/ast.h"
#include "tables/warehouse.h"

namespace colonnade {

// Finds databases and tables by HiveQL's names, which ignore case, for one current database.
// The Require functions throw kNotFound, with a suggestion where a name is close. Looking in a
// database that the user may not read throws kDenied.
class NameLookup {
 public:
  NameLookup(const Warehouse& warehouse, const std::string& current_database, const Access& access,
             const SessionObjects& own)
      : warehouse_(warehouse), current_database_(current_database), access_(access), own_(own) {}

  const std::string& current_database() const { return current_database_; }
  const Access& access() const { return access_; }
  // For a view's query. `database` must outlive the result.
  NameLookup In(const std::string& database) const { return {warehouse_, database, access_, own_}; }

  // Returns nullptr if there is none.
  const Macro* FindMacro(const std::string& name) const;

  // These return the name as it is stored. An empty name means the current database.
  std::optional<std::string> FindDatabase(const ast::Name& name) const;
  std::string RequireDatabase(const ast::Name& name) const;

  // Returns nullptr if there is no such database or table.
  std::shared_ptr<const SqlTable> FindTable(const ast::TableName& name) const;
  std::shared_ptr<const SqlTable> RequireTable(const ast::TableName& name) const;

  // Takes `table` or `namespace:table`. The exact spelling wins over others.
  TableName RequireWideTable(const ast::Name& label) const;
  // How much history a table keeps, which is 0 unless it is mapped.
  int64_t HistorySeconds(const SqlTable& table) const;

 private:
  const Warehouse& warehouse_;
  const std::string& current_database_;
  const Access& access_;
  const SessionObjects& own_;
};

// The position of a column in its table. Throws kNotFound.
size_t RequireColumn(const SqlTable& table, const ast::Name& name);

}  // namespace colonnade
