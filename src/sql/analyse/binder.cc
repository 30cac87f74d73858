#include "sql/analyse/binder.h"

#include <algorithm>
#include <utility>

#include "expr/aggregates.h"
#include "expr/call.h"
#include "expr/functions.h"
#include "expr/table_functions.h"
#include "expr/windows.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

using Kind = ast::Expr::Kind;

// Aliases, rows and LIKE ANY repeat what they name, which can multiply an expression's size.
constexpr size_t kMaxNodes = 10'000'000;

ExprPtr Connect(std::string_view connective, std::vector<ExprPtr> terms) {
  return terms.size() == 1 ? std::move(terms.front()) : MakeCall(connective, std::move(terms));
}

ExprPtr CallOrSuggest(const std::string& name, std::vector<ExprPtr> args) {
  try {
    return MakeCall(name, std::move(args));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    std::vector<std::string> known;
    for (const FunctionSummary& function : ListFunctions()) known.emplace_back(function.name);
    Fail(error.code(), "{}{}", error.what(), DidYouMean(name, known));
  }
}

// Hive drops from a number's IN list each string that is no number, where `=` would give NULL.
ExprPtr MakeIn(std::vector<ExprPtr> args) {
  const auto is_no_number = [](const ExprPtr& item) {
    return item->type.is_text() && std::holds_alternative<std::string>(item->constant) &&
           std::holds_alternative<std::monostate>(MakeCast(item, TypeId::kDouble)->constant);
  };
  if (args.front()->type.is_numeric()) std::erase_if(args, is_no_number);
  if (args.size() == 1) return MakeCall("<>", {args.front(), args.front()});
  return MakeCall("in", std::move(args));
}

// From the subject, pairs of value and result, and the ELSE result.
ExprPtr ExpandSimpleCase(std::span<const ExprPtr> parts) {
  std::vector<ExprPtr> args(parts.begin() + 1, parts.end());
  for (size_t i = 0; i + 1 < args.size(); i += 2) args[i] = MakeCall("=", {parts.front(), args[i]});
  return MakeCall("case", std::move(args));
}

}  // namespace

ExprPtr Binder::Bind(const ast::Expr& expr) {
  ExprPtr bound = BindNode(expr);
  size_t nodes = 0;
  if (AnyNode(*bound, [&](const Expr&) { return ++nodes > kMaxNodes; })) {
    FailAt(expr.offset, ErrorCode::kLimit, "The expression has more than {} parts", kMaxNodes);
  }
  return bound;
}

ExprPtr Binder::BindCondition(const ast::Expr& expr) {
  ExprPtr bound = Bind(expr);
  if (bound->type.id != TypeId::kBoolean && bound->type.id != TypeId::kVoid) {
    FailAt(expr.offset, ErrorCode::kInvalid, "{} needs a boolean condition, but this has type {}",
           clause_.name, bound->type.ToString());
  }
  return MakeCast(std::move(bound), TypeId::kBoolean);
}

ExprPtr Binder::BindConstant(const ast::Expr& expr) {
  ExprPtr bound = Bind(expr);
  if (bound->kind == Expr::Kind::kConstant) return bound;
  if (AnyNode(*bound, [](const Expr& node) {
        return node.kind == Expr::Kind::kSubquery || node.kind == Expr::Kind::kColumn;
      })) {
    FailUnsupported(expr.offset, fmt::format("A subquery or a column in {}", clause_.name));
  }
  return At(expr.offset,
            [&] { return MakeConstant(Evaluate(*bound, {.rows = 1}).Get(0), bound->type); });
}

ExprPtr Binder::Regroup(const ExprPtr& bound, const ast::Expr& expr) const {
  if (clause_.grouping == nullptr) return bound;
  ExprPtr regrouped = clause_.grouping->Regroup(bound);
  const std::optional<ColumnId> stray = clause_.grouping->UngroupedColumn(*regrouped);
  if (!stray) return regrouped;
  const auto column = std::ranges::find_if(scope_.columns, [&](const Scope::Column& candidate) {
    return std::ranges::count(ColumnsOf(*candidate.value), *stray) > 0;
  });
  const std::string name = column == scope_.columns.end() ? "" : column->name;
  const ast::Expr* mention = FindMention(expr, name);
  FailAt((mention != nullptr ? *mention : expr).offset, ErrorCode::kInvalid,
         "Column '{}' must be named in GROUP BY or used inside an aggregate", name);
}

