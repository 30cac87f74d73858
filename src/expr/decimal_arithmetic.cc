#include "expr/decimal_arithmetic.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "types/cast.h"
#include "types/decimal.h"

namespace colonnade {
namespace {

constexpr int kMinDivisionScale = 6;

// An integer constant counts only the digits that it has.
Type OperandType(const Expr& operand) {
  const auto* value = std::get_if<int64_t>(&operand.constant);
  if (value == nullptr || !operand.type.is_integer()) return DecimalTypeOf(operand.type);
  int digits = 1;
  while (!FitsPrecision(*value, digits)) ++digits;
  return Type::Decimal(digits, 0);
}

Type ResultType(char op, const Type& a, const Type& b) {
  const int a_whole = a.precision - a.scale;
  const int b_whole = b.precision - b.scale;
  int scale = std::max(a.scale, b.scale);
  int whole = std::max(a_whole, b_whole) + 1;
  if (op == '*') {
    scale = a.scale + b.scale;
    whole = a_whole + b_whole + 1;
  } else if (op == '/') {
    scale = std::max(kMinDivisionScale, a.scale + b.precision + 1);
    whole = a_whole + b.scale;
  } else if (op == '%') {
    whole = std::min(a_whole, b_whole);
  }
  if (whole + scale <= Type::kMaxPrecision) return Type::Decimal(whole + scale, scale);
  return Type::Decimal(Type::kMaxPrecision,
                       std::max(Type::kMaxPrecision - whole, std::min(scale, kMinDivisionScale)));
}

// Any operator on any decimals. Works in 128 bits where the values allow.
class Operation {
 public:
  Operation(char op, int a_scale, int b_scale, const Type& result)
      : op_(op), precision_(result.precision) {
    if (op == '*') {
      dropped_ = a_scale + b_scale - result.scale;
    } else if (op == '/') {
      a_shift_ = result.scale - a_scale + b_scale;
    } else {
      const int scale = std::max(a_scale, b_scale);
      a_shift_ = scale - a_scale;
      b_shift_ = scale - b_scale;
      dropped_ = scale - result.scale;
    }
  }

  std::optional<Int128> operator()(Int128 a, Int128 b) const {
    if (b == 0 && (op_ == '/' || op_ == '%')) return std::nullopt;
    return IsSmall(a, b) ? Compute<Int128>(a, b) : Compute<boost::multiprecision::int512_t>(a, b);
  }

 private:
  bool IsSmall(Int128 a, Int128 b) const {
    constexpr int kSafeDigits = Type::kMaxPrecision - 1;
    if (std::max({a_shift_, b_shift_, dropped_}) > kSafeDigits) return false;
    Int128 product = 0;
    if (op_ == '*')
      return !__builtin_mul_overflow(a, b, &product) && FitsPrecision(product, Type::kMaxPrecision);
    return FitsPrecision(a, kSafeDigits - a_shift_) && FitsPrecision(b, kSafeDigits - b_shift_);
  }

  template <typename T>
  static T PowerOfTen(int exponent) {
    if (exponent <= Type::kMaxPrecision) return kPowersOfTen[exponent];
    return PowerOfTen<T>(exponent - Type::kMaxPrecision) * T(kPowersOfTen.back());
  }

  template <typename T>
  std::optional<Int128> Compute(T a, T b) const {
    if (a_shift_ > 0) a *= PowerOfTen<T>(a_shift_);
    if (b_shift_ > 0) b *= PowerOfTen<T>(b_shift_);
    T value = op_ == '+'   ? a + b
              : op_ == '-' ? a - b
              : op_ == '*' ? a * b
              : op_ == '%' ? a % b
                           : DivideRounded(a, b);
    if (dropped_ > 0) value = DivideRounded(value, PowerOfTen<T>(dropped_));
    const T limit = kPowersOfTen[precision_];
    if (value >= limit || value <= -limit) return std::nullopt;
    return static_cast<Int128>(value);
  }

