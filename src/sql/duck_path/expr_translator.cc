#include "sql/duck_path/expr_translator.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace colonnade {
namespace {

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

}  // namespace

std::string ColumnName(ColumnId id) { return fmt::format("c{}", id); }

std::vector<std::string> ExprTranslator::Sql(const std::vector<ExprPtr>& exprs) {
  std::vector<std::string> items;
  items.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) items.push_back(Sql(expr));
  return items;
}

std::string ExprTranslator::Sql(const ExprPtr& expr) {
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

std::string ExprTranslator::SubquerySql(const Expr& subquery) {
  const std::string select = subquery_sql_(subquery.id);
  if (subquery.name == "exists") return fmt::format("(EXISTS ({}))", select);
  if (subquery.name == "scalar") return fmt::format("({})", select);
  return fmt::format("(({}) IN ({}))", fmt::join(Sql(subquery.args), ", "), select);
}

// What means the same in DuckDB is written in SQL, so that it can plan joins and move filters.
std::string ExprTranslator::CallSql(const ExprPtr& call) {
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
  return fmt::format("({} {} {})", args[0], name == "<=>" ? "IS NOT DISTINCT FROM" : name, args[1]);
}

// A long chain of ANDs or ORs is written flat, since DuckDB limits nesting.
void ExprTranslator::AppendTerms(std::vector<std::string>& terms, const ExprPtr& expr,
                                 std::string_view name) {
  if (!expr->IsCall(name)) {
    terms.push_back(Sql(expr));
    return;
  }
  for (const ExprPtr& term : expr->args) AppendTerms(terms, term, name);
}

// Everything else is ours to evaluate, down to the columns and subqueries that it reads.
std::string ExprTranslator::CallbackSql(const ExprPtr& call) {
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
size_t ExprTranslator::IndexOf(DuckFunction function) {
  const bool is_volatile =
      AnyNode(*function.body, [](const Expr& node) { return node.is_volatile; });
  for (size_t i = 0; !is_volatile && i < functions_.size(); ++i) {
    if (SameExpr(*functions_[i].body, *function.body)) return i;
  }
  functions_.push_back(std::move(function));
  return functions_.size() - 1;
}

}  // namespace colonnade
