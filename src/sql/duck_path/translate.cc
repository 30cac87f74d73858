#include "sql/duck_path/translate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "expr/aggregate/collector.h"
#include "expr/functions.h"
#include "sql/duck_path/expr_translator.h"
#include "sql/duck_path/join_sql.h"
#include "sql/duck_path/tables.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// DuckDB refuses a larger LIMIT or OFFSET, and no result is this long.
constexpr uint64_t kMaxRowCount = uint64_t{1} << 61;

std::vector<std::string> NamesOf(const Plan& plan) {
  std::vector<std::string> names;
  names.reserve(plan.columns.size());
  for (const PlanColumn& column : plan.columns) names.push_back(ColumnName(column.id));
  return names;
}

// SQL has no rows without columns.
std::string SelectList(const std::vector<std::string>& items) {
  return items.empty() ? "TRUE" : fmt::format("{}", fmt::join(items, ", "));
}

// Names the items as the last columns of `plan`.
std::string SelectAs(std::vector<std::string> items, const Plan& plan) {
  const auto columns = std::span(plan.columns).last(items.size());
  for (size_t i = 0; i < items.size(); ++i) items[i] += " AS " + ColumnName(columns[i].id);
  return SelectList(items);
}

std::string OrderSql(const std::string& key, bool descending, bool nulls_first) {
  return fmt::format("{} {} NULLS {}", key, descending ? "DESC" : "ASC",
                     nulls_first ? "FIRST" : "LAST");
}

// Returns what follows GROUP BY, and adds the set's number to `items`, which start with the keys.
std::string GroupingSetsSql(const GroupingSetsStep& step, const std::vector<std::string>& keys,
                            std::vector<std::string>& items) {
  std::vector<std::string> sets;
  uint64_t never_grouped = UINT64_MAX;
  for (const uint64_t set : step.sets) {
    std::vector<std::string> grouped;
    for (size_t i = 0; i < keys.size(); ++i) {
      if ((set & step.BitOf(i)) == 0) grouped.push_back(keys[i]);
    }
    sets.push_back(fmt::format("({})", fmt::join(grouped, ", ")));
    never_grouped &= set;
  }
  std::string number = fmt::format("({})::BIGINT", static_cast<int64_t>(never_grouped));
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((never_grouped & step.BitOf(i)) != 0) {
      items[i] = "NULL::" + DuckTypeName(step.grouping.keys[i]->type);
    } else {
      number += fmt::format(" + GROUPING({}) * ({})::BIGINT", keys[i],
                            static_cast<int64_t>(step.BitOf(i)));
    }
  }
  items.push_back(std::move(number));
  return fmt::format("GROUPING SETS ({})", fmt::join(sets, ", "));
}

// DuckDB 1.5 gives wrong rows when it turns a subquery that tests `inner <> outer` into a join. It
// tries only with bare columns, so those of outer queries are wrapped, except in a plain equality.
PlanStep WithOuterColumnsWrapped(const Plan& plan) {
  const auto is_outer = [&](const Expr& column) {
    return std::ranges::none_of(plan.inputs,
                                [&](const PlanPtr& input) { return HasColumn(*input, column.id); });
  };
  const bool is_condition =
      std::holds_alternative<FilterStep>(plan.step) || std::holds_alternative<JoinStep>(plan.step);
  PlanStep step = plan.step;
  ForEachExpr(step, [&](ExprPtr& expr) {
    const std::vector<ExprPtr> terms = Conjuncts(is_condition ? expr : nullptr);
    expr = Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (node->IsCall("=") && std::ranges::count(terms, node) > 0) return node;
      return node->kind == Expr::Kind::kColumn && is_outer(*node)
                 ? MakeCall("coalesce", {node, node})
                 : nullptr;
    });
  });
  return step;
}

std::string OrderByClause(const SortStep& step) {
  std::vector<std::string> keys;
  keys.reserve(step.keys.size());
  for (const SortStep::Key& key : step.keys) {
    keys.push_back(OrderSql(ColumnName(key.column), key.descending, key.nulls_first));
  }
  return keys.empty() ? "" : fmt::format(" ORDER BY {}", fmt::join(keys, ", "));
}

