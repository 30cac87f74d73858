#include <bit>
#include <cmath>
#include <mutex>
#include <numbers>
#include <random>

#include "expr/function_table.h"
#include "types/number.h"

namespace colonnade {
namespace {

using enum TypeId;

using RealFunction = double (*)(double);
using Domain = bool (*)(double);

ExprPtr BindReal(Call& call, RealFunction function, Domain is_outside = nullptr) {
  return call.Map(kDouble, {kDouble}, [function, is_outside](double x) {
    return is_outside != nullptr && is_outside(x) ? std::nullopt : std::optional(function(x));
  });
}

bool IsNotPositive(double x) { return x <= 0; }
bool IsBeyondOne(double x) { return std::abs(x) > 1; }

ExprPtr BindLog(Call& call) {
  if (call.args.size() == 1) return BindReal(call, std::log, IsNotPositive);
  return call.Map(kDouble, {kDouble, kDouble}, [](double base, double x) {
    return base <= 1 || x <= 0 ? std::nullopt : std::optional(std::log(x) / std::log(base));
  });
}

ExprPtr BindAbs(Call& call) {
  call.CoerceToNumber(0);
  const Type type = call.type(0);
  if (type.physical() == Physical::kDouble) {
    return call.Map(kDouble, [](double x) { return std::abs(x); });
  }
  if (type.physical() == Physical::kWide) {
    return call.Map(type, [](Int128 x) { return std::optional(x < 0 ? -x : x); });
  }
  const bool is_int = type.id <= kInt;
  return call.Map(is_int ? kInt : type, [wrap = Wrapper(is_int ? kInt : kBigInt)](int64_t x) {
    return wrap(x < 0 ? -static_cast<uint64_t>(x) : x);
  });
}

ExprPtr BindSign(Call& call) {
  const bool is_decimal = call.type(0).id == kDecimal;
  const ExprPtr sign = BindReal(call, [](double x) { return x > 0 ? 1.0 : x < 0 ? -1.0 : 0.0; });
  return is_decimal ? MakeCast(sign, kInt) : sign;
}

ExprPtr BindFactorial(Call& call) {
  return call.Map(kBigInt, {kBigInt}, [](int64_t n) -> std::optional<int64_t> {
    if (n < 0 || n > 20) return std::nullopt;
    int64_t product = 1;
    for (; n > 1; --n) product *= n;
    return product;
  });
}

template <typename T>
std::optional<int64_t> WidthBucket(T value, T first, T last, int64_t count) {
  if (count <= 0 || count >= INT32_MAX || first == last) return std::nullopt;
  if (first > last) return WidthBucket(-value, -first, -last, count);
  if (value < first) return 0;
  if (value >= last) return count + 1;
  if constexpr (std::is_same_v<T, Int128>) {
    const UInt128 offset = static_cast<UInt128>(value) - first;
    const UInt128 width = static_cast<UInt128>(last) - first;
    // offset * count / width, a bit of the count at a time, since the product may pass 128 bits.
    UInt128 rest = 0;
    int64_t bucket = 0;
    const auto add = [&](UInt128 part) {
      const bool carries = rest >= width - part;
      rest = carries ? rest - (width - part) : rest + part;
      bucket += carries ? 1 : 0;
    };
    for (int64_t bit = std::bit_floor<uint64_t>(count); bit != 0; bit >>= 1) {
      bucket *= 2;
      add(rest);
      if ((count & bit) != 0) add(offset);
    }
    return bucket + 1;
  } else {
    return Saturate<int32_t>(
        std::floor(static_cast<T>(count) * (value - first) / (last - first) + 1));
  }
}

ExprPtr BindWidthBucket(Call& call) {
  constexpr size_t kBounded[] = {0, 1, 2};
  for (const size_t i : kBounded) call.CoerceToNumber(i);
  call.CoerceToNumber(3);
  call.args[3] = MakeCast(call.args[3], kBigInt);
  const Type type = call.Unify(kBounded);
  if (type.physical() == Physical::kDouble) {
    return call.Map(kInt, [narrow = type.id == kFloat](double x, double a, double b, int64_t n) {
      return narrow ? WidthBucket<float>(x, a, b, n) : WidthBucket(x, a, b, n);
    });
  }
  return WithExact(type, [&call]<typename T>(T) {
    return call.Map(kInt, [](T x, T a, T b, int64_t n) { return WidthBucket<Int128>(x, a, b, n); });
  });
}

// The sequence that java.util.Random documents, so that a seed gives Hive's numbers. Thread-safe.
class JavaRandom {
 public:
  explicit JavaRandom(uint64_t seed) : state_(seed ^ kMultiplier) {}

  Vector Next(size_t rows) {
    Vector result(kDouble, rows);
    const std::scoped_lock lock(mutex_);
    for (double& out : std::span(result.mutable_values<double>(), rows)) {
      const uint64_t high = Bits(26);
      out = static_cast<double>(high << 27 | Bits(27)) * 0x1p-53;
    }
    return result;
  }