ExprPtr Binder::BindNode(const ast::Expr& expr) {
  const Descent descent(around_.state, expr.offset, 1);
  return At(expr.offset, [&]() -> ExprPtr {
    switch (expr.kind) {
      case Kind::kLiteral:
        return MakeConstant(expr.value, expr.type);
      case Kind::kColumn:
        return BindColumn(expr);
      case Kind::kCall:
        return BindCall(expr);
      case Kind::kCast:
        return MakeCast(BindNode(expr.args.front()), expr.type);
      case Kind::kSimpleCase:
        return BindSimpleCase(expr);
      case Kind::kLikeList:
        return BindLikeList(expr);
      case Kind::kSubquery:
        return BindSubquery(expr);
      case Kind::kAny:
        return BindAny(expr);
      case Kind::kRow:
        return MakeCall("struct", BindArguments(expr.args));
      case Kind::kStar:
        break;
    }
    Fail(ErrorCode::kInvalid, "* can only be selected, or passed to a function");
  });
}

ExprPtr Binder::BindColumn(const ast::Expr& column) {
  if (ExprPtr found = FindColumn(column)) return found;
  if (ExprPtr field = FindField(column)) return field;
  if (column.name == "grouping__id") {
    if (clause_.grouping != nullptr) return clause_.grouping->SetId();
    Fail(ErrorCode::kInvalid, "GROUPING__ID can only be used after GROUP BY");
  }
  if (column.name == "input__file__name" || column.name == "block__offset__inside__file" ||
      column.name == "row__id") {
    FailUnsupported(column.offset, "The virtual column " + UpperName(column.name));
  }
  std::vector<std::string> aliases;
  for (const Selected& selected : clause_.aliases) aliases.push_back(selected.name);
  scope_.FailUnknown(column, std::move(aliases));
}

ExprPtr Binder::FindColumn(const ast::Expr& column) const {
  if (clause_.aliases_first) {
    if (ExprPtr aliased = FindAlias(column)) return aliased;
  }
  if (const auto* found = scope_.Find(column.qualifiers, column.name, column.offset)) {
    return found->value;
  }
  if (ExprPtr aliased = FindAlias(column)) return aliased;
  return FindOuterColumn(column);
}

// Reads the last names of `a.b.c` as fields, if the first are those of a column.
ExprPtr Binder::FindField(const ast::Expr& path) const {
  constexpr size_t kMaxColumnNames = 3;  // Database, table and column.
  const std::span<const std::string> names = path.qualifiers;
  for (size_t count = std::min(names.size(), kMaxColumnNames); count > 0; --count) {
    ExprPtr value = FindColumn({.kind = Kind::kColumn,
                                .offset = path.offset,
                                .name = names[count - 1],
                                .qualifiers = {names.begin(), names.begin() + count - 1}});
    if (!value || !value->type.is_nested()) continue;
    for (size_t i = count; i <= names.size(); ++i) {
      value =
          MakeCall("field_of",
                   {value, MakeConstant(i < names.size() ? names[i] : path.name, TypeId::kString)});
    }
    return value;
  }
  return nullptr;
}

ExprPtr Binder::FindAlias(const ast::Expr& column) const {
  ExprPtr found;
  if (!column.qualifiers.empty()) return found;
  for (const Selected& selected : clause_.aliases) {
    if (!SameName(selected.name, column.name)) continue;
    if (found && !SameExpr(*found, *selected.value)) {
      FailAt(column.offset, ErrorCode::kInvalid,
             "Several selected columns are named '{}'. Give them aliases", column.name);
    }
    found = selected.value;
  }
  return found;
}

ExprPtr Binder::FindOuterColumn(const ast::Expr& column) const {
  for (const Binder* outer = around_.outer; outer != nullptr; outer = outer->around_.outer) {
    if (const auto* found = outer->scope_.Find(column.qualifiers, column.name, column.offset)) {
      return outer->Regroup(found->value, column);
    }
  }
  return nullptr;
}

std::vector<ExprPtr> Binder::BindArguments(std::span<const ast::Expr> args) {
  std::vector<ExprPtr> bound;
  bound.reserve(args.size());
  for (const ast::Expr& arg : args) {
    if (arg.kind == Kind::kStar) {
      for (const Scope::Column* column : scope_.Expand(arg)) bound.push_back(column->value);
    } else {
      bound.push_back(BindNode(arg));
    }
  }
  return bound;
}

