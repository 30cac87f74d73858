#include "expr/call.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "types/cast.h"

namespace colonnade {
namespace {

bool ConvertsImplicitly(const Type& from, const Type& to) {
  if (from == to || from.id == TypeId::kVoid) return true;
  switch (to.id) {
    case TypeId::kString:
      return !from.is_nested();
    case TypeId::kBigInt:
    case TypeId::kBinary:
      return from.is_text();
    case TypeId::kDouble:
      return from.is_numeric() || from.is_text() || from.id == TypeId::kTimestamp;
    case TypeId::kDate:
    case TypeId::kTimestamp:
      return from.is_text() || from.is_time();
    default:
      return false;
  }
}

}  // namespace

void Call::Coerce(size_t index, const Type& to) {
  const Type& from = type(index);
  if (to.id == TypeId::kBigInt && from.is_integer()) return;
  if (to.id == TypeId::kString && from.is_text()) return;
  if (!ConvertsImplicitly(from, to)) {
    Reject(index, to.id == TypeId::kBigInt   ? "an integer"
                  : to.id == TypeId::kDouble ? "a number"
                                             : "a " + to.ToString());
  }
  args[index] = MakeCast(args[index], to);
}

void Call::CoerceAll(const Type& to) {
  for (size_t i = 0; i < args.size(); ++i) Coerce(i, to);
}

void Call::CoerceToNumber(size_t index) {
  if (type(index).id == TypeId::kTimestamp) Reject(index, "a number");
  if (!type(index).is_numeric()) Coerce(index, TypeId::kDouble);
}

Type Call::Unify(std::span<const size_t> indexes) {
  // `array()` and `map()` hold strings only for want of another type.
  const auto is_typeless = [this](size_t index) {
    return type(index).is_nested() && args[index]->constant == Value(std::string());
  };
  std::vector<size_t> typeless_last(indexes.begin(), indexes.end());
  std::ranges::stable_partition(typeless_last, std::not_fn(is_typeless));
  Type common;
  for (const size_t index : typeless_last) {
    if (is_typeless(index) && CanCast(type(index), common)) continue;
    const std::optional<Type> wider = CommonType(common, type(index));
    if (!wider) {
      Fail(ErrorCode::kInvalid, "`{}` cannot mix {} with {}. Cast one of them to the other's type",
           name, common.ToString(), type(index).ToString());
    }
    common = *wider;
  }
  for (const size_t index : indexes) args[index] = MakeCast(args[index], common);
  return common;
}

Type Call::UnifyAll() {
  std::vector<size_t> indexes(args.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return Unify(indexes);
}

void Call::Default(size_t index, Value value, const Type& value_type) {
  if (args.size() == index) args.push_back(MakeConstant(std::move(value), value_type));
}

const Value& Call::Constant(size_t index) const {
  if (!IsConstant(args[index])) {
    Fail(ErrorCode::kInvalid, "Argument {} of `{}` must be a constant", index + 1, name);
  }
  return args[index]->constant;
}

const std::string* Call::BindText() {
  const size_t index = args.size() - ++bound_args;
  Coerce(index, TypeId::kString);
  return std::get_if<std::string>(&Constant(index));
}

void Call::Reject(size_t index, std::string_view wanted) const {
  Fail(ErrorCode::kInvalid, "Argument {} of `{}` must be {}, but its type is {}", index + 1, name,
       wanted, type(index).ToString());
}

ExprPtr Call::Finish(const Type& result, Kernel kernel) {
  Expr expr{.kind = Expr::Kind::kCall,
            .type = result,
            .name = std::string(name),
            .args = std::move(args),
            .kernel = std::move(kernel),
            .bound_args = bound_args,
            .is_volatile = is_volatile};
  if (!is_volatile && std::ranges::all_of(expr.args, IsConstant)) {
    return MakeConstant(Evaluate(expr, Batch{.rows = 1}).Get(0), result);
  }
  return std::make_shared<Expr>(std::move(expr));
}

ExprPtr Call::Compose(ExprPtr (*define)(std::span<const ExprPtr>)) {
  std::vector<ExprPtr> stand_ins = args;
  for (ColumnId i = 0; i < args.size(); ++i) {
    if (!IsConstant(args[i])) stand_ins[i] = MakeColumn(i, type(i));
  }
  const ExprPtr definition = define(stand_ins);
  return Finish(definition->type, [definition](std::span<const Vector> inputs, size_t rows) {
    return Evaluate(*definition, Batch{{inputs.begin(), inputs.end()}, rows});
  });
}

void CheckArgumentCount(std::string_view name, size_t count, size_t min_args, size_t max_args) {
  if (count >= min_args && count <= max_args) return;
  const std::string wanted = min_args == max_args     ? fmt::format("{}", min_args)
                             : max_args == kAnyNumber ? fmt::format("{} or more", min_args)
                                                      : fmt::format("{} to {}", min_args, max_args);
  Fail(ErrorCode::kInvalid, "`{}` takes {} argument{}, not {}", name, wanted,
       wanted == "1" ? "" : "s", count);
}

void AppendSummaries(std::vector<FunctionSummary>& list, const FunctionSummary& function) {
  for (const std::string_view name : SplitNames(function.names)) {
    list.emplace_back(function).name = name;
  }
}

std::vector<std::string_view> SplitNames(std::string_view names) {
  std::vector<std::string_view> split;
  while (!names.empty()) {
    split.push_back(names.substr(0, names.find(' ')));
    names.remove_prefix(std::min(names.size(), split.back().size() + 1));
  }
  return split;
}

}  // namespace colonnade
