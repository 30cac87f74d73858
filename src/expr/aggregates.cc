#include "expr/aggregates.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.h"
#include "expr/call.h"
#include "expr/decimal_arithmetic.h"
#include "types/decimal.h"

namespace colonnade {
namespace {

using enum TypeId;

// A call of one of Hive's aggregates, on its way to becoming primitive ones.
struct AggregateCall : Call {
  ExprPtr Primitive(std::string_view primitive, const Type& result) const {
    return (*compute)({std::string(primitive), args, distinct, result});
  }

  bool distinct = false;
  const std::function<ExprPtr(Aggregate)>* compute = nullptr;
};

ExprPtr BindCount(AggregateCall& call) {
  if (call.args.size() > 1 && !call.distinct) {
    Fail(ErrorCode::kInvalid, "`count` takes several arguments only after DISTINCT");
  }
  if (call.args.empty() && call.distinct) Fail(ErrorCode::kInvalid, "DISTINCT needs an argument");
  if (!call.distinct && !call.args.empty() && IsConstant(call.args[0]) &&
      !IsNullConstant(call.args[0])) {
    call.args.clear();
  }
  return call.Primitive("count", kBigInt);
}

ExprPtr BindExtreme(AggregateCall& call) {
  call.distinct = false;
  return call.Primitive(call.name, call.type(0));
}

// The primitive sum: a DOUBLE, or exact in 38 digits.
ExprPtr Total(AggregateCall& call) {
  if (!call.type(0).is_integer() && call.type(0).id != kDecimal) {
    call.Coerce(0, kDouble);
    return call.Primitive("sum", kDouble);
  }
  return call.Primitive("sum", Type::Decimal(Type::kMaxPrecision, call.type(0).scale));
}

ExprPtr BindSum(AggregateCall& call) {
  ExprPtr total = Total(call);
  const Type& type = call.type(0);
  if (type.id == kDouble) return total;
  Call finish{"finish_sum", {total}};
  if (type.is_integer()) {
    return finish.Map(kBigInt, [](Int128 sum) {
      if (sum != static_cast<int64_t>(sum)) {
        Fail(ErrorCode::kInvalid,
             "The sum {} is too large for a bigint. Cast the values to decimal(38,0) or double",
             sum);
      }
      return std::optional(static_cast<int64_t>(sum));
    });
  }
  const Type result = Type::Decimal(std::min(type.precision + 10, Type::kMaxPrecision), type.scale);
  return WithExact(result, [&]<typename Out>(Out) {
    return finish.Map(result, [result](Int128 sum) {
      return std::optional<Out>(Rescale(sum, result.scale, result));
    });
  });
}

ExprPtr BindAverage(AggregateCall& call) {
  const ExprPtr total = Total(call);
  const ExprPtr count = call.Primitive("count", kBigInt);
  const Type& type = call.type(0);
  if (type.id != kDecimal) return MakeCall("/", {MakeCast(total, kDouble), count});
  const int whole = type.precision - type.scale;
  const int scale = std::min(type.scale + 4, Type::kMaxPrecision - whole);
  Call divide{"/", {total, count}};
  return BindDecimalOperator(divide, Type::Decimal(whole + scale, scale));
}

// Variance and its relatives, which DuckDB has under the same canonical names.
ExprPtr BindStatistic(AggregateCall& call) {
  call.CoerceAll(kDouble);
  // DuckDB fails on NaN and infinity, where Hive gives NaN. So it is given zeros in their place,
  // and the sum of x * 0, which is 0 unless there was one, is added to its result.
  ExprPtr taint;
  for (ExprPtr& arg : call.args) {
    const ExprPtr product = MakeCall("*", {arg, MakeConstant(0.0, kDouble)});
    taint = taint ? MakeCall("+", {taint, product}) : product;
    arg = Call{"finite_or_zero", {arg}}.Map(kDouble,
                                            [](double x) { return std::isfinite(x) ? x : 0.0; });
  }
  ExprPtr statistic = call.Primitive(call.name, kDouble);
  if (call.name == "corr") {
    // Where a side does not vary, DuckDB gives NaN and Hive NULL.
    const ExprPtr nan = MakeConstant(std::numeric_limits<double>::quiet_NaN(), kDouble);
    statistic = MakeCall("nullif", {statistic, nan});
  }
  return MakeCall("+", {statistic, (*call.compute)({"sum", {taint}, false, kDouble})});
}

struct AggregateFunction {
  std::string_view names;  // As in Function.
  size_t min_args;
  size_t max_args;
  std::string_view description;
  ExprPtr (*bind)(AggregateCall& call);
};

constexpr AggregateFunction kAggregates[] = {
    {"count", 0, kAnyNumber, "The number of rows, or of values that are not NULL", BindCount},
    {"sum", 1, 1, "The total of the values", BindSum},
    {"avg", 1, 1, "The mean of the values", BindAverage},
    {"min", 1, 1, "The smallest value", BindExtreme},
    {"max", 1, 1, "The largest value", BindExtreme},
    {"var_pop variance", 1, 1, "The variance of a population", BindStatistic},
    {"var_samp", 1, 1, "The variance of a sample", BindStatistic},
    {"stddev_pop stddev std", 1, 1, "The standard deviation of a population", BindStatistic},
    {"stddev_samp", 1, 1, "The standard deviation of a sample", BindStatistic},
    {"covar_pop", 2, 2, "The covariance of a population of pairs", BindStatistic},
    {"covar_samp", 2, 2, "The covariance of a sample of pairs", BindStatistic},
    {"corr", 2, 2, "Pearson's correlation of pairs", BindStatistic},
};

const AggregateFunction* FindAggregate(std::string_view name) {
  for (const AggregateFunction& function : kAggregates) {
    if (function.names.find(name) != std::string_view::npos &&
        std::ranges::count(SplitNames(function.names), name) != 0) {
      return &function;
    }
  }
  return nullptr;
}

}  // namespace

bool IsAggregateFunction(std::string_view name) { return FindAggregate(name) != nullptr; }

ExprPtr MakeAggregateCall(std::string_view name, std::vector<ExprPtr> args, bool distinct,
                          const std::function<ExprPtr(Aggregate)>& compute) {
  const AggregateFunction* function = FindAggregate(name);
  if (function == nullptr) Fail(ErrorCode::kNotFound, "Unknown aggregate `{}`", name);
  CheckArgumentCount(name, args.size(), function->min_args, function->max_args);
  AggregateCall call{{SplitNames(function->names).front(), std::move(args)}, distinct, &compute};
  return function->bind(call);
}

std::vector<FunctionSummary> AggregateSummaries() {
  std::vector<FunctionSummary> summaries;
  for (const AggregateFunction& function : kAggregates) {
    for (const std::string_view name : SplitNames(function.names)) {
      summaries.push_back({name, function.description});
    }
  }
  return summaries;
}

}  // namespace colonnade
