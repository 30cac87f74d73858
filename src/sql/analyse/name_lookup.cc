#include "sql/analyse/name_lookup.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "cells/wide_table.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "tables/catalog/name_match.h"
#include "tables/wide/wide_name.h"

namespace colonnade {
namespace {

std::optional<std::string> Match(const ast::Name& name, const std::vector<std::string>& stored) {
  if (std::ranges::find(stored, name.text) != stored.end()) return name.text;
  return At(name.offset, [&] { return MatchIgnoringCase(name.text, stored); });
}

}  // namespace

NameLookup NameLookup::In(const std::string& database) const {
  NameLookup inside = *this;
  inside.current_database_ = &database;
  inside.session_ = 0;
  return inside;
}

NameLookup NameLookup::Replacing(const SqlTable& view) const {
  NameLookup inside = *this;
  inside.replaced_view_ = view.id;
  return inside;
}

NameLookup NameLookup::WithTarget(std::shared_ptr<const SqlTable> table) const {
  NameLookup inside = *this;
  inside.target_ = std::move(table);
  return inside;
}

const Macro* NameLookup::FindMacro(const std::string& name) const {
  const auto found = own_.macros.find(name);
  return found == own_.macros.end() ? nullptr : found->second.get();
}

std::optional<std::string> NameLookup::FindDatabase(const ast::Name& name) const {
  const ast::Name wanted{name.text.empty() ? current_database() : name.text, name.offset};
  std::optional<std::string> found = Match(wanted, ListDatabases());
  if (!found) At(name.offset, [&] { access_.Require(Right::kRead, wanted.text); });
  return found;
}

std::string NameLookup::RequireDatabase(const ast::Name& name, Right right) const {
  if (std::optional<std::string> found = FindDatabase(name)) {
    At(name.offset, [&] { access_.Require(right, *found); });
    return *std::move(found);
  }
  const std::string& wanted = name.text.empty() ? current_database() : name.text;
  throw StatementError(
      name.offset, ErrorCode::kNotFound,
      fmt::format("There is no database '{}'{}", wanted, DidYouMean(wanted, ListDatabases())),
      StatementError::Fault::kNoDatabase, wanted);
}

std::vector<std::string> NameLookup::ListDatabases() const {
  std::vector<std::string> names = warehouse_.ListDatabases();
  std::erase_if(names,
                [&](const std::string& name) { return !access_.Allows(Right::kRead, name); });
  return names;
}

std::shared_ptr<const SqlTable> NameLookup::FindTable(const ast::TableName& name) const {
  if (name.table.text.empty()) return target_;
  std::optional<std::string> database = FindDatabase(name.database);
  if (!database) return nullptr;
  const TableName wanted{*std::move(database), name.table.text};
  if (auto table = session_ != 0 ? warehouse_.FindTable(wanted, session_) : nullptr) return table;
  return At(name.table.offset, [&] {
    std::shared_ptr<const SqlTable> table = warehouse_.MatchTable(wanted);
    if (table && table->id == replaced_view_) {
      Fail(ErrorCode::kInvalid, "View '{}' would be defined through itself", wanted.name);
    }
    if (table) RequireRight(Right::kRead, *table);
    return table;
  });
}

std::shared_ptr<const SqlTable> NameLookup::RequireTable(const ast::TableName& name,
                                                         Right right) const {
  std::shared_ptr<const SqlTable> table = FindTable(name);
  if (!table) FailWithoutTable(name);
  At(name.table.offset, [&] { RequireRight(right, *table); });
  return table;
}

void NameLookup::FailWithoutTable(const ast::TableName& name) const {
  const std::string database = RequireDatabase(name.database);
  const std::string& table = name.table.text;
  std::string advice = DidYouMean(table, ListTables(database));
  if (own_.temporary && warehouse_.FindTable({database, table}, own_.temporary->id())) {
    advice = ". A view cannot use the temporary table of that name";
  } else if (Match(name.table, warehouse_.ListWideTables(database))) {
    advice = fmt::format(
        ". To query the wide table of that name, map it with CREATE EXTERNAL TABLE ... STORED BY, "
        "or select from cells('{}')",
        table);
  }
  throw StatementError(
      name.table.offset, ErrorCode::kNotFound,
      fmt::format("There is no table '{}' in database '{}'{}", table, database, advice),
      StatementError::Fault::kNoTable,
      name.database.text.empty() ? table : name.database.text + "." + table);
}

void NameLookup::RequireRight(Right right, const SqlTable& table) const {
  access_.Require(table.session != 0 ? std::min(right, Right::kWrite) : right, table.name.database);
  if (table.mapping) access_.Require(right, table.mapping->wide_table.database);
  if (right != Right::kRead) RequireChangeable(table);
}

std::vector<std::string> NameLookup::ListTables(const std::string& database) const {
  std::vector<std::string> permanent = warehouse_.ListTables(database);
  if (session_ == 0) return permanent;
  std::vector<std::string> all;
  std::ranges::set_union(permanent, warehouse_.ListTables(database, session_),
                         std::back_inserter(all));
  return all;
}

TableName NameLookup::RequireWideTable(const ast::Name& label) const {
  const TableName written = ParseWideName(label.text, current_database());
  const std::string database = RequireDatabase({written.database, label.offset});
  const std::vector<std::string> stored = warehouse_.ListWideTables(database);
  if (auto name = Match({written.name, label.offset}, stored)) return {database, *std::move(name)};
  const std::shared_ptr<const SqlTable> table = warehouse_.FindTable({database, written.name});
  FailAt(label.offset, ErrorCode::kNotFound, "There is no wide table '{}' in database '{}'{}",
         written.name, database,
         table && table->mapping ? fmt::format(". The table of that name maps '{}'",
                                               WideTableLabel(table->mapping->wide_table))
                                 : DidYouMean(written.name, stored));
}

int64_t NameLookup::HistorySeconds(const SqlTable& table) const {
  const auto wide = table.mapping ? warehouse_.FindWideTable(table.mapping->wide_table) : nullptr;
  return wide ? wide->schema().history_seconds : 0;
}

size_t RequireColumn(const SqlTable& table, const ast::Name& name) {
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (SameName(table.columns[i].name, name.text)) return i;
  }
  std::vector<std::string> known;
  known.reserve(table.columns.size());
  for (const SqlColumn& column : table.columns) known.push_back(column.name);
  FailAt(name.offset, ErrorCode::kNotFound, "Table '{}' has no column '{}'{}", table.name.name,
         name.text, DidYouMean(name.text, known));
}

}  // namespace colonnade