// Comparing so many pairs of rows takes as long as planning two more joins.
constexpr double kFewPairs = 500'000;
constexpr size_t kRowsOfSmallTable = 8192;

class Translator {
 public:
  Translator(const Query& query, const QueryInputs& inputs, const DistinctCounts& counts,
             bool spares_small_joins)
      : query_(query),
        inputs_(inputs),
        counts_(counts),
        few_pairs_(spares_small_joins ? kFewPairs : 0),
        named_(ColumnsNamed(query)) {}

  DuckQuery Translate() && {
    result_.sql = SelectColumns(*query_.root);
    for (const PlanColumn& column : query_.root->columns)
      result_.result_types.push_back(column.type);
    return std::move(result_);
  }

 private:
  // Exactly the plan's columns, in order.
  std::string SelectColumns(const Plan& plan) {
    return fmt::format("SELECT {} FROM {}", SelectList(NamesOf(plan)), Relation(plan));
  }

  // Something to follow FROM, which has those of the plan's columns that are named, and perhaps
  // more.
  std::string Relation(const Plan& plan) {
    const auto write = [&](const auto& step) { return StepSql(step, plan); };
    if (plan.inputs.empty() || query_.subqueries.empty()) return std::visit(write, plan.step);
    return std::visit(write, WithOuterColumnsWrapped(plan));
  }
  std::string Input(const Plan& plan) { return Relation(*plan.inputs.front()); }

  std::string TableSql(DuckTable table, const Plan& plan) {
    const size_t index = result_.tables.size();
    std::vector<std::string> names = {fmt::format("present{}", index)};
    std::vector<ColumnId> positions;
    for (ColumnId i = 0; i < plan.columns.size(); ++i) {
      if (!named_.contains(plan.columns[i].id)) continue;
      names.push_back(ColumnName(plan.columns[i].id));
      positions.push_back(i);
    }
    estimates_[&plan] = table.estimated_rows;
    result_.tables.push_back(WithColumns(std::move(table), positions));
    return fmt::format("colonnade_scan({0}) AS t{0}({1})", index, fmt::join(names, ", "));
  }

  std::string StepSql(const ScanStep& /*step*/, const Plan& plan) {
    const QueryInput& input = inputs_.at(&plan);
    const auto* segments = std::get_if<ScanSource>(&input);
    if (segments == nullptr) return TableSql(TableOf(std::get<StreamedTable>(input)), plan);
    std::vector<size_t> most_values;
    for (const PlanColumn& column : plan.columns) {
      most_values.push_back(counts_.contains(column.id) ? counts_.at(column.id) : SIZE_MAX);
    }
    return TableSql(TableOf(*segments, std::move(most_values)), plan);
  }

  std::string StepSql(const ValuesStep& step, const Plan& plan) {
    return TableSql(TableOf(StreamedTable::Of(step.rows)), plan);
  }

  std::string StepSql(const FilterStep& step, const Plan& plan) {
    return fmt::format("(SELECT * FROM {} WHERE {})", Input(plan), Sql(step.predicate));
  }

  std::string StepSql(const ProjectStep& step, const Plan& plan) {
    return fmt::format("(SELECT {} FROM {})", SelectAs(Sql(step.exprs), plan), Input(plan));
  }

  // `args` are the aggregate's, as SQL.
  std::string CallSql(const Aggregate& aggregate, const std::vector<std::string>& args) {
    const char* distinct = aggregate.distinct ? "DISTINCT " : "";
    if (CollectorsFor(aggregate)) {
      result_.aggregates.push_back(aggregate);
      return fmt::format("colonnade_aggregate({}{}, {})", distinct, result_.aggregates.size() - 1,
                         args.front());
    }
    std::string list = fmt::format("{}", fmt::join(args, ", "));
    if (aggregate.name == "count" && args.size() > 1) {
      list = fmt::format("CASE WHEN {} IS NOT NULL THEN row({}) END",
                         fmt::join(args, " IS NOT NULL AND "), list);
    }
    return fmt::format("{}({}{}{})", aggregate.name, distinct, list,
                       aggregate.ignore_nulls ? " IGNORE NULLS" : "");
  }

