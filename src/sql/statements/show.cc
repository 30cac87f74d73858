#include <algorithm>
#include <ranges>
#include <string_view>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/statements.h"

namespace colonnade::statements {
namespace {

// Hive has had two kinds of pattern here, so both `*` and `%` stand for any run of characters,
// and both `.` and `_` for any one.
bool MatchesWildcards(std::string_view name, std::string_view pattern) {
  // matched[i] says whether the pattern so far matches the first i bytes of the name.
  std::vector<bool> matched(name.size() + 1);
  matched[0] = true;
  for (const char c : pattern) {
    if (c == '*' || c == '%') {
      std::fill(std::find(matched.begin(), matched.end(), true), matched.end(), true);
      continue;
    }
    for (size_t i = name.size(); i > 0; --i) {
      matched[i] =
          matched[i - 1] && (c == '.' || c == '_' || LowerAscii(c) == LowerAscii(name[i - 1]));
    }
    matched[0] = false;
  }
  return matched.back();
}

// The names that match any of the pattern's alternatives, which `|` separates.
Result Listing(const std::string& heading, std::vector<std::string> names,
               const std::optional<std::string>& pattern) {
  std::erase_if(names, [&](const std::string& name) {
    return pattern && std::ranges::none_of(std::views::split(*pattern, '|'), [&](auto part) {
             return MatchesWildcards(name, {part.begin(), part.end()});
           });
  });
  return TextResult({heading}, names);
}

std::vector<std::string> Sorted(std::vector<std::string> names) {
  std::ranges::sort(names);
  return names;
}

}  // namespace

Result Run(const ast::ShowDatabases& show, SessionState& session) {
  return Listing("database_name", session.names().ListDatabases(), show.pattern);
}

Result Run(const ast::ShowTables& show, SessionState& session) {
  if (show.kind != ast::ShowTables::Kind::kAll) return TextResult({"tab_name"}, {});
  const std::string database = session.names().RequireDatabase(show.database);
  return Listing("tab_name", Sorted(session.warehouse.ListTables(database)), show.pattern);
}

Result Run(const ast::ShowColumns& show, SessionState& session) {
  const auto table = session.names().RequireTable(show.table);
  std::vector<std::string> names;
  names.reserve(table->columns.size());
  for (const SqlColumn& column : table->columns) names.push_back(column.name);
  return Listing("field", std::move(names), show.pattern);
}

Result Run(const ast::ShowFunctions& show, SessionState& /*session*/) {
  std::vector<std::string> names;
  for (const FunctionSummary& function : ListFunctions()) names.emplace_back(function.name);
  return Listing("tab_name", std::move(names), show.pattern);
}

Result Run(const ast::ShowPartitions& show, SessionState& session) {
  const auto table = session.names().RequireTable(show.table);
  if (table->partition_columns == 0) {
    FailAt(show.table.table.offset, ErrorCode::kInvalid, "Table '{}' has no partitions",
           table->name.name);
  }
  if (show.where || show.limit) FailUnsupported(0, "SHOW PARTITIONS with WHERE or LIMIT");
  const PartitionSpec spec(show.partition, *table, session.analysis_context());
  std::vector<std::string> names;
  for (const std::vector<Value>& partition : spec.Find(session.warehouse)) {
    names.push_back(PartitionName(*table, partition));
  }
  return TextResult({"partition"}, Sorted(std::move(names)));
}

}  // namespace colonnade::statements
