// Aggregates that describe a distribution.

#include <utility>

#include "base/error.h"
#include "expr/aggregate/collector.h"
#include "expr/aggregate/declarations.h"

namespace colonnade {
namespace {

using enum TypeId;

constexpr int64_t kDefaultBins = 10'000;

// Makes the first argument a double, and the second an array of fractions. Returns whether it was
// one already.
bool PrepareFractions(AggregateCall& call) {
  call.Coerce(0, kDouble);
  call.Constant(1);
  const bool listed = call.type(1).id == kArray;
  if (!listed) call.Coerce(1, kDouble);
  call.args[1] =
      MakeCast(listed ? call.args[1] : MakeCall("array", {call.args[1]}), Type::Array(kDouble));
  FractionsOf(*call.args[1]);
  return listed;
}

ExprPtr OnlyElement(ExprPtr array) {
  return MakeCall("index", {std::move(array), MakeConstant(int64_t{0}, kInt)});
}

ExprPtr BindPercentile(AggregateCall& call) {
  const bool listed = PrepareFractions(call);
  const bool discrete = call.name == "percentile_disc";
  if (!listed && !discrete) {
    const double fraction = FractionsOf(*call.args[1]).front();
    call.args[1] = MakeConstant(call.options.descending ? 1 - fraction : fraction, kDouble);
    return call.Primitive("quantile_cont", kDouble);
  }
  call.args.push_back(MakeConstant(int64_t{call.options.descending}, kBoolean));
  ExprPtr values = call.Primitive(discrete ? "discrete_quantiles" : "continuous_quantiles",
                                  Type::Array(kDouble));
  return listed ? values : OnlyElement(values);
}

ExprPtr BindApproximatePercentile(AggregateCall& call) {
  const bool listed = PrepareFractions(call);
  call.Default(2, kDefaultBins, kInt);
  ConstantCount(call, 2, 2);
  ExprPtr values = call.Primitive("approximate_quantiles", Type::Array(kDouble));
  return listed ? values : OnlyElement(values);
}

ExprPtr BindHistogram(AggregateCall& call) {
  call.Coerce(0, kDouble);
  ConstantCount(call, 1, 2);
  return call.Primitive("histogram",
                        Type::Array(Type::Nested(kStruct, {{"x", kDouble}, {"y", kDouble}})));
}

constexpr AggregateDeclaration kPercentiles[] = {
    {"percentile", "percentile(x, p)",
     "The exact percentile at a fraction p, or at each of an array of them, interpolated", 2, 2,
     BindPercentile},
    {"percentile_cont", "percentile_cont(p) WITHIN GROUP (ORDER BY x)",
     "The exact percentile, interpolated. p may be an array", 2, 2, BindPercentile},
    {"percentile_disc", "percentile_disc(p) WITHIN GROUP (ORDER BY x)",
     "The first value at or after that percentile. p may be an array", 2, 2, BindPercentile},
    {"percentile_approx", "percentile_approx(x, p[, bins])",
     "The percentile estimated from a histogram, by default of 10,000 bins", 2, 3,
     BindApproximatePercentile},
    {"histogram_numeric", "histogram_numeric(x, bins)",
     "An array of the centres x and heights y of uneven bins", 2, 2, BindHistogram},
};

}  // namespace

std::span<const AggregateDeclaration> PercentileAggregates() { return kPercentiles; }

}  // namespace colonnade