  char op_;
  int precision_;
  int a_shift_ = 0;  // Zeros appended to each operand, and digits rounded off the result.
  int b_shift_ = 0;
  int dropped_ = 0;
};

Vector ComputeAnyValues(const Operation& operation, const Type& result,
                        std::span<const Vector> args) {
  const auto widen = [](const Vector& arg) {
    return Cast(arg, Type::Decimal(Type::kMaxPrecision, arg.type().scale));
  };
  const std::array wide = {widen(args[0]), widen(args[1])};
  return WithExact(result, [&]<typename Out>(Out) {
    return Map(result, wide,
               [&](Int128 a, Int128 b) { return std::optional<Out>(operation(a, b)); });
  });
}

// Not zero if the value needs more than 64 bits.
int64_t ExcessBits(int64_t /*value*/) { return 0; }
int64_t ExcessBits(Int128 value) {
  return static_cast<int64_t>(value >> 64) ^ (static_cast<int64_t>(value) >> 63);
}

// Hive's result types grow quickly, but the values mostly stay within 64 bits. `exact` takes two
// such values, and gives a result that needs neither rounding nor a check. Only a batch with a
// larger value is computed again by `operation`.
template <typename Exact>
ExprPtr BindWithSmallValues(Call& call, const Type& result, const Exact& exact) {
  const Operation operation(call.name.front(), call.type(0).scale, call.type(1).scale, result);
  return call.Finish(result, [=](std::span<const Vector> args, size_t rows) {
    Vector values(result, rows);
    const int64_t excess = WithExact(args[0].type(), [&]<typename A>(A) {
      return WithExact(args[1].type(), [&]<typename B>(B) {
        return OrOfRows(rows, [exact, a = args[0].values<A>(), b = args[1].values<B>(),
                               out = values.mutable_values<Int128>()](size_t i) {
          const A x = a[i];
          const B y = b[i];
          out[i] = exact(static_cast<int64_t>(x), static_cast<int64_t>(y));
          return ExcessBits(x) | ExcessBits(y);
        });
      });
    });
    if (excess != 0) return ComputeAnyValues(operation, result, args);
    for (const Vector& arg : args) values.AddNulls(arg);
    return values;
  });
}

ExprPtr BindProduct(Call& call, const Type& result) {
  if (result.physical() == Physical::kWide) {
    return BindWithSmallValues(call, result, [](int64_t x, int64_t y) { return Int128{x} * y; });
  }
  // Unsigned, because a NULL's slot may overflow.
  return call.Map(result, [](int64_t x, int64_t y) {
    return static_cast<int64_t>(x * static_cast<uint64_t>(y));
  });
}

ExprPtr BindScaledSum(Call& call, const Type& result, int64_t x_factor, int64_t y_factor) {
  if (result.physical() == Physical::kWide) {
    return BindWithSmallValues(call, result, [x_factor, y_factor](int64_t x, int64_t y) {
      return Int128{x} * x_factor + Int128{y} * y_factor;
    });
  }
  // AVX2 has no 64-bit multiplication, and the scales are mostly equal.
  if (x_factor == 1 && std::abs(y_factor) == 1) {
    return call.Map(result, [flip = static_cast<uint64_t>(y_factor >> 1)](int64_t x, int64_t y) {
      return static_cast<int64_t>(x + ((y ^ flip) - flip));
    });
  }
  return call.Map(result, [x_factor, y_factor](int64_t x, int64_t y) {
    return static_cast<int64_t>(x * static_cast<uint64_t>(x_factor) +
                                y * static_cast<uint64_t>(y_factor));
  });
}

}  // namespace

ExprPtr BindDecimalOperator(Call& call) {
  const char op = call.name.front();
  const Type a = OperandType(*call.args[0]);
  const Type b = OperandType(*call.args[1]);
  const Type result = ResultType(op, a, b);
  if (op == '*' && result.scale == a.scale + b.scale) return BindProduct(call, result);
  const int scale = std::max(a.scale, b.scale);
  if ((op != '+' && op != '-') || result.scale != scale ||
      std::abs(a.scale - b.scale) > Type::kMaxNarrowPrecision) {
    return BindDecimalOperator(call, result);
  }
  // A constant is brought to the scale once, and not for each row.
  for (ExprPtr& arg : call.args) {
    if (IsConstant(arg) && arg->type.scale != scale && result.physical() == Physical::kInt) {
      arg = MakeCast(arg, result);
    }
  }
  const auto factor = [&](size_t i) {
    return static_cast<int64_t>(kPowersOfTen[scale - call.type(i).scale]);
  };
  return BindScaledSum(call, result, factor(0), op == '+' ? factor(1) : -factor(1));
}

ExprPtr BindDecimalOperator(Call& call, const Type& result) {
  const Operation operation(call.name.front(), call.type(0).scale, call.type(1).scale, result);
  return call.Finish(result, [operation, result](std::span<const Vector> args, size_t /*rows*/) {
    return ComputeAnyValues(operation, result, args);
  });
}

}  // namespace colonnade