  // Keys and arguments are computed a level below. Written in place, a constant key would be read
  // as a position, and an aggregate of outer columns would move to the outer query.
  std::string GroupingSql(const AggregateStep& step, const GroupingSetsStep* sets,
                          const Plan& plan) {
    std::vector<std::string> operands;
    // One name for equal operands lets DuckDB share the work of DISTINCT.
    const auto compute = [&](const std::string& sql) {
      const auto place = static_cast<size_t>(std::ranges::find(operands, sql) - operands.begin());
      if (place == operands.size()) operands.push_back(sql);
      return fmt::format("a{}", place);
    };
    std::vector<std::string> keys;
    for (const ExprPtr& key : step.keys) {
      keys.push_back(fmt::format("a{}", operands.size()));
      operands.push_back(Sql(key));
    }
    std::vector<std::string> items = keys;
    for (const Aggregate& aggregate : step.aggregates) {
      std::vector<std::string> args = Sql(aggregate.args);
      for (size_t i = 0; i < args.size(); ++i) {
        if (i == 0 || aggregate.args[i]->kind != Expr::Kind::kConstant) args[i] = compute(args[i]);
      }
      items.push_back(CallSql(aggregate, args));
    }
    const std::string by = sets != nullptr ? GroupingSetsSql(*sets, keys, items)
                                           : fmt::to_string(fmt::join(keys, ", "));
    for (size_t i = 0; i < operands.size(); ++i) operands[i] += fmt::format(" AS a{}", i);
    return fmt::format("(SELECT {} FROM (SELECT {} FROM {}){}{})",
                       items.empty() ? "count()" : SelectAs(items, plan), SelectList(operands),
                       Input(plan), keys.empty() ? "" : " GROUP BY ", by);
  }

  std::string StepSql(const AggregateStep& step, const Plan& plan) {
    return GroupingSql(step, nullptr, plan);
  }

  std::string StepSql(const GroupingSetsStep& step, const Plan& plan) {
    return GroupingSql(step.grouping, &step, plan);
  }

  std::string WindowSql(const Window& window) {
    std::string sql;
    if (!window.partition.empty())
      sql = fmt::format("PARTITION BY {} ", fmt::join(Sql(window.partition), ", "));
    std::vector<std::string> keys;
    for (const Window::Key& key : window.order)
      keys.push_back(OrderSql(Sql(key.value), key.descending, key.nulls_first));
    if (!keys.empty()) sql += fmt::format("ORDER BY {} ", fmt::join(keys, ", "));
    const bool typed = window.range && !keys.empty();
    return sql +
           FrameText(window, typed ? "::" + DuckTypeName(window.order.front().value->type) : "");
  }

  std::string StepSql(const WindowStep& step, const Plan& plan) {
    std::vector<std::string> items;
    for (const WindowStep::Call& call : step.calls) {
      items.push_back(fmt::format("{} OVER ({})", CallSql(call.function, Sql(call.function.args)),
                                  WindowSql(call.window)));
    }
    return fmt::format("(SELECT *, {} FROM {})", SelectAs(items, plan), Input(plan));
  }

  std::string StepSql(const UnnestStep& step, const Plan& plan) {
    std::vector<std::string> items;
    for (const ExprPtr& array : step.arrays) {
      const size_t index = result_.arrays.size();
      result_.arrays.push_back(array->type);
      items.push_back(
          fmt::format("unnest(colonnade_elements({}, {}, {}))", index, step.outer, Sql(array)));
    }
    return fmt::format("(SELECT *, {} FROM {})", SelectAs(items, plan), Input(plan));
  }

