// Variance, covariance and regression, all from counts and co-moments: the sums of products of
// deviations from the means.

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "expr/aggregate/declarations.h"

namespace colonnade {
namespace {

using enum TypeId;

// sum(xy) - sum(x) sum(y) / n. The division is split so that nothing overflows, and nothing is
// rounded before the large terms have cancelled.
constexpr auto kExactCoMoment = [](int64_t n, Int128 x, Int128 y,
                                   Int128 xy) -> std::optional<double> {
  if (n <= 0) return std::nullopt;
  const Int128 rest = x % n * y;
  const Int128 whole = xy - x / n * y - rest / n;
  return static_cast<double>(static_cast<long double>(whole) -
                             static_cast<long double>(rest % n) / n);
};

// The moments of one argument, or of two over the rows in which neither is NULL.
class Moments {
 public:
  explicit Moments(AggregateCall& call) : call_(call) {
    if (call.options.distinct && call.args.size() > 1) {
      Fail(ErrorCode::kUnsupported, "DISTINCT in `{}` is not supported", call.name);
    }
    // The products of such integers fit a BIGINT, so their sums are exact.
    exact_ = !call.options.distinct && std::ranges::all_of(call.args, [](const ExprPtr& arg) {
      return arg->type.is_integer() && arg->type.id != kBigInt;
    });
    written_ = call.args;
    if (!exact_) call.CoerceAll(kDouble);
    for (ExprPtr& arg : call.args) arg = MakeCast(arg, exact_ ? kBigInt : kDouble);
  }

  ExprPtr Count() const { return call_.Primitive("count", {Paired(0)}, kBigInt); }

  // Of the arguments at these places.
  ExprPtr CoMoment(size_t a, size_t b) const {
    const ExprPtr x = a == b ? Paired(a) : call_.args[a];
    const ExprPtr y = call_.args[b];
    if (!exact_) return MakeCall("*", {call_.Primitive("covar_pop", {x, y}, kDouble), Count()});
    return Call{"co_moment", {Count(), Sum(Paired(a)), Sum(Paired(b)), Sum(MakeCall("*", {x, y}))}}
        .Map(kDouble, kExactCoMoment);
  }

  // The mean of decimals is a decimal.
  ExprPtr Mean(size_t index) const {
    const ExprPtr value =
        written_[index]->type.id == kDecimal ? written_[index] : call_.args[index];
    return MakeAggregateCall("avg", {IfPaired(index, value)}, {}, *call_.compute);
  }

 private:
  ExprPtr Sum(ExprPtr value) const {
    return call_.Primitive("sum", {std::move(value)}, Type::Decimal(Type::kMaxPrecision, 0));
  }

  ExprPtr Paired(size_t index) const { return IfPaired(index, call_.args[index]); }

  ExprPtr IfPaired(size_t index, const ExprPtr& value) const {
    if (call_.args.size() == 1) return value;
    return MakeCall("case",
                    {MakeCall("isnotnull", {call_.args[1 - index]}), value, MakeNull(value->type)});
  }

  AggregateCall& call_;
  std::vector<ExprPtr> written_;
  bool exact_ = false;
};

// NULL where the divisor is 0, which is how each statistic comes to be undefined.
ExprPtr Ratio(ExprPtr a, ExprPtr b) { return MakeCall("/", {std::move(a), std::move(b)}); }

ExprPtr BindCovariance(AggregateCall& call) {
  const Moments moments(call);
  ExprPtr count = moments.Count();
  if (call.name.ends_with("_samp"))
    count = MakeCall("-", {count, MakeConstant(int64_t{1}, kBigInt)});
  return Ratio(moments.CoMoment(0, call.args.size() - 1), count);
}

ExprPtr BindDeviation(AggregateCall& call) { return MakeCall("sqrt", {BindCovariance(call)}); }

ExprPtr BindCorrelation(AggregateCall& call) {
  const Moments moments(call);
  return Ratio(Ratio(moments.CoMoment(0, 1), MakeCall("sqrt", {moments.CoMoment(0, 0)})),
               MakeCall("sqrt", {moments.CoMoment(1, 1)}));
}

// The places of a regression's arguments.
constexpr size_t kY = 0;
constexpr size_t kX = 1;

ExprPtr SlopeOf(const Moments& moments) {
  return Ratio(moments.CoMoment(kY, kX), moments.CoMoment(kX, kX));
}

ExprPtr BindIntercept(AggregateCall& call) {
  const Moments moments(call);
  return MakeCall("-", {MakeCast(moments.Mean(kY), kDouble),
                        MakeCall("*", {SlopeOf(moments), moments.Mean(kX)})});
}

ExprPtr BindDetermination(AggregateCall& call) {
  const Moments moments(call);
  return Call{"determination",
              {moments.CoMoment(kY, kX), moments.CoMoment(kX, kX), moments.CoMoment(kY, kY)}}
      .Map(kDouble, [](double xy, double xx, double yy) -> std::optional<double> {
        if (xx == 0) return std::nullopt;
        return yy == 0 ? 1 : xy * xy / xx / yy;
      });
}

constexpr AggregateDeclaration kStatistics[] = {
    {"var_pop variance", "var_pop(x)", "The variance of a population", 1, 1, BindCovariance},
    {"var_samp", "var_samp(x)", "The variance of a sample", 1, 1, BindCovariance},
    {"stddev_pop stddev std", "stddev_pop(x)", "The standard deviation of a population", 1, 1,
     BindDeviation},
    {"stddev_samp", "stddev_samp(x)", "The standard deviation of a sample", 1, 1, BindDeviation},
    {"covar_pop", "covar_pop(x, y)", "The covariance of a population of pairs", 2, 2,
     BindCovariance},
    {"covar_samp", "covar_samp(x, y)", "The covariance of a sample of pairs", 2, 2, BindCovariance},
    {"corr", "corr(x, y)", "Pearson's correlation of pairs", 2, 2, BindCorrelation},
    {"regr_count", "regr_count(y, x)", "The number of pairs without a NULL", 2, 2,
     [](AggregateCall& call) { return Moments(call).Count(); }},
    {"regr_avgx", "regr_avgx(y, x)", "The mean of x over the pairs without a NULL", 2, 2,
     [](AggregateCall& call) { return Moments(call).Mean(kX); }},
    {"regr_avgy", "regr_avgy(y, x)", "The mean of y over the pairs without a NULL", 2, 2,
     [](AggregateCall& call) { return Moments(call).Mean(kY); }},
    {"regr_sxx", "regr_sxx(y, x)", "The sum of the squared deviations of x", 2, 2,
     [](AggregateCall& call) { return Moments(call).CoMoment(kX, kX); }},
    {"regr_syy", "regr_syy(y, x)", "The sum of the squared deviations of y", 2, 2,
     [](AggregateCall& call) { return Moments(call).CoMoment(kY, kY); }},
    {"regr_sxy", "regr_sxy(y, x)", "The sum of the products of the deviations of x and y", 2, 2,
     [](AggregateCall& call) { return Moments(call).CoMoment(kY, kX); }},
    {"regr_slope", "regr_slope(y, x)", "The slope of the least-squares line", 2, 2,
     [](AggregateCall& call) { return SlopeOf(Moments(call)); }},
    {"regr_intercept", "regr_intercept(y, x)", "The y of the least-squares line where x is 0", 2, 2,
     BindIntercept},
    {"regr_r2", "regr_r2(y, x)", "The coefficient of determination of the least-squares line", 2, 2,
     BindDetermination},
};

}  // namespace

std::span<const AggregateDeclaration> StatisticalAggregates() { return kStatistics; }

}  // namespace colonnade
