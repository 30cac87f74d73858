// Operators on numbers. Integers wrap, and a zero divisor gives NULL.

#include <bit>
#include <cmath>
#include <functional>

#include "expr/decimal_arithmetic.h"
#include "expr/function_table.h"
#include "expr/time/time_operators.h"
#include "types/number.h"

namespace colonnade {
namespace {

using enum TypeId;

// A bare NULL takes the type of the other operand.
void TypeNulls(Call& call) {
  for (const size_t side : {0, 1}) {
    if (call.type(side).id == kVoid && call.type(1 - side).is_numeric()) {
      call.args[side] = MakeCast(call.args[side], call.type(1 - side));
    }
  }
}

// Returns the type in which to compute. Floating-point operands are cast to it.
Type CoerceOperands(Call& call) {
  TypeNulls(call);
  for (const size_t side : {0, 1}) call.CoerceToNumber(side);
  const Type type = CommonType(call.type(0), call.type(1)).value_or(kDouble);
  return type.physical() == Physical::kDouble ? call.UnifyAll() : type;
}

// Returns the wider of the operands' types.
Type RequireIntegers(Call& call) {
  Type widest = kTinyInt;
  for (size_t i = 0; i < call.args.size(); ++i) {
    if (call.type(i).id == kVoid) call.args[i] = MakeCast(call.args[i], kInt);
    if (!call.type(i).is_integer()) call.Reject(i, "an integer");
    if (call.type(i).id > widest.id) widest = call.type(i);
  }
  return widest;
}

template <typename Op>
ExprPtr BindIntegerOperator(Call& call) {
  const Type type = RequireIntegers(call);
  return call.Map(type, [wrap = Wrapper(type)](int64_t a, int64_t b) {
    return wrap(Op()(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
  });
}

template <typename Op>
ExprPtr BindOperator(Call& call) {
  const Type type = CoerceOperands(call);
  if (type.id == kDecimal) return BindDecimalOperator(call);
  if (type.is_integer()) return BindIntegerOperator<Op>(call);
  if (type.id == kDouble) return call.Map(type, [](double a, double b) { return Op()(a, b); });
  return call.Map(type,
                  [](double a, double b) -> double { return static_cast<float>(Op()(a, b)); });
}

ExprPtr BindPositive(Call& call) {
  if (!call.type(0).is_interval()) call.CoerceToNumber(0);
  return call.args[0];
}

ExprPtr BindNegative(Call& call) {
  call.name = "-";
  const Type type = BindPositive(call)->type;
  if (type.physical() == Physical::kDouble) return call.Map(type, [](double a) { return -a; });
  if (type.physical() == Physical::kWide) {
    return call.Map(type, [](Int128 a) { return static_cast<Int128>(-static_cast<UInt128>(a)); });
  }
  return call.Map(type, [wrap = Wrapper(type.is_integer() ? type : kBigInt)](int64_t a) {
    return wrap(-static_cast<uint64_t>(a));
  });
}

ExprPtr BindPlusOrMinus(Call& call) {
  const bool adds = call.name == "+";
  if (call.args.size() == 1) return adds ? BindPositive(call) : BindNegative(call);
  for (const ExprPtr& arg : call.args) {
    if (arg->type.is_time() || arg->type.is_interval()) return BindTimeOperator(call);
  }
  return adds ? BindOperator<std::plus<>>(call) : BindOperator<std::minus<>>(call);
}

ExprPtr BindDivide(Call& call) {
  const auto is_floating = [&call](size_t i) {
    return call.type(i).physical() == Physical::kDouble;
  };
  // A FLOAT beside an integer or decimal must not narrow it first.
  if (is_floating(0) || is_floating(1)) call.CoerceAll(kDouble);
  if (CoerceOperands(call).id == kDecimal) return BindDecimalOperator(call);
  return call.Map(kDouble, {kDouble, kDouble},
                  [](double a, double b) { return Checked<double>{a / b, b != 0}; });
}

// Divides by multiplying, as Granlund and Montgomery showed. The divisor must be at least 2.
class Reciprocal {
 public:
  explicit Reciprocal(uint64_t divisor)
      : shift_(static_cast<int>(std::bit_width(divisor - 1)) - 1),
        factor_(static_cast<uint64_t>((UInt128{1} << (64 + shift_)) / divisor) + 1) {}

  uint64_t QuotientOf(int64_t dividend) const {
    const auto sign = static_cast<uint64_t>(dividend >> 63);
    const uint64_t magnitude = (static_cast<uint64_t>(dividend) ^ sign) - sign;
    return ((static_cast<uint64_t>(UInt128{magnitude} * factor_ >> 64) >> shift_) ^ sign) - sign;
  }

 private:
  int shift_;
  uint64_t factor_;
};

// Binds `finish(a, b, a div b)`.
template <typename Finish>
ExprPtr BindQuotient(Call& call, const Type& result, Finish finish) {
  // The processor traps on a divisor of 0, and on -1 with the lowest dividend.
  if (RequireIntegers(call).id == kBigInt) {
    const auto* constant = std::get_if<int64_t>(&call.args[1]->constant);
    if (IsConstant(call.args[1]) && constant != nullptr && *constant > 1) {
      return call.Map(result, [finish, by = Reciprocal(*constant)](int64_t a, int64_t b) {
        return static_cast<int64_t>(finish(a, b, by.QuotientOf(a)));
      });
    }
    return call.Map(result, [finish](int64_t a, int64_t b) {
      const uint64_t quotient = b == 0 || b == -1 ? -static_cast<uint64_t>(a) : a / b;
      return Checked<int64_t>{static_cast<int64_t>(finish(a, b, quotient)), b != 0};
    });
  }
  // Division of doubles is exact enough for 32 bits, and unlike that of integers it vectorises.
  return call.Map(result, [finish](int64_t a, int64_t b) {
    const auto divisor = static_cast<int32_t>(b);
    const int32_t flip = -static_cast<int32_t>(divisor == -1);
    const int32_t safe = divisor - 2 * flip + static_cast<int32_t>(divisor == 0);
    const int64_t quotient =
        static_cast<int32_t>(static_cast<double>(static_cast<int32_t>(a)) / safe);
    return Checked<int64_t>{static_cast<int64_t>(finish(a, b, (quotient ^ flip) - flip)), b != 0};
  });
}

ExprPtr BindRemainder(Call& call) {
  const Type type = CoerceOperands(call);
  if (type.id == kDecimal) return BindDecimalOperator(call);
  if (type.is_integer()) {
    return BindQuotient(call, type,
                        [](uint64_t a, uint64_t b, uint64_t quotient) { return a - b * quotient; });
  }
  return call.Map(type, [](double a, double b) {
    return b != 0 ? std::optional(std::fmod(a, b)) : std::nullopt;
  });
}

ExprPtr BindIntegerDivide(Call& call) {
  return BindQuotient(call, kBigInt,
                      [](uint64_t, uint64_t, uint64_t quotient) { return quotient; });
}

ExprPtr BindPositiveRemainder(Call& call) {
  return call.Compose([](std::span<const ExprPtr> args) {
    const ExprPtr rest = MakeCall("%", {args[0], args[1]});
    const ExprPtr positive = MakeCall("%", {MakeCall("+", {rest, args[1]}), args[1]});
    return rest->type.id == kDecimal ? positive : MakeCast(positive, rest->type);
  });
}

// As in Java, the value is 32 or 64 bits wide, and the distance is taken modulo that width.
template <typename Shift>
ExprPtr BindShift(Call& call, Shift shift) {
  RequireIntegers(call);
  const Type type = call.type(0).id == kBigInt ? kBigInt : kInt;
  return call.Map(type, [shift, wrap = Wrapper(type), bits = BitsOf(type)](int64_t a, int64_t b) {
    return wrap(shift(a, b & (bits - 1), ~uint64_t{0} >> (64 - bits)));
  });
}

constexpr Function kArithmeticFunctions[] = {
    {"+", 1, 2, "a + b", "The sum of two numbers or intervals, or a later time", BindPlusOrMinus},
    {"-", 1, 2, "a - b, -a",
     "The difference of two numbers, intervals or times, or an earlier time", BindPlusOrMinus},
    {"*", 2, 2, "a * b", "The product of two numbers", BindOperator<std::multiplies<>>},
    {"/", 2, 2, "a / b", "The quotient of two numbers, as a double or a decimal", BindDivide},
    {"% mod", 2, 2, "a % b", "The remainder, with the sign of the dividend", BindRemainder},
    {"div", 2, 2, "a div b", "The quotient of two integers, without its fraction",
     BindIntegerDivide},
    {"pmod", 2, 2, "pmod(a, b)", "The remainder, with the sign of the divisor",
     BindPositiveRemainder},
    {"positive", 1, 1, "positive(x)", "The number itself", BindPositive},
    {"negative", 1, 1, "negative(x)", "The negative of a number", BindNegative},
    {"&", 2, 2, "a & b", "The bits set in both integers", BindIntegerOperator<std::bit_and<>>},
    {"|", 2, 2, "a | b", "The bits set in either integer", BindIntegerOperator<std::bit_or<>>},
    {"^", 2, 2, "a ^ b", "The bits set in just one of two integers",
     BindIntegerOperator<std::bit_xor<>>},
    {"~", 1, 1, "~a", "An integer with its bits inverted",
     [](Call& c) { return c.Map(RequireIntegers(c), [](int64_t a) { return ~a; }); }},
    {"shiftleft", 2, 2, "shiftleft(n, bits)", "n shifted left",
     [](Call& c) {
       return BindShift(c, [](uint64_t a, int64_t by, uint64_t) { return a << by; });
     }},
    {"shiftright", 2, 2, "shiftright(n, bits)", "n shifted right, keeping its sign",
     [](Call& c) { return BindShift(c, [](int64_t a, int64_t by, uint64_t) { return a >> by; }); }},
    {"shiftrightunsigned", 2, 2, "shiftrightunsigned(n, bits)",
     "n shifted right, filling with zeros",
     [](Call& c) {
       return BindShift(c, [](uint64_t a, int64_t by, uint64_t mask) { return (a & mask) >> by; });
     }},
};

}  // namespace

std::span<const Function> ArithmeticFunctions() { return kArithmeticFunctions; }

}  // namespace colonnade
