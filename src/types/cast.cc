#include "types/cast.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>

#include "types/calendar.h"
#include "types/decimal.h"
#include "types/interval.h"
#include "types/map.h"
#include "types/nested.h"
#include "types/number.h"
#include "types/text.h"
#include "types/time_zone.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

// A timestamp, read as a number, is a decimal count of seconds.
Type SecondsType() { return Type::Decimal(21, 9); }

// Maps with `convert`, which returns an optional Int128 that the decimal type `to` holds.
template <typename In, typename Convert>
Vector MapToDecimal(const Vector& input, const Type& to, const Convert& convert) {
  return WithExact(to, [&]<typename Out>(Out) {
    return Map(to, input, [&](In value) { return std::optional<Out>(convert(value)); });
  });
}

Vector CastToText(const Vector& input, const Type& to) {
  const auto spell = [](int64_t value) { return std::string_view(value != 0 ? "TRUE" : "FALSE"); };
  const Vector text = input.type().physical() == Physical::kBytes ? input
                      : input.type().id == TypeId::kBoolean       ? Map(to, input, spell)
                                                                  : FormatFields(input);
  if (to.id == TypeId::kString) return text.As(to);
  return Map(to, text, [&to](std::string_view value) {
    value = FirstChars(value, to.length);
    return to.id == TypeId::kChar ? value.substr(0, value.find_last_not_of(' ') + 1) : value;
  });
}

Vector CastFromText(const Vector& input, const Type& to) {
  switch (to.id) {
    case TypeId::kBoolean:
      return Map(to, input, [](std::string_view text) {
        constexpr std::array<std::string_view, 5> kFalse = {"", "false", "off", "no", "0"};
        return std::ranges::none_of(
            kFalse, [text](std::string_view word) { return absl::EqualsIgnoreCase(text, word); });
      });
    case TypeId::kFloat:
      return Map(to, input, [](std::string_view text) { return ParseFloat(text); });
    case TypeId::kDouble:
      return Map(to, input, [](std::string_view text) { return ParseDouble(text); });
    case TypeId::kDecimal:
      return MapToDecimal<std::string_view>(
          input, to, [&to](std::string_view text) { return ParseDecimal(text, to); });
    case TypeId::kDate:
      return Map(to, input, [](std::string_view text) { return ParseDate(text); });
    case TypeId::kTimestamp:
      return Map(to, input, [](std::string_view text) { return ParseLooseTimestamp(text); });
    case TypeId::kTimestampLocal:
      return Map(to, input, [&zone = TimeZone::Of(to)](std::string_view text) {
        return ParseInstant(text, zone);
      });
    case TypeId::kIntervalYearMonth:
      return Map(to, input, [](std::string_view text) { return ParseMonths(text); });
    case TypeId::kIntervalDayTime:
      return Map(to, input, [](std::string_view text) { return ParseDuration(text); });
    case TypeId::kBinary:
      return input.As(to);
    default:
      return ParseFields(
          Map(TypeId::kString, input, [](std::string_view text) { return TrimBlanks(text); }), to);
  }
}

Vector CastToTimestamp(const Vector& input) {
  const Type& from = input.type();
  if (from.id == TypeId::kDecimal || from.physical() == Physical::kDouble) {
    return Map(TypeId::kTimestamp, Cast(input, SecondsType()),
               [](Int128 nanos) { return ValidTimestamp(nanos); });
  }
  const Int128 unit = from.id == TypeId::kDate ? kNanosPerDay : kNanosPerMilli;
  return Map(TypeId::kTimestamp, input,
             [unit](int64_t count) { return ValidTimestamp(count * unit); });
}

Vector CastFromTimestamp(const Vector& input, const Type& to) {
  if (to.id == TypeId::kDate) return Map(to, input, [](Int128 nanos) { return DateOf(nanos); });
  if (!to.is_integer()) return Cast(input.As(SecondsType()), to);
  return Map(to, input, [range = Wrapper(to)](Int128 nanos) {
    const int64_t seconds = SecondsOf(nanos);
    return Checked<int64_t>{seconds, range.Holds(seconds)};
  });
}

Vector CastToInstant(const Vector& input, const Type& to) {
  return Map(to, Cast(input, TypeId::kTimestamp), [&zone = TimeZone::Of(to)](Int128 local) {
    return std::optional(zone.ToInstant(local));
  });
}

Vector CastFromInstant(const Vector& input, const Type& to) {
  const TimeZone& zone = TimeZone::Of(input.type());
  return Cast(
      Map(TypeId::kTimestamp, input, [&zone](Int128 instant) { return zone.ToLocal(instant); }),
      to);
}

Vector CastNested(const Vector& input, const Type& to) {
  Unnested parts = Unnest(input);
  for (size_t i = 0; i < parts.children.size(); ++i) {
    parts.children[i] = Cast(parts.children[i], to.field(i));
  }
  return Nest(to, parts, input.size(), input.nulls());
}

Vector CastFromFloating(const Vector& input, const Type& to) {
  switch (to.id) {
    case TypeId::kBoolean:
      return Map(to, input, [](double value) { return value != 0; });
    case TypeId::kDouble:
      return input.As(to);
    case TypeId::kFloat:
      return Map(to, input, [](double value) -> double { return static_cast<float>(value); });
    case TypeId::kDecimal:
      return MapToDecimal<double>(
          input, to, [&](double value) { return FloatingToDecimal(value, input.type().id, to); });
    case TypeId::kBigInt:
      return Map(to, input, [](double value) { return Saturate<int64_t>(value); });
    default:
      return Map(to, input,
                 [wrap = Wrapper(to)](double value) { return wrap(Saturate<int32_t>(value)); });
  }
}

// The rest convert from booleans, integers and decimals, which all are scaled integers.

