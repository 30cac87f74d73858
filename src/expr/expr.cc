#include "expr/expr.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <mutex>
#include <utility>

#include "types/text.h"

namespace colonnade {

// A full batch of one value, made when first needed.
class RepeatedConstant {
 public:
  Vector First(const Expr& constant, size_t rows) {
    std::call_once(made_,
                   [&] { batch_ = Vector::Repeat(constant.type, constant.constant, kBatchRows); });
    return batch_.Slice(0, rows);
  }

 private:
  std::once_flag made_;
  Vector batch_;
};

namespace {

// Below this, repeating a constant afresh costs less than keeping a batch of it.
constexpr size_t kFewRows = 64;

bool SameValue(const Value& a, const Value& b) {
  // By their bits, since 0.0 and -0.0 print differently and NaN is not equal to itself.
  if (std::holds_alternative<double>(a) && std::holds_alternative<double>(b)) {
    return std::bit_cast<uint64_t>(std::get<double>(a)) ==
           std::bit_cast<uint64_t>(std::get<double>(b));
  }
  return a == b;
}

std::string ConstantText(const Expr& constant) {
  if (std::holds_alternative<std::monostate>(constant.constant)) return "NULL";
  std::string text;
  AppendDisplayText(text, Vector::Repeat(constant.type, constant.constant, 1), 0);
  if (constant.type.is_numeric() || constant.type.is_nested() ||
      constant.type.id == TypeId::kBoolean) {
    return text;
  }
  std::string quoted =
      constant.type.physical() == Physical::kBytes ? "'" : constant.type.ToString() + " '";
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < ' ') {
      quoted += fmt::format("\\{:03o}", int{c});
      continue;
    }
    if (c == '\'' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '\'';
}

std::string CallText(const Expr& call, std::span<const std::string> args) {
  const std::string& name = call.name;
  if (name == "cast") return fmt::format("cast({} as {})", args[0], call.type.ToString());
  if (name == "index") return fmt::format("{}[{}]", args[0], args[1]);
  if (name == "isnull") return fmt::format("({} is null)", args[0]);
  if (name == "isnotnull") return fmt::format("({} is not null)", args[0]);
  if (name == "not") return fmt::format("(not {})", args[0]);
  if (name == "in") return fmt::format("({} in ({}))", args[0], fmt::join(args.subspan(1), ", "));
  if (name == "case") {
    std::string text = "case";
    for (size_t i = 0; i + 1 < args.size(); i += 2) {
      text += fmt::format(" when {} then {}", args[i], args[i + 1]);
    }
    return fmt::format("{} else {} end", text, args.back());
  }
  const bool is_operator = name.front() < 'a' || name.front() > 'z' || name == "and" ||
                           name == "or" || name == "div" || name == "like" || name == "rlike";
  if (!is_operator) return fmt::format("{}({})", name, fmt::join(args, ", "));
  if (args.size() == 1) return fmt::format("({} {})", name, args[0]);
  return fmt::format("({})", fmt::join(args, " " + name + " "));
}

void AppendConjuncts(std::vector<ExprPtr>& terms, const ExprPtr& predicate) {
  if (!predicate->IsCall("and")) {
    terms.push_back(predicate);
    return;
  }
  for (const ExprPtr& term : predicate->args) AppendConjuncts(terms, term);
}

}  // namespace

ExprPtr MakeColumn(ColumnId id, Type type) {
  return std::make_shared<Expr>(
      Expr{.kind = Expr::Kind::kColumn, .type = std::move(type), .id = id});
}

ExprPtr MakeConstant(Value value, Type type) {
  return std::make_shared<Expr>(Expr{.kind = Expr::Kind::kConstant,
                                     .type = std::move(type),
                                     .constant = std::move(value),
                                     .repeated = std::make_shared<RepeatedConstant>()});
}

Vector Evaluate(const Expr& expr, const Batch& input) {
  assert(expr.kind != Expr::Kind::kSubquery);
  if (expr.kind == Expr::Kind::kColumn) return input.columns[expr.id];
  if (expr.kind == Expr::Kind::kConstant) {
    return expr.repeated && input.rows >= kFewRows && input.rows <= kBatchRows
               ? expr.repeated->First(expr, input.rows)
               : Vector::Repeat(expr.type, expr.constant, input.rows);
  }
  const auto passed = std::span(expr.args).first(expr.args.size() - expr.bound_args);
  std::vector<Vector> args;
  args.reserve(passed.size());
  for (const ExprPtr& arg : passed) args.push_back(Evaluate(*arg, input));
  return expr.kernel(args, input.rows);
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  return a.kind == b.kind && a.id == b.id && a.type == b.type && a.name == b.name &&
         SameValue(a.constant, b.constant) &&
         std::ranges::equal(a.args, b.args,
                            [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

bool AnyNode(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) ||
         std::ranges::any_of(expr.args, [&](const ExprPtr& arg) { return AnyNode(*arg, test); });
}

std::vector<ColumnId> ColumnsOf(const Expr& expr) {
  std::vector<ColumnId> ids;
  AnyNode(expr, [&ids](const Expr& node) {
    if (node.kind == Expr::Kind::kColumn) ids.push_back(node.id);
    return false;
  });
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (ExprPtr replacement = replace(expr)) return replacement;
  std::vector<ExprPtr> args = expr->args;
  for (ExprPtr& arg : std::span(args).first(args.size() - expr->bound_args)) {
    arg = Rewrite(arg, replace);
  }
  if (args == expr->args) return expr;
  auto copy = std::make_shared<Expr>(*expr);
  copy->args = std::move(args);
  return copy;
}

std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate) {
  std::vector<ExprPtr> terms;
  if (predicate) AppendConjuncts(terms, predicate);
  return terms;
}

std::string ToString(const Expr& expr, const std::function<std::string(ColumnId)>& column_name) {
  if (expr.kind == Expr::Kind::kColumn) return column_name(expr.id);
  if (expr.kind == Expr::Kind::kConstant) return ConstantText(expr);
  std::vector<std::string> args;
  args.reserve(expr.args.size());
  for (const ExprPtr& arg : expr.args) args.push_back(ToString(*arg, column_name));
  if (expr.kind == Expr::Kind::kCall) return CallText(expr, args);
  const std::string subquery = fmt::format("(subquery {})", expr.id + 1);
  if (expr.name == "in") return fmt::format("(({}) in {})", fmt::join(args, ", "), subquery);
  return expr.name == "exists" ? "exists " + subquery : subquery;
}

}  // namespace colonnade
