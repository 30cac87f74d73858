#include "tablespace/generate/build_script.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <sqlite3.h>

#include <algorithm>

#include "base/error.h"
#include "tablespace/sqlite/database.h"

namespace colonnade::tablespace::generate {
namespace {

// Users read this text in sqlite_master, so a name has quotes only if it may need them.
std::string SqlName(const std::string& name) {
  const bool is_bare = !absl::ascii_isdigit(name.front()) && std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '_';
  }) && sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  return is_bare ? name : QuoteName(name);
}

std::string CreateTableSql(const TablePlan& table) {
  std::vector<std::string> columns;
  for (const auto& [name, type] : table.columns) {
    const char* number = type.physical() == Physical::kDouble ? " REAL" : " INTEGER";
    columns.push_back(SqlName(name) + (type.is_text() ? " TEXT" : number));
  }
  return fmt::format("CREATE TABLE {} ({})", SqlName(table.descriptor->name),
                     absl::StrJoin(columns, ", "));
}

std::string InsertSql(const TablePlan& table) {
  std::vector<std::string> names;
  for (const Field& column : table.columns) names.push_back(SqlName(column.name));
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", SqlName(table.descriptor->name),
                     absl::StrJoin(names, ", "),
                     absl::StrJoin(std::vector<std::string>(names.size(), "?"), ", "));
}

std::string CreateIndexSql(const TablePlan& table, const std::vector<size_t>& index) {
  std::string name = "idx_" + table.descriptor->name + "_";
  std::vector<std::string> columns;
  for (const size_t column : index) {
    name += table.columns[column].name;
    columns.push_back(SqlName(table.columns[column].name));
  }
  return fmt::format("CREATE INDEX {} ON {}({})", SqlName(name), SqlName(table.descriptor->name),
                     absl::StrJoin(columns, ", "));
}

}  // namespace

BuildScript::BuildScript(const std::vector<TablePlan>& tables) {
  const auto place_of = [](const TablePlan& table) { return "table " + table.descriptor->name; };
  const auto add_hooks = [&](std::vector<Step>& steps, std::string_view field,
                             std::vector<std::string> TableDescriptor::* hooks) {
    for (const TablePlan& table : tables) {
      size_t number = 0;
      for (const std::string& sql : table.descriptor->*hooks) {
        steps.push_back({fmt::format("{}: {}[{}]", place_of(table), field, number++), sql});
      }
    }
  };
  add_hooks(before_rows, "initialStatements", &TableDescriptor::initial_statements);
  for (const TablePlan& table : tables) {
    before_rows.push_back({place_of(table), CreateTableSql(table)});
    inserts.push_back({place_of(table), InsertSql(table)});
  }
  add_hooks(before_rows, "preInsertStatements", &TableDescriptor::pre_insert_statements);
  add_hooks(after_rows, "postInsertStatements", &TableDescriptor::post_insert_statements);
  for (const TablePlan& table : tables) {
    for (const std::vector<size_t>& index : table.indexes) {
      after_rows.push_back({place_of(table) + ": indexes", CreateIndexSql(table, index)});
    }
  }
  add_hooks(after_rows, "finalStatements", &TableDescriptor::final_statements);
}

}  // namespace colonnade::tablespace::generate