  std::string StepSql(const JoinStep& step, const Plan& plan) {
    const std::vector<ExprPtr> above = std::exchange(terms_above_, {});
    const auto side = [&](const Plan& input) {
      if (step.kind == JoinStep::Kind::kInner && IsAnyOf<JoinStep>(input)) {
        terms_above_ = Conjuncts(step.condition);
        terms_above_.insert(terms_above_.end(), above.begin(), above.end());
      }
      return Relation(input);
    };
    const std::string left = side(*plan.inputs[0]);
    const std::string right = side(*plan.inputs[1]);
    return JoinSql({step, plan.inputs, plan.columns}, left, right, above,
                   RowsIfFew(*plan.inputs[0]) * RowsIfFew(*plan.inputs[1]) <= few_pairs_, exprs_);
  }

  // Infinite unless the rows come from a table so small that a wrong estimate costs little.
  double RowsIfFew(const Plan& plan) const {
    if (IsAnyOf<ProjectStep, FilterStep>(plan)) return RowsIfFew(*plan.inputs.front());
    const auto* scan =
        IsAnyOf<ScanStep>(plan) ? std::get_if<ScanSource>(&inputs_.at(&plan)) : nullptr;
    if (scan == nullptr || scan->table->LiveRows() > kRowsOfSmallTable) return HUGE_VAL;
    return static_cast<double>(std::max<size_t>(estimates_.at(&plan), 1));
  }

  std::string StepSql(const SortStep& step, const Plan& plan) {
    return fmt::format("(SELECT * FROM {}{})", Input(plan), OrderByClause(step));
  }

  // In a correlated subquery, DuckDB drops an order that is not in the SELECT of its LIMIT.
  std::string StepSql(const LimitStep& step, const Plan& plan) {
    const Plan& input = *plan.inputs.front();
    if (IsAnyOf<ProjectStep>(input)) {
      const Plan limited{step, input.inputs, input.inputs.front()->columns};
      return Relation({input.step, {std::make_shared<const Plan>(limited)}, input.columns});
    }
    const auto* sort = std::get_if<SortStep>(&input.step);
    return fmt::format("(SELECT * FROM {}{} LIMIT {} OFFSET {})", Input(sort ? input : plan),
                       sort ? OrderByClause(*sort) : "", std::min(step.count, kMaxRowCount),
                       std::min(step.offset, kMaxRowCount));
  }

  std::string StepSql(const SetStep& step, const Plan& plan) {
    constexpr std::array kKinds = {"UNION", "INTERSECT", "EXCEPT"};
    const std::string separator =
        fmt::format(" {}{} ", kKinds[static_cast<size_t>(step.kind)], step.all ? " ALL" : "");
    std::vector<std::string> selects;
    for (const PlanPtr& input : plan.inputs) {
      selects.push_back(
          fmt::format("SELECT {} FROM {}", SelectAs(NamesOf(*input), plan), Relation(*input)));
    }
    return fmt::format("({})", fmt::join(selects, separator));
  }

  std::string Sql(const ExprPtr& expr) { return exprs_.Sql(expr); }
  std::vector<std::string> Sql(const std::vector<ExprPtr>& exprs) { return exprs_.Sql(exprs); }

  const Query& query_;
  const QueryInputs& inputs_;
  const DistinctCounts& counts_;
  const double few_pairs_;
  // DuckDB would drop the others too, but only after planning with them.
  const std::set<ColumnId> named_;
  std::vector<ExprPtr> terms_above_;         // For the join that is written next.
  std::map<const Plan*, size_t> estimates_;  // The rows of the tables written so far.
  DuckQuery result_;
  ExprTranslator exprs_{result_.functions,
                        [this](size_t id) { return SelectColumns(*query_.subqueries[id]); }};
};

}  // namespace

DuckQuery TranslateForDuck(const Query& query, const QueryInputs& inputs,
                           const DistinctCounts& counts, bool spares_small_joins) {
  return Translator(query, inputs, counts, spares_small_joins).Translate();
}

}  // namespace colonnade
