#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/function_table.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "types/number.h"

namespace colonnade {
namespace {

using enum TypeId;

constexpr int kMaxPrecision = Type::kMaxPrecision;

// Rounds off the last `count` digits. Halves go away from zero, or to the even neighbour.
Int128 DropDigits(Int128 value, int count, bool half_even) {
  if (count > kMaxPrecision) return 0;
  const Int128 unit = kPowersOfTen[count];
  const Int128 rounded = DivideRounded(value, unit);
  const bool was_half = count > 0 && (value % unit == unit / 2 || value % unit == -unit / 2);
  return half_even && was_half && rounded % 2 != 0 ? value / unit : rounded;
}

// Rounds the digits that the value prints as, so 1.005 gives 1.01 although its double is lower.
double RoundFloating(double value, int places, bool half_even, TypeId type) {
  if (!std::isfinite(value)) return value;
  if (type == kDouble && places >= 0 && places <= Type::kMaxNarrowPrecision) {
    // Well away from a half, the error of scaling cannot change the outcome.
    const auto unit = static_cast<double>(static_cast<int64_t>(kPowersOfTen[places]));
    const double scaled = value * unit;
    const double nearest = std::rint(scaled);
    if (std::abs(scaled) < 1e12 && std::abs(scaled - nearest) < 0.499) return nearest / unit + 0.0;
  }
  std::string text;
  AppendFloating(text, value, type);
  const size_t end = std::min(text.find('E'), text.size());
  const size_t point = text.find('.');
  const int64_t exponent = end < text.size() ? ParseInteger(text.substr(end + 1)).value_or(0) : 0;
  const auto dropped = static_cast<int>(static_cast<int64_t>(end - point - 1) - exponent - places);
  if (dropped <= 0) return value + 0.0;
  const int64_t digits = ParseInteger(text.erase(end).erase(point, 1)).value_or(0);
  text = fmt::format("{}e{}", DropDigits(digits, dropped, half_even), -places);
  return (type == kFloat ? ParseFloat(text) : ParseDouble(text)).value_or(value);
}

ExprPtr BindRound(Call& call) {
  // Beyond the range of a double's digits, more places change nothing.
  constexpr int64_t kMaxPlaces = 400;
  call.CoerceToNumber(0);
  call.Default(1, int64_t{0}, kInt);
  call.Coerce(1, kBigInt);
  const Type type = call.type(0);
  const auto* wanted = std::get_if<int64_t>(&call.Constant(1));
  if (wanted == nullptr) return MakeNull(type);
  const auto places = static_cast<int>(std::clamp(*wanted, -kMaxPlaces, kMaxPlaces));
  const bool half_even = call.name == "bround";
  call.bound_args = 1;
  if (type.physical() == Physical::kDouble) {
    return call.Map(type, [places, half_even, id = type.id](double value) {
      return std::optional(RoundFloating(value, places, half_even, id));
    });
  }
  Type result = type;
  if (type.id == kDecimal) {
    const int whole = type.precision - type.scale + (places < type.scale ? 1 : 0);
    const int scale = std::clamp(places, 0, std::max(kMaxPrecision - whole, 0));
    result = Type::Decimal(std::clamp(whole + scale, 1, kMaxPrecision), scale);
  }
  if (places >= type.scale) return MakeCast(call.args[0], result);
  call.args[0] = MakeCast(call.args[0], Type::Decimal(kMaxPrecision, type.scale));
  const Type wide = Type::Decimal(kMaxPrecision, result.scale);
  const int zeros = std::clamp(-places, 0, kMaxPrecision);
  return MakeCast(call.Map(wide,
                           [dropped = type.scale - places, zeros, half_even](Int128 value) {
                             value = DropDigits(value, dropped, half_even) * kPowersOfTen[zeros];
                             return FitsPrecision(value, kMaxPrecision) ? std::optional(value)
                                                                        : std::nullopt;
                           }),
                  result);
}

template <bool kUp>
ExprPtr BindFloorOrCeiling(Call& call) {
  call.CoerceToNumber(0);
  const Type type = call.type(0);
  if (type.is_integer()) return MakeCast(call.args[0], kBigInt);
  if (type.id != kDecimal) {
    return call.Map(kBigInt, [](double value) {
      return Saturate<int64_t>(kUp ? std::ceil(value) : std::floor(value));
    });
  }
  call.args[0] = MakeCast(call.args[0], Type::Decimal(kMaxPrecision, type.scale));
  const ExprPtr whole =
      call.Map(Type::Decimal(kMaxPrecision, 0), [unit = kPowersOfTen[type.scale]](Int128 value) {
        return std::optional(kUp ? -FloorDivide(-value, unit) : FloorDivide(value, unit));
      });
  return MakeCast(whole,
                  Type::Decimal(std::min(type.precision - type.scale + 1, kMaxPrecision), 0));
}

// Puts commas between the thousands of a number written without an exponent.
std::string GroupThousands(std::string text) {
  const size_t first = text.starts_with('-') ? 1 : 0;
  if (!IsDigit(text[first])) return text;
  for (size_t at = std::min(text.find('.'), text.size()); at > first + 3; at -= 3) {
    text.insert(at - 3, 1, ',');
  }
  return text;
}

ExprPtr BindFormatNumber(Call& call) {
  call.CoerceToNumber(0);
  if (!call.type(1).is_integer()) call.Reject(1, "an integer");
  const auto* wanted = std::get_if<int64_t>(&call.Constant(1));
  if (wanted == nullptr) return MakeNull(kString);
  if (*wanted < 0 || *wanted > kMaxPrecision) call.Reject(1, "from 0 to 38");
  const auto places = static_cast<int>(*wanted);
  call.bound_args = 1;
  if (call.type(0).physical() == Physical::kDouble) {
    return call.Map(kString, [places](double value) {
      std::string text;
      if (std::isfinite(value)) return GroupThousands(fmt::format("{:.{}f}", value, places));
      AppendFloating(text, value, kDouble);
      return text;
    });
  }
  const int scale = call.type(0).scale;
  call.args[0] = MakeCast(call.args[0], Type::Decimal(kMaxPrecision, scale));
  return call.Map(kString, [scale, places](Int128 value) {
    const int kept = std::min(scale, places);
    std::string text;
    AppendDecimal(text, DropDigits(value, scale - kept, /*half_even=*/true), kept);
    if (kept == 0 && places > 0) text += '.';
    return GroupThousands(text.append(places - kept, '0'));
  });
}

constexpr Function kRoundingFunctions[] = {
    {"round", 1, 2, "round(x[, places]): x rounded, with halves away from zero", BindRound},
    {"bround", 1, 2, "bround(x[, places]): x rounded, with halves to the even digit", BindRound},
    {"floor", 1, 1, "The largest integer not above a number", BindFloorOrCeiling<false>},
    {"ceil ceiling", 1, 1, "The smallest integer not below a number", BindFloorOrCeiling<true>},
    {"format_number", 2, 2, "format_number(x, places): x as text like 12,345.60", BindFormatNumber},
};

}  // namespace

std::span<const Function> RoundingFunctions() { return kRoundingFunctions; }

}  // namespace colonnade
