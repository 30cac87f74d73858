#include "sql/duck_path/translate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sql/duck_path/expr_translator.h"
#include "sql/duck_path/tables.h"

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

// Names each item as the column of `plan` in its place.
std::string SelectAs(std::vector<std::string> items, const Plan& plan) {
  for (size_t i = 0; i < items.size(); ++i) items[i] += " AS " + ColumnName(plan.columns[i].id);
  return SelectList(items);
}

class Translator {
 public:
  Translator(const Query& query, const QueryInputs& inputs) : query_(query), inputs_(inputs) {}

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

  // Something to follow FROM, which has the plan's columns and perhaps more.
  std::string Relation(const Plan& plan) {
    return std::visit([&](const auto& step) { return StepSql(step, plan); }, plan.step);
  }
  std::string Input(const Plan& plan) { return Relation(*plan.inputs.front()); }

  std::string TableSql(DuckTable table, const Plan& plan) {
    const size_t index = result_.tables.size();
    result_.tables.push_back(std::move(table));
    std::vector<std::string> names = NamesOf(plan);
    names.insert(names.begin(), fmt::format("present{}", index));
    return fmt::format("colonnade_scan({0}) AS t{0}({1})", index, fmt::join(names, ", "));
  }

  std::string StepSql(const ScanStep& /*step*/, const Plan& plan) {
    return TableSql(std::visit([](const auto& input) { return TableOf(input); }, inputs_.at(&plan)),
                    plan);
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

  // Keys and arguments are computed a level below. Written in place, a constant key would be read
  // as a position, and an aggregate of outer columns would move to the outer query.
  std::string StepSql(const AggregateStep& step, const Plan& plan) {
    std::vector<std::string> operands;
    const auto compute = [&](const std::vector<ExprPtr>& exprs) {
      std::vector<std::string> names;
      for (const ExprPtr& expr : exprs) {
        // One name for equal operands lets DuckDB share the work of DISTINCT.
        const std::string sql = Sql(expr);
        const auto found = std::ranges::find(operands, sql);
        names.push_back(fmt::format("a{}", found - operands.begin()));
        if (found == operands.end()) operands.push_back(sql);
      }
      return names;
    };
    const std::vector<std::string> keys = compute(step.keys);
    std::vector<std::string> items = keys;
    for (const Aggregate& aggregate : step.aggregates) {
      const std::vector<std::string> args = compute(aggregate.args);
      std::string list = fmt::format("{}", fmt::join(args, ", "));
      if (aggregate.name == "count" && args.size() > 1) {
        list = fmt::format("CASE WHEN {} IS NOT NULL THEN row({}) END",
                           fmt::join(args, " IS NOT NULL AND "), list);
      }
      items.push_back(
          fmt::format("{}({}{})", aggregate.name, aggregate.distinct ? "DISTINCT " : "", list));
    }
    for (size_t i = 0; i < operands.size(); ++i) operands[i] += fmt::format(" AS a{}", i);
    return fmt::format("(SELECT {} FROM (SELECT {} FROM {}){}{})",
                       items.empty() ? "count()" : SelectAs(items, plan), SelectList(operands),
                       Input(plan), keys.empty() ? "" : " GROUP BY ", fmt::join(keys, ", "));
  }

  std::string StepSql(const JoinStep& step, const Plan& plan) {
    constexpr std::array kKinds = {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
    return fmt::format("(SELECT * FROM {} {} JOIN {} ON {})", Input(plan),
                       kKinds[static_cast<size_t>(step.kind)], Relation(*plan.inputs[1]),
                       step.condition ? Sql(step.condition) : "TRUE");
  }

  std::string StepSql(const SortStep& step, const Plan& plan) {
    std::vector<std::string> keys;
    keys.reserve(step.keys.size());
    for (const SortStep::Key& key : step.keys) {
      keys.push_back(fmt::format("{} {} NULLS {}", ColumnName(key.column),
                                 key.descending ? "DESC" : "ASC",
                                 key.nulls_first ? "FIRST" : "LAST"));
    }
    if (keys.empty()) return Input(plan);
    return fmt::format("(SELECT * FROM {} ORDER BY {})", Input(plan), fmt::join(keys, ", "));
  }

  std::string StepSql(const LimitStep& step, const Plan& plan) {
    return fmt::format("(SELECT * FROM {} LIMIT {} OFFSET {})", Input(plan),
                       std::min(step.count, kMaxRowCount), std::min(step.offset, kMaxRowCount));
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
  DuckQuery result_;
  ExprTranslator exprs_{result_.functions,
                        [this](size_t id) { return SelectColumns(*query_.subqueries[id]); }};
};

}  // namespace

DuckQuery TranslateForDuck(const Query& query, const QueryInputs& inputs) {
  return Translator(query, inputs).Translate();
}

}  // namespace colonnade