ExprPtr Binder::BindCall(const ast::Expr& call) {
  if (call.over || IsWindowFunction(call.name)) return BindWindowCall(call);
  if (call.ignore_nulls) Fail(ErrorCode::kInvalid, "`{}` takes no IGNORE NULLS", call.name);
  if (IsAggregateFunction(call.name)) return BindAggregate(call);
  if (call.distinct) {
    Fail(ErrorCode::kInvalid, "{} is no aggregate, so it takes no DISTINCT", call.name);
  }
  if (const Macro* macro = around_.state.context.names.FindMacro(call.name)) {
    return ExpandMacro(*macro, call, BindArguments(call.args), around_.state);
  }
  if (IsTableFunction(call.name)) {
    Fail(ErrorCode::kInvalid,
         "The table function `{}` must be all that is selected. Otherwise use LATERAL VIEW",
         call.name);
  }
  if ((call.name == "in" || call.name == "=" || call.name == "<>") && !call.args.empty() &&
      std::ranges::all_of(call.args, [](const ast::Expr& arg) { return arg.kind == Kind::kRow; })) {
    return BindRowComparison(call);
  }
  if (call.name == "in" && !call.args.empty()) return MakeIn(BindArguments(call.args));
  ExprPtr bound = CallOrSuggest(call.name, BindArguments(call.args));
  if (call.name == "internal_interval" && IsNullConstant(bound) &&
      std::holds_alternative<std::string>(call.args.front().value)) {
    Fail(ErrorCode::kInvalid, "'{:.40}' is not an interval of that unit",
         std::get<std::string>(call.args.front().value));
  }
  return bound;
}

ExprPtr Binder::BindSimpleCase(const ast::Expr& expr) {
  std::vector<ExprPtr> parts;
  parts.reserve(expr.args.size());
  for (const ast::Expr& arg : expr.args) parts.push_back(BindNode(arg));
  // Written out, the subject is computed for each WHEN. That would give several values of rand(),
  // and multiply the work at each level of nesting.
  const bool once = AnyNode(*parts.front(), [](const Expr& node) {
    return node.is_volatile || node.IsCall("case") || node.IsCall("simple_case");
  });
  return once ? Call{"simple_case", std::move(parts)}.Compose(ExpandSimpleCase)
              : ExpandSimpleCase(parts);
}

ExprPtr Binder::BindLikeList(const ast::Expr& expr) {
  const ExprPtr subject = Bind(expr.args.front());
  std::vector<ExprPtr> terms;
  std::vector<ExprPtr> null_tests;
  for (const ast::Expr& written : std::span(expr.args).subspan(1)) {
    const ExprPtr pattern = BindNode(written);
    terms.push_back(MakeCall("like", {subject, pattern}));
    if (!std::holds_alternative<std::string>(pattern->constant)) {
      null_tests.push_back(MakeCall("isnull", {pattern}));
    }
  }
  ExprPtr result = Connect(expr.name, std::move(terms));
  if (null_tests.empty()) return result;
  // Unlike AND and OR, Hive's gives NULL if any pattern is NULL.
  return MakeCall("case", {Connect("or", std::move(null_tests)), MakeConstant({}, TypeId::kBoolean),
                           std::move(result)});
}

std::vector<ExprPtr> Binder::BindRow(const ast::Expr& expr) {
  if (expr.kind == Kind::kRow) return BindArguments(expr.args);
  return {BindNode(expr)};
}

// (a, b) = (1, 2) and (a, b) IN ((1, 2), (3, 4))
ExprPtr Binder::BindRowComparison(const ast::Expr& call) {
  const std::vector<ExprPtr> left = BindRow(call.args.front());
  std::vector<ExprPtr> alternatives;
  for (const ast::Expr& row : std::span(call.args).subspan(1)) {
    std::vector<ExprPtr> terms = BindRow(row);
    if (terms.size() != left.size()) {
      FailAt(row.offset, ErrorCode::kInvalid, "Cannot compare {} values with {}", left.size(),
             terms.size());
    }
    for (size_t i = 0; i < left.size(); ++i) terms[i] = MakeCall("=", {left[i], terms[i]});
    alternatives.push_back(Connect("and", std::move(terms)));
  }
  ExprPtr equal = Connect("or", std::move(alternatives));
  return call.name == "<>" ? MakeCall("not", {std::move(equal)}) : equal;
}

}  // namespace colonnade::analysis
