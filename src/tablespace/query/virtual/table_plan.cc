#include "tablespace/query/virtual/table_plan.h"

#include <absl/strings/str_join.h>
#include <sqlite3.h>

#include <algorithm>

#include "tablespace/sqlite/database.h"

namespace colonnade::tablespace {
namespace {

// Guesses, for a column that has no index. See Lookups.
constexpr double kRowsOfLookup = 10;
constexpr double kScansPerLookup = 20;

std::optional<Test> TestOf(sqlite3_index_info& info, int constraint) {
  switch (info.aConstraint[constraint].op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
      return sqlite3_vtab_in(&info, constraint, -1) != 0 ? Test::kIn : Test::kEqual;
    case SQLITE_INDEX_CONSTRAINT_GT:
      return Test::kAbove;
    case SQLITE_INDEX_CONSTRAINT_GE:
      return Test::kAtLeast;
    case SQLITE_INDEX_CONSTRAINT_LT:
      return Test::kBelow;
    case SQLITE_INDEX_CONSTRAINT_LE:
      return Test::kAtMost;
    case SQLITE_INDEX_CONSTRAINT_ISNULL:
      return Test::kNull;
    case SQLITE_INDEX_CONSTRAINT_ISNOTNULL:
      return Test::kNotNull;
    case SQLITE_INDEX_CONSTRAINT_LIKE:
      return Test::kPrefix;
    default:
      return std::nullopt;
  }
}

uint32_t ColumnOf(const TableSchema& table, int column) {
  return column < 0 ? table.rowid_column() : column;
}

std::vector<KeyColumn> KeyOfPath(const TableSchema& table, const AccessPath& path) {
  return path.index ? table.indexes[*path.index].key
                    : std::vector<KeyColumn>{{table.rowid_column()}};
}

}  // namespace

std::string TablePlan::Describe(const TableSchema& table) const {
  const std::vector<KeyColumn> key = KeyOfPath(table, path);
  std::vector<std::string> terms;
  for (size_t i = 0; i < path.narrowed_parts; ++i) {
    const std::string name = path.index ? table.columns[key[i].column].name : "rowid";
    const auto has = [&](std::initializer_list<Test> tests) {
      return std::ranges::any_of(arguments, [&](const Argument& argument) {
        return argument.column == key[i].column && std::ranges::count(tests, argument.test) > 0;
      });
    };
    if (i < path.fixed_parts) {
      terms.push_back(name + "=?");
      continue;
    }
    if (has({Test::kAbove, Test::kAtLeast, Test::kNotNull, Test::kPrefix}))
      terms.push_back(name + ">?");
    if (has({Test::kBelow, Test::kAtMost, Test::kPrefix})) terms.push_back(name + "<?");
  }
  const std::string bounds = terms.empty() ? "" : " (" + absl::StrJoin(terms, " AND ") + ")";
  if (!path.index) return terms.empty() ? "" : " USING INTEGER PRIMARY KEY" + bounds;
  const std::string& name = table.indexes[*path.index].name;
  if (name.empty()) return " USING INSERTION ORDER" + bounds;
  return (path.covering ? " USING COVERING INDEX " : " USING INDEX ") + name + bounds;
}

TablePlan PlanTable(const TableView& table, Collation like, sqlite3_index_info& info) {
  const TableSchema& schema = table.schema();
  std::vector<Condition> conditions;
  std::vector<int> constraints;
  for (int i = 0; i < info.nConstraint; ++i) {
    const std::optional<Test> test = TestOf(info, i);
    const uint32_t column = ColumnOf(schema, info.aConstraint[i].iColumn);
    if (!test || info.aConstraint[i].usable == 0) continue;
    if (test == Test::kPrefix && schema.affinity(column) != Affinity::kText) continue;
    conditions.push_back(
        {column, *test,
         test == Test::kPrefix ? like : CollationNamed(sqlite3_vtab_collation(&info, i))});
    constraints.push_back(i);
  }
  std::vector<KeyColumn> order;
  for (const auto& term : std::span(info.aOrderBy, info.nOrderBy)) {
    const uint32_t column = ColumnOf(schema, term.iColumn);
    order.push_back({column, schema.collation(column), term.desc != 0});
  }
  const int grouping = sqlite3_vtab_distinct(&info);
  auto [path, rows, cost] =
      ChoosePath(table, {conditions, order, grouping == 1 || grouping == 2, info.colUsed});

  const bool keeps_order = path.ordered && !order.empty();
  TablePlan plan{.path = path};
  const std::vector<KeyColumn> key = KeyOfPath(schema, path);
  bool looks_up = false;
  for (size_t i = 0; i < conditions.size(); ++i) {
    const Condition& condition = conditions[i];
    const bool narrows =
        std::ranges::any_of(std::span(key).first(path.narrowed_parts),
                            [&](const KeyColumn& part) { return condition.Narrows(part); });
    // SQLite starts a scan for each value of a list.
    if (condition.test == Test::kIn && !narrows) continue;
    plan.arguments.push_back({condition.column,
                              condition.test == Test::kIn ? Test::kEqual : condition.test,
                              condition.collation});
    auto& usage = info.aConstraintUsage[constraints[i]];
    usage.argvIndex = static_cast<int>(plan.arguments.size());
    if (!narrows) rows /= condition.fixes_value() ? 10 : 2;
    if (condition.test != Test::kEqual) continue;
    sqlite3_value* literal = nullptr;
    if (sqlite3_vtab_rhs_value(&info, constraints[i], &literal) == SQLITE_OK) {
      const Datum value = DatumOf(literal);
      usage.omit = schema.affinity(condition.column) >= Affinity::kNumeric ? value.is_number()
                                                                           : value.is_text();
    } else {
      plan.arguments.back().sought = !keeps_order;
      looks_up = !keeps_order && path.narrowed_parts == 0;
    }
  }
  info.orderByConsumed = keeps_order;
  info.estimatedCost = looks_up ? kRowsOfLookup + cost / kScansPerLookup : cost;
  info.estimatedRows = static_cast<int64_t>(looks_up ? std::min(rows, kRowsOfLookup) : rows) + 1;
  return plan;
}

}  // namespace colonnade::tablespace
