#include "sql/duck_path/translate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sql/duck_path/tables.h"

namespace colonnade {
namespace {

// DuckDB refuses a larger LIMIT or OFFSET, and no result is this long.
constexpr uint64_t kMaxRowCount = uint64_t{1} << 61;

std::string ColumnName(ColumnId id) { return fmt::format("c{}", id); }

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

std::string ConstantSql(const Expr& constant) {
  const std::string text = std::visit(
      []<typename T>(const T& value) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "NULL";
        } else if constexpr (std::is_same_v<T, std::string>) {
          std::string bytes = "'";
          for (const char byte : value)
            bytes += fmt::format("\\x{:02X}", static_cast<uint8_t>(byte));
          return bytes + "'";
        } else {
          return fmt::format("'{}'", value);
        }
      },
      constant.constant);
  return fmt::format("{}::{}", text, DuckTypeName(constant.type));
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

  std::vector<std::string> Sql(const std::vector<ExprPtr>& exprs) {
    std::vector<std::string> items;
    items.reserve(exprs.size());
    for (const ExprPtr& expr : exprs) items.push_back(Sql(expr));
    return items;
  }

  std::string Sql(const ExprPtr& expr) {
    switch (expr->kind) {
      case Expr::Kind::kColumn:
        return ColumnName(expr->id);
      case Expr::Kind::kConstant:
        return ConstantSql(*expr);
      case Expr::Kind::kSubquery:
        return SubquerySql(*expr);
      case Expr::Kind::kCall:
        break;
    }
    return CallSql(expr);
  }

  std::string SubquerySql(const Expr& subquery) {
    const std::string select = SelectColumns(*query_.subqueries[subquery.id]);
    if (subquery.name == "exists") return fmt::format("(EXISTS ({}))", select);
    if (subquery.name == "scalar") return fmt::format("({})", select);
    return fmt::format("(({}) IN ({}))", fmt::join(Sql(subquery.args), ", "), select);
  }

  // What means the same in DuckDB is written in SQL, so that it can plan joins and move filters.
  std::string CallSql(const ExprPtr& call) {
    const std::string& name = call->name;
    if (name == "and" || name == "or") {
      std::vector<std::string> terms;
      AppendTerms(terms, call, name);
      return fmt::format("({})", fmt::join(terms, " " + name + " "));
    }
    constexpr std::array<std::string_view, 13> kNative = {
        "=",   "<>",     "<",         "<=",       ">",  ">=",  "<=>",
        "not", "isnull", "isnotnull", "coalesce", "in", "case"};
    if (call->bound_args > 0 || std::ranges::find(kNative, name) == kNative.end()) {
      return CallbackSql(call);
    }
    const std::vector<std::string> args = Sql(call->args);
    if (name == "not") return fmt::format("(NOT {})", args[0]);
    if (name == "isnull") return fmt::format("({} IS NULL)", args[0]);
    if (name == "isnotnull") return fmt::format("({} IS NOT NULL)", args[0]);
    if (name == "coalesce") return fmt::format("coalesce({})", fmt::join(args, ", "));
    if (name == "in") {
      return fmt::format("({} IN ({}))", args[0], fmt::join(std::span(args).subspan(1), ", "));
    }
    if (name == "case") {
      std::string sql = "CASE";
      for (size_t i = 0; i + 1 < args.size(); i += 2) {
        sql += fmt::format(" WHEN {} THEN {}", args[i], args[i + 1]);
      }
      return fmt::format("{} ELSE {} END", sql, args.back());
    }
    return fmt::format("({} {} {})", args[0], name == "<=>" ? "IS NOT DISTINCT FROM" : name,
                       args[1]);
  }

  // A long chain of ANDs or ORs is written flat, since DuckDB limits nesting.
  void AppendTerms(std::vector<std::string>& terms, const ExprPtr& expr, std::string_view name) {
    if (!expr->IsCall(name)) {
      terms.push_back(Sql(expr));
      return;
    }
    for (const ExprPtr& term : expr->args) AppendTerms(terms, term, name);
  }

  // Everything else is ours to evaluate, down to the columns and subqueries that it reads.
  std::string CallbackSql(const ExprPtr& call) {
    std::vector<ExprPtr> args;
    DuckFunction function;
    function.body = Rewrite(call, [&](const ExprPtr& node) -> ExprPtr {
      if (node->kind != Expr::Kind::kColumn && node->kind != Expr::Kind::kSubquery) return nullptr;
      const auto found =
          std::ranges::find_if(args, [&](const ExprPtr& arg) { return SameExpr(*arg, *node); });
      const auto position = static_cast<ColumnId>(found - args.begin());
      if (found == args.end()) {
        args.push_back(node);
        function.parameters.push_back(node->type);
      }
      return MakeColumn(position, node->type);
    });
    std::vector<std::string> items = Sql(args);
    items.insert(items.begin(), std::to_string(IndexOf(std::move(function))));
    return fmt::format("colonnade_call({})", fmt::join(items, ", "));
  }

  // Equal functions share an index, so that DuckDB sees equal calls as equal.
  size_t IndexOf(DuckFunction function) {
    std::vector<DuckFunction>& functions = result_.functions;
    const bool is_volatile =
        AnyNode(*function.body, [](const Expr& node) { return node.is_volatile; });
    for (size_t i = 0; !is_volatile && i < functions.size(); ++i) {
      if (SameExpr(*functions[i].body, *function.body)) return i;
    }
    functions.push_back(std::move(function));
    return functions.size() - 1;
  }

  const Query& query_;
  const QueryInputs& inputs_;
  DuckQuery result_;
};

}  // namespace

DuckQuery TranslateForDuck(const Query& query, const QueryInputs& inputs) {
  return Translator(query, inputs).Translate();
}

}  // namespace colonnade
