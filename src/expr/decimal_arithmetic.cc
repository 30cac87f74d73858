#include "expr/decimal_arithmetic.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "types/decimal.h"

namespace colonnade {
namespace {

constexpr int kMaxPrecision = Type::kMaxPrecision;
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
  if (whole + scale <= kMaxPrecision) return Type::Decimal(whole + scale, scale);
  return Type::Decimal(kMaxPrecision,
                       std::max(kMaxPrecision - whole, std::min(scale, kMinDivisionScale)));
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
    constexpr int kSafeDigits = kMaxPrecision - 1;
    if (std::max({a_shift_, b_shift_, dropped_}) > kSafeDigits) return false;
    Int128 product = 0;
    if (op_ == '*')
      return !__builtin_mul_overflow(a, b, &product) && FitsPrecision(product, kMaxPrecision);
    return FitsPrecision(a, kSafeDigits - a_shift_) && FitsPrecision(b, kSafeDigits - b_shift_);
  }

  template <typename T>
  static T PowerOfTen(int exponent) {
    if (exponent <= kMaxPrecision) return kPowersOfTen[exponent];
    return PowerOfTen<T>(exponent - kMaxPrecision) * T(kPowersOfTen.back());
  }

  template <typename T>
  std::optional<Int128> Compute(T a, T b) const {
    a *= PowerOfTen<T>(a_shift_);
    b *= PowerOfTen<T>(b_shift_);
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

// Unsigned, because a NULL's slot may overflow.
uint64_t Factor(int exponent) { return static_cast<uint64_t>(kPowersOfTen[exponent]); }

}  // namespace

ExprPtr BindDecimalOperator(Call& call) {
  const char op = call.name.front();
  const Type a = OperandType(*call.args[0]);
  const Type b = OperandType(*call.args[1]);
  const Type result = ResultType(op, a, b);
  const bool narrow_operands =
      call.type(0).physical() == Physical::kInt && call.type(1).physical() == Physical::kInt;
  // These results always fit their type, so they need no check.
  if (op == '*' && narrow_operands && a.precision + b.precision < kMaxPrecision) {
    if (result.physical() == Physical::kWide) {
      return call.Map(result, [](int64_t x, int64_t y) { return Int128{x} * y; });
    }
    return call.Map(result, [](int64_t x, int64_t y) {
      return static_cast<int64_t>(x * static_cast<uint64_t>(y));
    });
  }
  if ((op == '+' || op == '-') && narrow_operands && result.physical() == Physical::kInt) {
    const uint64_t a_factor = Factor(result.scale - a.scale);
    const uint64_t b_factor =
        op == '+' ? Factor(result.scale - b.scale) : -Factor(result.scale - b.scale);
    return call.Map(result, [a_factor, b_factor](int64_t x, int64_t y) {
      return static_cast<int64_t>(x * a_factor + y * b_factor);
    });
  }
  return BindDecimalOperator(call, result);
}

ExprPtr BindDecimalOperator(Call& call, const Type& result) {
  for (ExprPtr& arg : call.args) {
    if (arg->type.physical() == Physical::kInt) {
      arg = MakeCast(arg, Type::Decimal(kMaxPrecision, arg->type.scale));
    }
  }
  const Operation operation(call.name.front(), call.type(0).scale, call.type(1).scale, result);
  return WithExact(result, [&]<typename Out>(Out) {
    return call.Map(
        result, [operation](Int128 a, Int128 b) { return std::optional<Out>(operation(a, b)); });
  });
}

}  // namespace colonnade
