#include "types/decimal.h"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "types/number.h"

namespace colonnade {
namespace {

// Reads a short number that needs no rounding and fits, as most do. Fails for any other.
bool ReadPlainDecimal(std::string_view text, const Type& to, Int128& result) {
  if (text.empty() || text.size() > Type::kMaxNarrowPrecision) return false;
  const bool negative = text.front() == '-';
  text.remove_prefix(negative ? 1 : 0);
  int64_t value = 0;
  int point = -1;
  int digits = 0;
  for (const char c : text) {
    if (IsDigit(c)) {
      value = value * 10 + (c - '0');
      ++digits;
    } else if (c == '.' && point < 0) {
      point = digits;
    } else {
      return false;
    }
  }
  const int zeros = to.scale - (point < 0 ? 0 : digits - point);
  if (digits == 0 || zeros < 0 || digits + zeros > to.precision) return false;
  result = (negative ? -value : value) * kPowersOfTen[zeros];
  return true;
}

}  // namespace

Type DecimalTypeOf(const Type& exact) {
  switch (exact.id) {
    case TypeId::kDecimal:
      return exact;
    case TypeId::kBigInt:
      return Type::Decimal(19, 0);
    case TypeId::kInt:
      return Type::Decimal(10, 0);
    case TypeId::kSmallInt:
      return Type::Decimal(5, 0);
    default:
      return Type::Decimal(3, 0);
  }
}

std::optional<Int128> Rescale(Int128 value, int scale, const Type& to) {
  if (scale > to.scale) {
    value = DivideRounded(value, kPowersOfTen[scale - to.scale]);
  } else if (__builtin_mul_overflow(value, kPowersOfTen[to.scale - scale], &value)) {
    return std::nullopt;
  }
  return FitsPrecision(value, to.precision) ? std::optional(value) : std::nullopt;
}

std::optional<Int128> ParseDecimal(std::string_view text, const Type& to) {
  if (Int128 plain = 0; ReadPlainDecimal(text, to, plain)) return plain;
  text = TrimBlanks(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const auto take_digits = [&text] {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
    text.remove_prefix(digits.size());
    return digits;
  };
  const std::string_view whole = take_digits();
  if (text.starts_with('.')) text.remove_prefix(1);
  const std::string_view fraction = take_digits();
  if (whole.empty() && fraction.empty()) return std::nullopt;

  // How many of the digits lie before the result's last place. The next one rounds.
  int64_t kept = std::ssize(whole) + to.scale;
  if (!text.empty()) {
    if ((text.front() | 0x20) != 'e' || text.find('.') != std::string_view::npos) {
      return std::nullopt;
    }
    const std::optional<int64_t> exponent = ParseInteger(text.substr(1));
    if (!exponent || !Wrapper(TypeId::kInt).Holds(*exponent)) return std::nullopt;
    kept += *exponent;
  }
  const int64_t count = std::ssize(whole) + std::ssize(fraction);
  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= count) return 0;
    return (i < std::ssize(whole) ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  Int128 value = 0;
  for (int64_t i = 0; i < kept && (i < count || value != 0); ++i) {
    if (value >= kPowersOfTen[to.precision - 1]) return std::nullopt;
    value = value * 10 + digit(i);
  }
  if (digit(kept) >= 5) ++value;
  if (!FitsPrecision(value, to.precision)) return std::nullopt;
  return negative ? -value : value;
}

std::optional<int64_t> RoundIfClear(double value, int scale) {
  if (scale < 0 || scale > Type::kMaxNarrowPrecision) return std::nullopt;
  // Well away from a half, the error of scaling cannot change the outcome.
  const double scaled = value * static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
  if (!(std::abs(scaled) < 1e12)) return std::nullopt;
  const auto nearest = static_cast<int64_t>(scaled + std::copysign(0.5, scaled));
  return std::abs(scaled - static_cast<double>(nearest)) < 0.499 ? std::optional(nearest)
                                                                 : std::nullopt;
}

std::optional<Int128> FloatingToDecimal(double value, TypeId from, const Type& to) {
  if (const auto clear = from == TypeId::kDouble ? RoundIfClear(value, to.scale) : std::nullopt) {
    return FitsPrecision(*clear, to.precision) ? std::optional<Int128>(*clear) : std::nullopt;
  }
  std::string text;
  AppendFloating(text, value, from);
  return ParseDecimal(text, to);
}

double DecimalToFloating(Int128 value, int scale, TypeId to) {
  // Both operands are exact, so the division rounds correctly.
  if (to == TypeId::kDouble && FitsPrecision(value, 15) && scale <= Type::kMaxNarrowPrecision) {
    return ToDouble(static_cast<int64_t>(value)) /
           ToDouble(static_cast<int64_t>(kPowersOfTen[scale]));
  }
  if (to == TypeId::kDouble && scale == 0) return static_cast<double>(value);
  std::string text;
  AppendDecimal(text, value, scale);
  return (to == TypeId::kFloat ? ParseFloat(text) : ParseDouble(text)).value_or(0);
}

void AppendDecimal(std::string& out, Int128 value, int scale) {
  if (value < 0) out += '-';
  std::array<char, 40> buffer;
  const Int128 magnitude = value < 0 ? -value : value;
  const char* end =
      FitsPrecision(value, Type::kMaxNarrowPrecision)
          ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), static_cast<uint64_t>(magnitude))
          : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), magnitude);
  const auto count = static_cast<int>(end - buffer.data());
  const int whole = std::max(count - scale, 0);
  out.append(whole > 0 ? buffer.data() : "0", std::max(whole, 1));
  if (scale == 0) return;
  out += '.';
  if (count < scale) out.append(scale - count, '0');
  out.append(buffer.data() + whole, count - whole);
}

void AppendShortDecimal(std::string& out, Int128 value, int scale) {
  AppendDecimal(out, value, scale);
  if (scale == 0) return;
  out.erase(out.find_last_not_of('0') + 1);
  if (out.back() == '.') out.pop_back();
}

}  // namespace colonnade
