#include <algorithm>

#include <absl/strings/ascii.h>

#include <numeric>
#include <ranges>
#include <string_view>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/define/define_table.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/insertion.h"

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
      matched[i] = matched[i - 1] && (c == '.' || c == '_' ||
                                      absl::ascii_tolower(c) == absl::ascii_tolower(name[i - 1]));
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

// Makes a comparison with Hive's spelling of a NULL partition value a test for NULL.
ast::Expr WithNullTests(ast::Expr expr) {
  for (ast::Expr& arg : expr.args) arg = WithNullTests(std::move(arg));
  const auto is_null_partition = [](const ast::Expr& arg) {
    return arg.kind == ast::Expr::Kind::kLiteral && arg.value == Value(std::string(kNullPartition));
  };
  const bool equal = expr.name == "=" || expr.name == "==";
  if (expr.kind == ast::Expr::Kind::kCall && (equal || expr.name == "<>" || expr.name == "!=") &&
      std::ranges::count_if(expr.args, is_null_partition) == 1) {
    std::erase_if(expr.args, is_null_partition);
    expr.name = equal ? "isnull" : "isnotnull";
  }
  return expr;
}

// Reorders `order`, which holds places in `values`, and keeps the order of ties.
void SortByKey(std::vector<size_t>& order, const Vector& values, const ast::OrderKey& key) {
  std::ranges::stable_sort(order, [&](size_t a, size_t b) {
    if (values.IsNull(a) || values.IsNull(b)) {
      return values.IsNull(a) != values.IsNull(b) && values.IsNull(a) == key.nulls_first;
    }
    return key.descending ? values.Get(b) < values.Get(a) : values.Get(a) < values.Get(b);
  });
}

}  // namespace

Result Run(const ast::ShowDatabases& show, SessionState& session) {
  return Listing("database_name", session.names().ListDatabases(), show.pattern);
}

Result Run(const ast::ShowTables& show, SessionState& session) {
  using Kind = ast::ShowTables::Kind;
  const std::string database = session.names().RequireDatabase(show.database);
  std::vector<std::string> names = session.names().ListTables(database);
  if (show.kind != Kind::kAll) {
    std::erase_if(names, [&](const std::string& name) {
      const auto table = session.warehouse.FindTable({database, name});
      return !table || !table->view ||
             table->view->materialized != (show.kind == Kind::kMaterializedViews);
    });
  }
  return Listing("tab_name", std::move(names), show.pattern);
}

Result Run(const ast::ShowColumns& show, SessionState& session) {
  const auto table = session.names().RequireTable(show.table);
  std::vector<std::string> names;
  names.reserve(table->columns.size());
  for (const SqlColumn& column : table->columns) names.push_back(column.name);
  if (show.sorted) std::ranges::sort(names);
  return Listing("field", std::move(names), show.pattern);
}

Result Run(const ast::ShowFunctions& show, SessionState& session) {
  std::vector<std::string> names;
  for (const FunctionSummary& function : ListFunctions()) names.emplace_back(function.name);
  for (const auto& [name, macro] : session.own.macros) names.push_back(name);
  std::ranges::sort(names);
  return Listing("tab_name", std::move(names), show.pattern);
}

Result Run(const ast::ShowPartitions& show, SessionState& session) {
  const auto table = session.names().RequireTable(show.table);
  if (table->partition_columns == 0) {
    FailAt(show.table.table.offset, ErrorCode::kInvalid, "Table '{}' has no partitions",
           table->name.name);
  }
  const AnalysisContext context = session.analysis_context();
  const std::vector<Field> columns =
      FieldsOf(std::span(table->columns).last(table->partition_columns));
  const auto bind = [&](const ast::Expr& expr) {
    return AnalyseExpression(WithNullTests(expr), columns, "SHOW PARTITIONS", context);
  };
  auto partitions = PartitionSpec(show.partition, *table, context).Find(session.warehouse);
  if (show.where) {
    partitions = PartitionsWhere(MakeCast(bind(*show.where), TypeId::kBoolean), *table,
                                 std::move(partitions));
  }
  std::vector<std::string> names;
  for (const auto& partition : partitions) names.push_back(PartitionName(*table, partition));
  std::vector<size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) { return names[a] < names[b]; });
  for (const ast::OrderKey& key : std::views::reverse(show.order_by)) {
    SortByKey(order, Evaluate(*bind(key.expr), PartitionRows(*table, partitions)), key);
  }
  order.resize(std::min<uint64_t>(order.size(), show.limit.value_or(order.size())));
  std::vector<std::string> shown;
  for (const size_t place : order) shown.push_back(std::move(names[place]));
  return TextResult({"partition"}, shown);
}

Result Run(const ast::ShowProperties& show, SessionState& session) {
  const auto table = session.names().RequireTable(show.table);
  const ast::Properties properties = PropertiesOf(*table, session);
  if (show.name) {
    const auto found = properties.find(*show.name);
    return TextResult({"prpt_value"},
                      {found != properties.end()
                           ? found->second
                           : fmt::format("Table {}.{} does not have property: {}",
                                         table->name.database, table->name.name, *show.name)});
  }
  std::vector<std::string> cells;
  for (const auto& [name, value] : properties) cells.insert(cells.end(), {name, value});
  return TextResult({"prpt_name", "prpt_value"}, cells);
}

}  // namespace colonnade::statements
