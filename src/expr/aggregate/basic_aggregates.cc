// Counts, totals, extremes, collections and sketches.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "expr/aggregate/declarations.h"
#include "expr/aggregate/sketches.h"
#include "expr/decimal_arithmetic.h"
#include "types/decimal.h"

namespace colonnade {
namespace {

using enum TypeId;

ExprPtr BindCount(AggregateCall& call) {
  if (call.args.size() > 1 && !call.options.distinct) {
    Fail(ErrorCode::kInvalid, "`count` takes several arguments only after DISTINCT");
  }
  if (call.args.empty() && call.options.distinct)
    Fail(ErrorCode::kInvalid, "DISTINCT needs an argument");
  if (!call.options.distinct && !call.args.empty() && IsConstant(call.args[0]) &&
      !IsNullConstant(call.args[0])) {
    call.args.clear();
  }
  return call.Primitive("count", kBigInt);
}

ExprPtr BindExtreme(AggregateCall& call) {
  call.options.distinct = false;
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
  const ExprPtr written = call.args[0];
  ExprPtr total = Total(call);
  const Type& type = call.type(0);
  if (written->type.is_text()) {
    // Text that is no number adds nothing, but still makes the sum 0 and not NULL.
    call.options.distinct = false;
    const ExprPtr any = MakeCall(
        ">", {call.Primitive("count", {written}, kBigInt), MakeConstant(int64_t{0}, kBigInt)});
    return MakeCall(
        "coalesce",
        {total, MakeCall("case", {any, MakeConstant(0.0, kDouble), MakeNull(kDouble)})});
  }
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

ExprPtr BindCollection(AggregateCall& call) {
  if (std::exchange(call.options.distinct, false)) call.name = "collect_set";
  return call.Primitive(call.name, Type::Array(call.type(0)));
}

ExprPtr BindSketchMerge(AggregateCall& call) {
  call.Coerce(0, kBinary);
  return call.Primitive(call.name, kBinary);
}

ExprPtr BindSketchCount(AggregateCall& call) {
  call.name = "hll_merge";
  Call estimate{"hll_estimate", {BindSketchMerge(call)}};
  const ExprPtr count = estimate.Map(
      kBigInt, [](std::string_view sketch) { return std::optional(EstimateHyperLogLog(sketch)); });
  return MakeCall("coalesce", {count, MakeConstant(int64_t{0}, kBigInt)});
}

// Only the analyser knows the keys, so it calls MakeGroupingBits.
ExprPtr RefuseGrouping(AggregateCall& /*call*/) {
  Fail(ErrorCode::kInvalid, "`grouping` takes no OVER");
}

constexpr AggregateDeclaration kBasicAggregates[] = {
    {"count", "count(*), count([DISTINCT] x, ...)",
     "The number of rows, or of values that are not NULL", 0, kAnyNumber, BindCount},
    {"sum", "sum(x)", "The total of the values", 1, 1, BindSum},
    {"avg", "avg(x)", "The mean of the values", 1, 1, BindAverage},
    {"min", "min(x)", "The smallest value", 1, 1, BindExtreme},
    {"max", "max(x)", "The largest value", 1, 1, BindExtreme},
    {"collect_list", "collect_list(x)", "An array of the values that are not NULL", 1, 1,
     BindCollection},
    {"collect_set", "collect_set(x)", "An array of the distinct values that are not NULL", 1, 1,
     BindCollection},
    {"hll_count", "hll_count(sketch)", "The estimated size of the union of HyperLogLog sketches", 1,
     1, BindSketchCount},
    {"hll_merge", "hll_merge(sketch)", "The union of HyperLogLog sketches", 1, 1, BindSketchMerge},
    {"minhash_merge", "minhash_merge(sketch)", "The union of MinHash sketches", 1, 1,
     BindSketchMerge},
    {"grouping", "grouping(key, ...)",
     "A bit for each key, which is 1 if the row's grouping set leaves it out", 1, kAnyNumber,
     RefuseGrouping},
};

}  // namespace

std::span<const AggregateDeclaration> BasicAggregates() { return kBasicAggregates; }

ExprPtr MakeGroupingBits(ExprPtr set, std::span<const size_t> bits) {
  Call call{"grouping", {std::move(set)}, bits.size()};
  for (const size_t bit : bits) call.args.push_back(MakeConstant(static_cast<int64_t>(bit), kInt));
  return call.Map(kBigInt, [wanted = std::vector(bits.begin(), bits.end())](int64_t id) {
    uint64_t number = 0;
    for (const size_t bit : wanted) number = number << 1 | (static_cast<uint64_t>(id) >> bit & 1);
    return std::optional(static_cast<int64_t>(number));
  });
}

}  // namespace colonnade