 private:
  static constexpr uint64_t kMultiplier = 0x5deece66d;

  uint64_t Bits(int count) {
    state_ = (state_ * kMultiplier + 11) & ((uint64_t{1} << 48) - 1);
    return state_ >> (48 - count);
  }

  std::mutex mutex_;
  uint64_t state_;  // Guarded by mutex_.
};

ExprPtr BindRand(Call& call) {
  uint64_t seed = 0;
  if (call.args.empty()) {
    std::random_device device;
    seed = std::uniform_int_distribution<uint64_t>()(device);
  } else {
    call.Coerce(0, kBigInt);
    if (const auto* given = std::get_if<int64_t>(&call.Constant(0))) seed = *given;
    call.bound_args = 1;
  }
  call.is_volatile = true;
  return call.Finish(
      kDouble, [random = std::make_shared<JavaRandom>(seed)](std::span<const Vector>, size_t rows) {
        return random->Next(rows);
      });
}

constexpr Function kMathsFunctions[] = {
    {"abs", 1, 1, "abs(x)", "A number without its sign", BindAbs},
    {"sign", 1, 1, "sign(x)", "-1, 0 or 1, by the sign of a number", BindSign},
    {"sqrt", 1, 1, "sqrt(x)", "The square root, or NULL below zero",
     [](Call& c) { return BindReal(c, std::sqrt, [](double x) { return x < 0; }); }},
    {"cbrt", 1, 1, "cbrt(x)", "The cube root", [](Call& c) { return BindReal(c, std::cbrt); }},
    {"exp", 1, 1, "exp(x)", "e to a power", [](Call& c) { return BindReal(c, std::exp); }},
    {"ln", 1, 1, "ln(x)", "The natural logarithm", BindLog},
    {"log", 1, 2, "log([base, ]x)", "The logarithm, natural unless a base is given", BindLog},
    {"log2", 1, 1, "log2(x)", "The logarithm to base 2",
     [](Call& c) {
       return BindReal(c, [](double x) { return std::log(x) / std::numbers::ln2; }, IsNotPositive);
     }},
    {"log10", 1, 1, "log10(x)", "The logarithm to base 10",
     [](Call& c) { return BindReal(c, std::log10, IsNotPositive); }},
    {"power pow", 2, 2, "power(x, y)", "x to the power y",
     [](Call& c) {
       return c.Map(kDouble, {kDouble, kDouble},
                    [](double x, double y) { return std::optional(std::pow(x, y)); });
     }},
    {"sin", 1, 1, "sin(x)", "The sine of radians", [](Call& c) { return BindReal(c, std::sin); }},
    {"cos", 1, 1, "cos(x)", "The cosine of radians", [](Call& c) { return BindReal(c, std::cos); }},
    {"tan", 1, 1, "tan(x)", "The tangent of radians",
     [](Call& c) { return BindReal(c, std::tan); }},
    {"asin", 1, 1, "asin(x)", "The arc sine, in radians",
     [](Call& c) { return BindReal(c, std::asin, IsBeyondOne); }},
    {"acos", 1, 1, "acos(x)", "The arc cosine, in radians",
     [](Call& c) { return BindReal(c, std::acos, IsBeyondOne); }},
    {"atan", 1, 1, "atan(x)", "The arc tangent, in radians",
     [](Call& c) { return BindReal(c, std::atan); }},
    {"sinh", 1, 1, "sinh(x)", "The hyperbolic sine",
     [](Call& c) { return BindReal(c, std::sinh); }},
    {"cosh", 1, 1, "cosh(x)", "The hyperbolic cosine",
     [](Call& c) { return BindReal(c, std::cosh); }},
    {"tanh", 1, 1, "tanh(x)", "The hyperbolic tangent",
     [](Call& c) { return BindReal(c, std::tanh); }},
    {"degrees", 1, 1, "degrees(x)", "Radians as degrees",
     [](Call& c) { return BindReal(c, [](double x) { return x * 180 / std::numbers::pi; }); }},
    {"radians", 1, 1, "radians(x)", "Degrees as radians",
     [](Call& c) { return BindReal(c, [](double x) { return x / 180 * std::numbers::pi; }); }},
    {"pi", 0, 0, "pi()", "The number pi",
     [](Call&) { return MakeConstant(std::numbers::pi, kDouble); }},
    {"e", 0, 0, "e()", "The number e",
     [](Call&) { return MakeConstant(std::numbers::e, kDouble); }},
    {"factorial", 1, 1, "factorial(n)", "The factorial of 0 to 20, and else NULL", BindFactorial},
    {"width_bucket", 4, 4, "width_bucket(x, first, last, n)",
     "Which of n equal buckets holds x, from 1; 0 or n + 1 outside them", BindWidthBucket},
    {"rand", 0, 1, "rand([seed])", "A random number from 0 up to 1", BindRand},
};

}  // namespace

std::span<const Function> MathsFunctions() { return kMathsFunctions; }

}  // namespace colonnade
