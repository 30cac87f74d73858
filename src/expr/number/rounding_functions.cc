#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/function_table.h"
#include "expr/number/digits.h"
#include "expr/time/time_operators.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "types/number.h"

namespace colonnade {
namespace {

using enum TypeId;

// Beyond the range of a double's digits, more places change nothing.
int ClampPlaces(int64_t places) { return static_cast<int>(std::clamp<int64_t>(places, -400, 400)); }

// Rounds off the last `count` digits.
Int128 DropDigits(Int128 value, int count, Rounding rounding) {
  if (count > Type::kMaxPrecision) return 0;
  const Int128 unit = kPowersOfTen[count];
  if (rounding == Rounding::kDown) return value / unit;
  const Int128 rounded = DivideRounded(value, unit);
  if (rounding == Rounding::kHalfUp || count == 0 || rounded % 2 == 0) return rounded;
  return value % unit == unit / 2 || value % unit == -unit / 2 ? value / unit : rounded;
}

// Rounds the digits that the value prints as, so 1.005 gives 1.01 although its double is lower.
// Hive's `trunc` alone takes a DOUBLE's exact digits.
double RoundFloating(double value, int places, Rounding rounding, TypeId type) {
  if (!std::isfinite(value)) return value;
  if (type == kDouble && rounding != Rounding::kDown) {
    if (const std::optional<int64_t> scaled = RoundIfClear(value, places)) {
      return static_cast<double>(*scaled) /
             static_cast<double>(static_cast<int64_t>(kPowersOfTen[places]));
    }
  }
  Digits digits = type == kDouble && rounding == Rounding::kDown
                      ? Digits(fmt::format("{:.60e}", value))
                      : Digits::OfFloating(value, type);
  digits.Round(places, rounding);
  const std::string text = digits.ToString();
  return (type == kFloat ? ParseFloat(text) : ParseDouble(text)).value_or(value);
}

Type RoundedType(const Type& type, int places, Rounding rounding) {
  if (type.id != kDecimal) return type;
  const bool cuts = rounding == Rounding::kDown;
  const int whole = type.precision - type.scale + (places < type.scale && !cuts ? 1 : 0);
  const int scale =
      std::clamp(places, 0, cuts ? int{type.scale} : std::max(Type::kMaxPrecision - whole, 0));
  return Type::Decimal(std::clamp(whole + scale, 1, Type::kMaxPrecision), scale);
}

template <Rounding kRounding>
ExprPtr BindRound(Call& call) {
  call.CoerceToNumber(0);
  call.Default(1, int64_t{0}, kInt);
  call.Coerce(1, kBigInt);
  const Type type = call.type(0);
  if (type.physical() == Physical::kDouble) {
    return call.Map(type, [id = type.id](double value, int64_t places) {
      return std::optional(RoundFloating(value, ClampPlaces(places), kRounding, id));
    });
  }
  // Places that vary by row leave the scale as it is.
  const auto* fixed = std::get_if<int64_t>(&call.args[1]->constant);
  const Type result =
      RoundedType(type, fixed != nullptr ? ClampPlaces(*fixed) : type.scale, kRounding);
  // A cast rounds halves away from zero too.
  if (fixed != nullptr && *fixed >= (kRounding == Rounding::kHalfUp ? 0 : type.scale)) {
    return MakeCast(call.args[0], result);
  }
  const Type wide = Type::Decimal(Type::kMaxPrecision, result.scale);
  const auto round = [from = type.scale, to = result.scale](Int128 value, int64_t wanted) {
    const int places = std::min<int>(ClampPlaces(wanted), to);
    value = DropDigits(value, from - places, kRounding) *
            kPowersOfTen[std::min(to - places, Type::kMaxPrecision)];
    return FitsPrecision(value, Type::kMaxPrecision) ? std::optional(value) : std::nullopt;
  };
  return MakeCast(WithExact(type,
                            [&]<typename In>(In) {
                              return call.Map(wide, [round](In value, int64_t places) {
                                return round(value, places);
                              });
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
  call.args[0] = MakeCast(call.args[0], Type::Decimal(Type::kMaxPrecision, type.scale));
  const ExprPtr whole = call.Map(
      Type::Decimal(Type::kMaxPrecision, 0), [unit = kPowersOfTen[type.scale]](Int128 value) {
        return std::optional(kUp ? -FloorDivide(-value, unit) : FloorDivide(value, unit));
      });
  return MakeCast(whole,
                  Type::Decimal(std::min(type.precision - type.scale + 1, Type::kMaxPrecision), 0));
}

ExprPtr BindTrunc(Call& call) {
  const bool of_date = call.type(0).is_time() || call.type(0).is_text() ||
                       (call.args.size() == 2 && call.type(1).is_text());
  return of_date ? BindDateTruncation(call) : BindRound<Rounding::kDown>(call);
}

constexpr Function kRoundingFunctions[] = {
    {"round", 1, 2, "round(x[, places])", "x rounded, with halves away from zero",
     BindRound<Rounding::kHalfUp>},
    {"bround", 1, 2, "bround(x[, places])", "x rounded, with halves to the even digit",
     BindRound<Rounding::kHalfEven>},
    {"trunc", 1, 2, "trunc(x[, places]), trunc(date, unit)",
     "x rounded towards zero; or, as a string, the first day of the date's 'MM', 'Q' or 'YY'",
     BindTrunc},
    {"floor", 1, 1, "floor(x)", "The largest integer not above x", BindFloorOrCeiling<false>},
    {"ceil ceiling", 1, 1, "ceil(x)", "The smallest integer not below x", BindFloorOrCeiling<true>},
};

}  // namespace

std::span<const Function> RoundingFunctions() { return kRoundingFunctions; }

}  // namespace colonnade
