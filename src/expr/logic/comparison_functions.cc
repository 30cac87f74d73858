#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "expr/function_table.h"
#include "types/decimal.h"
#include "types/nested.h"

namespace colonnade {
namespace {

using enum TypeId;

bool IsExact(const Type& type) { return type.is_integer() || type.id == kDecimal; }

bool SameForm(const Type& a, const Type& b) {
  return a == b || (a.is_text() && b.is_text()) ||
         (IsExact(a) && IsExact(b) && a.physical() == b.physical() && a.scale == b.scale);
}

// Brings an integer or decimal to the scale of `type`. A value that would need more than 38 digits
// becomes one beyond every decimal, so that it still compares rightly.
ExprPtr RescaleToCompare(const ExprPtr& value, const Type& type) {
  const Type from = DecimalTypeOf(value->type);
  const int shift = type.scale - from.scale;
  if (from.precision + shift <= type.precision) return MakeCast(value, type);
  Call call{"rescale", {MakeCast(value, Type::Decimal(Type::kMaxPrecision, from.scale))}};
  return call.Map(type, [shift](Int128 digits) {
    if (FitsPrecision(digits, Type::kMaxPrecision - shift)) return digits * kPowersOfTen[shift];
    return digits < 0 ? -kPowersOfTen.back() : kPowersOfTen.back();
  });
}

bool Holds(std::string_view comparison, const ExprPtr& a, const ExprPtr& b) {
  return MakeCall(comparison, {a, b})->constant == Value(int64_t{1});
}

// Converting a constant to the form of `other` spares converting every row. Returns a constant of
// that form with no value of the form between it and `constant`, or nullptr.
ExprPtr NearestInFormOf(const ExprPtr& other, ExprPtr constant) {
  const Type& form = other->type;
  if (IsConstant(other) || !IsConstant(constant)) return nullptr;
  if (form.id == kChar && constant->type.is_text() && !IsNullConstant(constant)) {
    const auto& text = std::get<std::string>(constant->constant);
    return MakeConstant(text.substr(0, text.find_last_not_of(' ') + 1), kString);
  }
  if (SameForm(form, constant->type)) return constant;
  if (IsNullConstant(constant) && ComparisonType(form, constant->type)) return MakeNull(form);
  if (form.id == kDate && constant->type.id == kTimestamp) return MakeCast(constant, form);
  if (form.is_integer() && (constant->type.is_text() || constant->type.id == kDouble)) {
    constant = MakeCast(constant, kDouble);
    // Further out, several integers equal one double.
    const auto* number = std::get_if<double>(&constant->constant);
    return number != nullptr && std::abs(*number) < 0x1p53 ? MakeCast(constant, kBigInt) : nullptr;
  }
  if (!IsExact(form) || !IsExact(constant->type)) return nullptr;
  const int digits =
      form.physical() == Physical::kInt ? Type::kMaxNarrowPrecision : Type::kMaxPrecision;
  constant = MakeCast(constant, form.is_integer() ? kBigInt : Type::Decimal(digits, form.scale));
  return IsNullConstant(constant) ? nullptr : constant;
}

// Whether NearestInFormOf lost nothing.
bool IsSameValue(const ExprPtr& nearest, const ExprPtr& constant) {
  return nearest == constant || nearest->type.is_text() || IsNullConstant(nearest) ||
         Holds("=", nearest, constant);
}

// Rewrites `n < 1.5` as `n <= 1`, and the like.
void RoundBound(Call& call) {
  for (const size_t side : {0, 1}) {
    ExprPtr& bound = call.args[side];
    const ExprPtr nearest = NearestInFormOf(call.args[1 - side], bound);
    if (!nearest || IsSameValue(nearest, bound)) continue;
    const bool is_less = call.name.front() == '<';
    const bool is_upper_bound = is_less == (side == 1);
    const bool inclusive = is_upper_bound == Holds("<", nearest, bound);
    call.name = is_less ? (inclusive ? "<=" : "<") : (inclusive ? ">=" : ">");
    bound = nearest;
  }
}

template <typename T>
bool AreEqual(T a, T b) {
  // Sorted texts differ most at their ends, and one byte costs far less than a call of memcmp.
  if constexpr (std::is_same_v<T, std::string_view>) {
    if (a.size() != b.size() || (!a.empty() && a.back() != b.back())) return false;
  }
  return SqlEqual(a, b);
}

ExprPtr BindComparison(Call& call) {
  if (call.name != "=" && call.name != "<>") RoundBound(call);
  MakeComparable(call.args);
  return WithPhysical(call.type(0).physical(), [&call]<typename T>(T) {
    if (call.name == "=") return call.Map(kBoolean, [](T a, T b) { return AreEqual(a, b); });
    if (call.name == "<>") return call.Map(kBoolean, [](T a, T b) { return !AreEqual(a, b); });
    if (call.name == "<") return call.Map(kBoolean, [](T a, T b) { return SqlLess(a, b); });
    if (call.name == ">") return call.Map(kBoolean, [](T a, T b) { return SqlLess(b, a); });
    if (call.name == "<=") return call.Map(kBoolean, [](T a, T b) { return !SqlLess(b, a); });
    return call.Map(kBoolean, [](T a, T b) { return !SqlLess(a, b); });
  });
}

ExprPtr BindNullSafeEqual(Call& call) {
  MakeComparable(call.args);
  return call.Compose([](std::span<const ExprPtr> args) {
    return MakeCall(
        "coalesce",
        {MakeCall("=", {args[0], args[1]}),
         MakeCall("and", {MakeCall("isnull", {args[0]}), MakeCall("isnull", {args[1]})})});
  });
}

ExprPtr BindBetween(Call& call) {
  const auto define = [](std::span<const ExprPtr> args) {
    return MakeCall("and",
                    {MakeCall(">=", {args[0], args[1]}), MakeCall("<=", {args[0], args[2]})});
  };
  // Written out, its bounds can prune a scan. But that computes the value twice, which would give
  // two values of rand(), and double the work at each level of nested BETWEENs.
  const bool once = AnyNode(*call.args[0], [](const Expr& node) {
    return node.is_volatile || node.IsCall("and") || node.IsCall("between");
  });
  return once ? call.Compose(define) : define(call.args);
}

// Keys for hashing that are equal when SqlEqual is.
int64_t KeyOf(int64_t value) { return value; }
std::string_view KeyOf(std::string_view value) { return value; }
int64_t KeyOf(double value) { return std::isnan(value) ? -1 : std::bit_cast<int64_t>(value + 0.0); }
std::pair<int64_t, int64_t> KeyOf(Int128 value) { return {value >> 64, value}; }

// IN with a list of constants.
template <typename T>
ExprPtr BindInSet(Call& call) {
  // A scan walks its filter for each segment, so a longer list becomes one argument.
  constexpr size_t kMaxListedArguments = 10'000;
  struct List {
    Vector values;  // Owns the strings.
    absl::flat_hash_set<decltype(KeyOf(T{}))> keys;
    bool has_null = false;
  };
  const auto list = std::make_shared<List>();
  VectorBuilder values(call.type(0));
  for (const ExprPtr& item : std::span(call.args).subspan(1)) values.AppendValue(item->constant);
  list->values = values.Finish();
  for (size_t i = 0; i < list->values.size(); ++i) {
    if (list->values.IsNull(i)) {
      list->has_null = true;
    } else {
      list->keys.insert(KeyOf(list->values.template values<T>()[i]));
    }
  }
  call.bound_args = list->values.size();
  if (call.bound_args > kMaxListedArguments) {
    std::string array;
    for (size_t i = 0; i < list->values.size(); ++i) AppendItem(array, list->values, i);
    call.name = "in_array";
    call.args = {call.args[0], MakeConstant(std::move(array), Type::Array(call.type(0)))};
    call.bound_args = 1;
  }
  return call.Map(kBoolean, [list](T value) -> std::optional<bool> {
    if (list->keys.contains(KeyOf(value))) return true;
    return list->has_null ? std::nullopt : std::optional(false);
  });
}

ExprPtr BindIn(Call& call) {
  // Up to here, a vectorised comparison with each number beats a lookup.
  constexpr size_t kShortList = 6;
  MakeComparable(call.args);
  const Physical physical = call.type(0).physical();
  const auto list = std::span(call.args).subspan(1);
  if (std::ranges::all_of(list, IsConstant) &&
      (list.size() > kShortList || physical == Physical::kBytes)) {
    return WithPhysical(physical, [&call]<typename T>(T) { return BindInSet<T>(call); });
  }
  return call.Compose([](std::span<const ExprPtr> args) {
    std::vector<ExprPtr> tests;
    for (const ExprPtr& item : args.subspan(1)) tests.push_back(MakeCall("=", {args[0], item}));
    return tests.size() == 1 ? tests.front() : MakeCall("or", std::move(tests));
  });
}

ExprPtr BindExtreme(Call& call) {
  // Unlike the branches of a CASE, text among numbers or times is read as one of them.
  Type type;
  for (const ExprPtr& arg : call.args) {
    const Type& next = arg->type;
    const bool mixes_date =
        type.id == kDate ? next.is_numeric() : type.is_numeric() && next.id == kDate;
    const std::optional<Type> wider = mixes_date ? Type(kString)
                                      : type.is_text() != next.is_text()
                                          ? ComparisonType(type, next)
                                          : CommonType(type, next);
    if (!wider) {
      Fail(ErrorCode::kInvalid, "`{}` cannot compare {} with {}", call.name, type.ToString(),
           next.ToString());
    }
    type = *wider;
  }
  for (ExprPtr& arg : call.args) arg = MakeCast(arg, type);
  return call.Finish(type, [least = call.name == "least"](std::span<const Vector> args, size_t) {
    Vector best = args[0];
    WithPhysical(best.type().physical(), [&]<typename T>(T) {
      for (const Vector& next : args.subspan(1)) {
        best = Map(next.type(), std::array{best, next},
                   [least](T a, T b) { return SqlLess(a, b) == least ? a : b; });
      }
    });
    return best;
  });
}

constexpr Function kComparisonFunctions[] = {
    {"= ==", 2, 2, "a = b", "Whether two values are equal", BindComparison},
    {"<> !=", 2, 2, "a <> b", "Whether two values differ", BindComparison},
    {"<", 2, 2, "a < b", "Whether the left value is less", BindComparison},
    {"<=", 2, 2, "a <= b", "Whether the left value is less or equal", BindComparison},
    {">", 2, 2, "a > b", "Whether the left value is greater", BindComparison},
    {">=", 2, 2, "a >= b", "Whether the left value is greater or equal", BindComparison},
    {"<=> is_not_distinct_from", 2, 2, "a <=> b", "Whether two values are equal or both NULL",
     BindNullSafeEqual},
    {"between", 3, 3, "x BETWEEN low AND high", "Whether a value lies within two inclusive bounds",
     BindBetween},
    {"in", 2, kAnyNumber, "x IN (a, ...)", "Whether a value equals one in a list", BindIn},
    {"greatest", 2, kAnyNumber, "greatest(a, b, ...)",
     "The largest argument, or NULL if any is NULL", BindExtreme},
    {"least", 2, kAnyNumber, "least(a, b, ...)", "The smallest argument, or NULL if any is NULL",
     BindExtreme},
};

}  // namespace

void MakeComparable(std::span<ExprPtr> values) {
  const ExprPtr leader = values[values.size() == 2 && IsConstant(values[0]) ? 1 : 0];
  std::vector<ExprPtr> converted;
  for (const ExprPtr& value : values) {
    const ExprPtr nearest = value == leader ? leader : NearestInFormOf(leader, value);
    if (!nearest || !IsSameValue(nearest, value)) break;
    converted.push_back(nearest);
  }
  if (converted.size() == values.size()) {
    std::ranges::move(converted, values.begin());
    return;
  }
  if (std::ranges::all_of(values,
                          [&](const ExprPtr& v) { return SameForm(v->type, leader->type); })) {
    return;
  }
  Type type;
  for (const ExprPtr& value : values) {
    const std::optional<Type> wider = ComparisonType(type, value->type);
    if (!wider) {
      Fail(ErrorCode::kInvalid, "Cannot compare {} with {}. Cast one of them to the other's type",
           type.ToString(), value->type.ToString());
    }
    type = *wider;
  }
  for (ExprPtr& value : values) {
    if (SameForm(value->type, type)) continue;
    value = type.id == kDecimal && IsExact(value->type) ? RescaleToCompare(value, type)
                                                        : MakeCast(value, type);
  }
}

std::span<const Function> ComparisonFunctions() { return kComparisonFunctions; }

}  // namespace colonnade