template <typename In>
Vector RoundDecimals(const Vector& input, const Type& to) {
  const int scale = input.type().scale;
  const int dropped = scale - to.scale;
  const auto unit =
      static_cast<int64_t>(kPowersOfTen[std::min(dropped, Type::kMaxNarrowPrecision)]);
  // Below this, the result fits and 64 bits are enough to find it.
  const Int128 small =
      dropped > Type::kMaxNarrowPrecision
          ? 0
          : kPowersOfTen[std::min(to.precision + dropped, Type::kMaxNarrowPrecision)] - unit;
  return WithExact(to, [&]<typename Out>(Out) {
    return Map(to, input, [=](In value) -> std::optional<Out> {
      if (value >= small || value <= -small) return Rescale(value, scale, to);
      return (static_cast<int64_t>(value) + (value < 0 ? -unit : unit) / 2) / unit;
    });
  });
}

Vector CastExactToDecimal(const Vector& input, const Type& to) {
  const Type from = DecimalTypeOf(input.type());
  const bool always_fits =
      to.scale >= from.scale && to.precision - to.scale >= from.precision - from.scale;
  if (always_fits && to.scale == from.scale && to.physical() == input.type().physical()) {
    return input.As(to);
  }
  return WithExact(input.type(), [&]<typename In>(In) {
    if (to.scale < from.scale) return RoundDecimals<In>(input, to);
    return WithExact(to, [&]<typename Out>(Out) {
      // Unsigned, because the product overflows where the value does not fit.
      using Factor = std::conditional_t<std::is_same_v<Out, Int128>, UInt128, uint64_t>;
      using Limit = decltype(In{} + Out{});
      const int shift = to.scale - from.scale;
      if (always_fits && shift == 0)
        return Map(to, input, [](In v) { return static_cast<Out>(v); });
      const auto factor = static_cast<Factor>(kPowersOfTen[shift]);
      const auto limit = static_cast<Limit>(kPowersOfTen[to.precision - shift]);
      return Map(to, input, [factor, limit](In value) {
        return Checked<Out>{static_cast<Out>(static_cast<Factor>(value) * factor),
                            static_cast<bool>((value < limit) & (value > -limit))};
      });
    });
  });
}

Vector CastExactToFloating(const Vector& input, const Type& to) {
  const Type& from = input.type();
  if (from.id != TypeId::kDecimal) {
    if (to.id == TypeId::kDouble) return Map(to, input, [](int64_t v) { return ToDouble(v); });
    return Map(to, input, [](int64_t value) -> double { return static_cast<float>(value); });
  }
  if (to.id == TypeId::kDouble && from.precision <= std::numeric_limits<double>::digits10) {
    return Map(to, input, [unit = static_cast<double>(kPowersOfTen[from.scale])](int64_t value) {
      return ToDouble(value) / unit;
    });
  }
  return WithExact(from, [&]<typename In>(In) {
    return Map(to, input, [&](In value) {
      return std::optional(DecimalToFloating(value, from.scale, to.id));
    });
  });
}

Vector CastExactToInteger(const Vector& input, const Type& to) {
  const Type& from = input.type();
  const Wrapper wrap(to);
  if (from.id != TypeId::kDecimal) {
    if (from.id < to.id) return input.As(to);
    return Map(to, input, [wrap](int64_t value) { return wrap(value); });
  }
  return WithExact(from, [&]<typename In>(In) {
    return Map(to, input, [wrap, unit = static_cast<In>(kPowersOfTen[from.scale])](In value) {
      const int64_t whole = wrap(static_cast<uint64_t>(value / unit));
      return Checked<int64_t>{whole, whole == value / unit};
    });
  });
}

}  // namespace

bool CanCast(const Type& from, const Type& to) {
  if (from == to || from.id == TypeId::kVoid) return true;
  if (from.is_nested() || to.is_nested()) {
    return from.id == to.id &&
           std::ranges::equal(*from.fields, *to.fields, CanCast, &Field::type, &Field::type);
  }
  if (to.id == TypeId::kVoid) return false;
  if (from.is_text() || to.is_text()) return true;
  if (from.is_interval() || to.is_interval()) return false;
  if (from.id == TypeId::kTimestampLocal || to.id == TypeId::kTimestampLocal) {
    return from.is_time() && to.is_time();
  }
  if (from.id == TypeId::kBinary || to.id == TypeId::kBinary) return false;
  return to.id != TypeId::kDate || from.id == TypeId::kTimestamp;
}

Vector Cast(const Vector& input, const Type& to) {
  const Type& from = input.type();
  if (from == to) return input;
  if (from.id == TypeId::kVoid) return Vector::Repeat(to, {}, input.size());
  if (to.is_nested()) return CastNested(input, to);
  if (to.is_text()) return CastToText(input, to);
  if (from.is_text()) return CastFromText(input, to);
  if (to.id == TypeId::kTimestampLocal) return CastToInstant(input, to);
  if (from.id == TypeId::kTimestampLocal) return CastFromInstant(input, to);
  if (to.id == TypeId::kTimestamp) return CastToTimestamp(input);
  if (from.id == TypeId::kTimestamp) return CastFromTimestamp(input, to);
  if (from.id == TypeId::kDate) return Vector::Repeat(to, {}, input.size());
  if (from.physical() == Physical::kDouble) return CastFromFloating(input, to);
  if (to.id == TypeId::kDecimal) return CastExactToDecimal(input, to);
  if (to.physical() == Physical::kDouble) return CastExactToFloating(input, to);
  if (to.is_integer()) return CastExactToInteger(input, to);
  return WithExact(
      from, [&]<typename In>(In) { return Map(to, input, [](In value) { return value != 0; }); });
}

}  // namespace colonnade
