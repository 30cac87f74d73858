#include "sql/analyse/name_lookup.h"

#include <algorithm>
#include <vector>

#include "cells/wide_table.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "tables/wide_name.h"

namespace colonnade {
namespace {

// Other front ends keep the case of names, so several stored names may match one of ours.
std::optional<std::string> Match(const ast::Name& name, const std::vector<std::string>& stored) {
  if (std::ranges::find(stored, name.text) != stored.end()) return name.text;
  std::optional<std::string> match;
  for (const std::string& candidate : stored) {
    if (!SameName(candidate, name.text)) continue;
    if (match) {
      FailAt(name.offset, ErrorCode::kInvalid, "'{}' could mean '{}' or '{}'", name.text, *match,
             candidate);
    }
    match = candidate;
  }
  return match;
}

}  // namespace

std::optional<std::string> NameLookup::FindDatabase(const ast::Name& name) const {
  const ast::Name wanted{name.text.empty() ? current_database_ : name.text, name.offset};
  std::optional<std::string> found = Match(wanted, warehouse_.ListDatabases());
  At(name.offset, [&] { access_.Require(Right::kRead, found.value_or(wanted.text)); });
  return found;
}

const Macro* NameLookup::FindMacro(const std::string& name) const {
  const auto found = own_.macros.find(name);
  return found == own_.macros.end() ? nullptr : found->second.get();
}

std::string NameLookup::RequireDatabase(const ast::Name& name) const {
  if (std::optional<std::string> found = FindDatabase(name)) return *std::move(found);
  const std::string& wanted = name.text.empty() ? current_database_ : name.text;
  FailAt(name.offset, ErrorCode::kNotFound, "There is no database '{}'{}", wanted,
         DidYouMean(wanted, warehouse_.ListDatabases()));
}

std::shared_ptr<const SqlTable> NameLookup::FindTable(const ast::TableName& name) const {
  const std::optional<std::string> database = FindDatabase(name.database);
  if (!database) return nullptr;
  if (auto table = warehouse_.FindTable({*database, name.table.text})) return table;
  const std::optional<std::string> stored = Match(name.table, warehouse_.ListTables(*database));
  return stored ? warehouse_.FindTable({*database, *stored}) : nullptr;
}

std::shared_ptr<const SqlTable> NameLookup::RequireTable(const ast::TableName& name) const {
  if (auto table = FindTable(name)) return table;
  const std::string database = RequireDatabase(name.database);
  const std::string advice = Match(name.table, warehouse_.ListWideTables(database))
                                 ? fmt::format(
                                       ". To query the wide table of that name, map it with CREATE "
                                       "EXTERNAL TABLE ... STORED BY, or select from cells('{}')",
                                       name.table.text)
                                 : DidYouMean(name.table.text, warehouse_.ListTables(database));
  FailAt(name.table.offset, ErrorCode::kNotFound, "There is no table '{}' in database '{}'{}",
         name.table.text, database, advice);
}

TableName NameLookup::RequireWideTable(const ast::Name& label) const {
  const TableName written = ParseWideName(label.text, current_database_);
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
