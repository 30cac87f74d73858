#include "sql/parse/literals.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <limits>

#include "sql/parse/statement_error.h"
#include "types/calendar.h"
#include "types/cast.h"
#include "types/decimal.h"
#include "types/text.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

// Reads all of `digits`.
template <typename T>
std::optional<T> ReadInteger(std::string_view digits, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

// Reads the \uXXXX that `text` starts with.
std::optional<uint32_t> ReadCodeUnit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  return ReadInteger<uint32_t>(text.substr(2, 4), 16);
}

// Appends the escape that `text` starts with, and returns its length.
size_t AppendEscape(std::string& out, std::string_view text) {
  if (const auto unit = ReadCodeUnit(text)) {
    const uint32_t low = ReadCodeUnit(text.substr(6)).value_or(0);
    if (*unit >> 10 == 0x36 && low >> 10 == 0x37) {
      AppendCodePoint(out, 0x10000 + ((*unit & 0x3FF) << 10) + (low & 0x3FF));
      return 12;
    }
    AppendCodePoint(out, *unit >> 11 == 0x1B ? '?' : *unit);  // Half a surrogate pair, as in Java.
    return 6;
  }
  if (const auto byte = ReadInteger<uint32_t>(text.substr(1, 3), 8);
      byte && text.size() >= 4 && *byte < 0x80) {
    out += static_cast<char>(*byte);
    return 4;
  }
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::string_view kBytes("\0\b\n\r\t\x1A", kLetters.size());
  if (text[1] == '%' || text[1] == '_') out += '\\';  // Left for LIKE.
  const size_t known = kLetters.find(text[1]);
  out += known < kBytes.size() ? kBytes[known] : text[1];
  return 2;
}

ast::Expr Literal(Value value, Type type, size_t offset) {
  return {.offset = offset, .type = std::move(type), .value = std::move(value)};
}

ast::Expr CastText(std::string_view text, const Type& type, size_t offset) {
  const Vector input = Vector::Repeat(TypeId::kString, std::string(text), 1);
  return Literal(Cast(input, type).Get(0), type, offset);
}

// The smallest decimal type that holds `number`, with any digits past the 38th rounded away.
std::optional<Type> DecimalTypeOf(std::string_view number) {
  const size_t e = std::min(number.find_first_of("eE"), number.size());
  std::string_view exponent_text = number.substr(std::min(e + 1, number.size()));
  if (exponent_text.starts_with('+')) exponent_text.remove_prefix(1);
  const std::optional<int> exponent = e == number.size() ? 0 : ReadInteger<int>(exponent_text);
  if (!exponent) return std::nullopt;

  std::string digits(number.substr(0, e));
  const size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return Type::Decimal(1, 0);
  const int64_t shifted_point = static_cast<int64_t>(point) + *exponent;
  const int64_t whole = std::max<int64_t>(shifted_point - static_cast<int64_t>(first), 0);
  if (whole > Type::kMaxPrecision) return std::nullopt;
  const int64_t fraction = static_cast<int64_t>(digits.find_last_not_of('0')) + 1 - shifted_point;
  const int64_t scale = std::clamp<int64_t>(fraction, 0, Type::kMaxPrecision - whole);
  return Type::Decimal(static_cast<int>(whole + scale), static_cast<int>(scale));
}

ast::Expr DecimalParameter(std::string_view text, size_t offset) {
  const std::string_view number = text.substr(text.starts_with('-') ? 1 : 0);
  const std::optional<Type> type = DecimalTypeOf(number);
  // No digit may be rounded away.
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase(digits, '.');
  const size_t first = digits.find_first_not_of('0');
  const size_t needed = first == digits.npos ? 0 : digits.find_last_not_of('0') + 1 - first;
  const std::optional<Int128> value = type ? ParseDecimal(text, *type) : std::nullopt;
  if (!value || digits.find_first_not_of("0123456789") != digits.npos ||
      (needed > 0 && (needed > Type::kMaxPrecision || FitsPrecision(*value, needed - 1)))) {
    FailAt(offset, ErrorCode::kInvalid, "'{:.60}' is not a decimal of up to {} digits", text,
           Type::kMaxPrecision);
  }
  return CastText(text, *type, offset);
}

ast::Expr TimeParameter(const MicroTimestamp& parameter, size_t offset) {
  const auto nanos = ValidTimestamp(Int128{parameter.time.time_since_epoch().count()} * 1000);
  if (!nanos) FailAt(offset, ErrorCode::kInvalid, "A TIMESTAMP lies in the years 1 to 9999");
  return Literal(*nanos, parameter.in_utc ? TypeId::kTimestampLocal : TypeId::kTimestamp, offset);
}

template <typename T>
ast::Expr SuffixedInteger(const Token& token, const Type& type) {
  const auto value = ReadInteger<T>(token.text.substr(0, token.text.size() - 1));
  if (!value) {
    FailAt(token.offset, ErrorCode::kInvalid, "{:.40} is not a valid {}", token.text,
           type.ToString());
  }
  return Literal(int64_t{*value}, type, token.offset);
}

}  // namespace

void AppendUnescaped(std::string& out, std::string_view token) {
  std::string_view rest = token.substr(1, token.size() - 2);
  for (size_t slash = 0; (slash = rest.find('\\')) != std::string_view::npos;) {
    out += rest.substr(0, slash);
    rest.remove_prefix(slash + AppendEscape(out, rest.substr(slash)));
  }
  out += rest;
}

std::string QuoteString(std::string_view bytes) {
  std::string out = "'";
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    const bool opens_variable = c == '{' && i > 0 && bytes[i - 1] == '$';
    if (c == '\t' || c == '\n') {
      out += c == '\t' ? "\\t" : "\\n";
    } else if (static_cast<uint8_t>(c) < ' ') {
      fmt::format_to(std::back_inserter(out), "\\{:03o}", static_cast<int>(c));
    } else {
      if (c == '\'' || c == '\\' || opens_variable) out += '\\';
      out += c;
    }
  }
  return out + "'";
}

std::string QuoteName(std::string_view name) {
  std::string out = "`";
  for (const char c : name) out.append(c == '`' ? 2 : 1, c);
  return out + "`";
}

std::optional<ast::Values::Cell> ReadPlainNumber(std::string_view token) {
  ast::Values::Cell cell{.kind = ast::Values::Cell::Kind::kNumber};
  int digits = 0;
  for (const char c : token) {
    if (c == '.') {
      cell.is_decimal = true;
      continue;
    }
    if (c < '0' || c > '9' || ++digits > Type::kMaxNarrowPrecision) return std::nullopt;
    cell.number = cell.number * 10 + (c - '0');
    if (cell.is_decimal) ++cell.scale;
  }
  for (; cell.scale > 0 && cell.number % 10 == 0; --cell.scale) cell.number /= 10;
  return cell;
}

ast::Expr PlainNumberLiteral(const ast::Values::Cell& number, size_t offset) {
  const int64_t magnitude = std::abs(number.number);
  if (!number.is_decimal) {
    const bool fits_int = magnitude <= std::numeric_limits<int32_t>::max();
    return Literal(number.number, fits_int ? TypeId::kInt : TypeId::kBigInt, offset);
  }
  int digits = 1;
  for (int64_t rest = magnitude; rest >= 10; rest /= 10) ++digits;
  return Literal(number.number, Type::Decimal(std::max<int>(digits, number.scale), number.scale),
                 offset);
}

ast::Expr NumberLiteral(const Token& token) {
  const std::string_view text = token.text;
  if (const auto plain = ReadPlainNumber(text)) return PlainNumberLiteral(*plain, token.offset);
  if (text.size() > 2 && SameName(text.substr(text.size() - 2), "bd")) {
    const std::string_view number = text.substr(0, text.size() - 2);
    const std::optional<Type> type = DecimalTypeOf(number);
    return type ? CastText(number, *type, token.offset)
                : Literal({}, Type::Decimal(1, 0), token.offset);
  }
  switch (absl::ascii_tolower(text.back())) {
    case 'y':
      return SuffixedInteger<int8_t>(token, TypeId::kTinyInt);
    case 's':
      return SuffixedInteger<int16_t>(token, TypeId::kSmallInt);
    case 'l':
      return SuffixedInteger<int64_t>(token, TypeId::kBigInt);
    case 'd':
      return CastText(text.substr(0, text.size() - 1), TypeId::kDouble, token.offset);
    case 'f':
      return CastText(text.substr(0, text.size() - 1), TypeId::kFloat, token.offset);
    default:
      break;
  }
  if (const auto value = ReadInteger<int64_t>(text)) {
    return Literal(*value, TypeId::kBigInt, token.offset);
  }
  const bool has_exponent = text.find_first_of("eE") != std::string_view::npos;
  const std::optional<Type> decimal = has_exponent ? std::nullopt : DecimalTypeOf(text);
  return CastText(text, decimal.value_or(TypeId::kDouble), token.offset);
}

ast::Expr TypedLiteral(const Type& type, const std::string& text, size_t offset) {
  // CAST would drop a time that it cannot read.
  const std::string plain(type.id == TypeId::kTimestamp ? WithoutZone(text) : text);
  ast::Expr literal =
      Literal(ParseFields(Vector::Repeat(TypeId::kString, plain, 1), type).Get(0), type, offset);
  if (std::holds_alternative<std::monostate>(literal.value)) {
    FailAt(offset, ErrorCode::kInvalid, "'{:.40}' is not a valid {}. Write it as {}", text,
           type.ToString(), type.id == TypeId::kDate ? "2024-01-31" : "2024-01-31 23:59:59");
  }
  return literal;
}

ast::Expr ParameterLiteral(const Parameter& parameter, size_t offset) {
  ast::Expr literal = std::visit(
      [&]<typename T>(const T& value) -> ast::Expr {
        if constexpr (std::is_same_v<T, bool>) {
          return Literal(int64_t{value}, TypeId::kBoolean, offset);
        } else if constexpr (std::is_same_v<T, int64_t>) {
          return Literal(value, std::in_range<int32_t>(value) ? TypeId::kInt : TypeId::kBigInt,
                         offset);
        } else if constexpr (std::is_same_v<T, double>) {
          return Literal(value, TypeId::kDouble, offset);
        } else if constexpr (std::is_same_v<T, std::string>) {
          return Literal(value, TypeId::kString, offset);
        } else if constexpr (std::is_same_v<T, Binary>) {
          return Literal(value.bytes, TypeId::kBinary, offset);
        } else if constexpr (std::is_same_v<T, std::chrono::sys_days>) {
          const std::optional<int64_t> date = ValidDate(value.time_since_epoch().count());
          if (!date) FailAt(offset, ErrorCode::kInvalid, "A DATE lies in the years 1 to 9999");
          return Literal(*date, TypeId::kDate, offset);
        } else if constexpr (std::is_same_v<T, Timestamp>) {
          return Literal(Int128{value.time_since_epoch().count()}, TypeId::kTimestamp, offset);
        } else if constexpr (std::is_same_v<T, MicroTimestamp>) {
          return TimeParameter(value, offset);
        } else if constexpr (std::is_same_v<T, DecimalText>) {
          return DecimalParameter(value.text, offset);
        } else if constexpr (std::is_same_v<T, std::chrono::nanoseconds>) {
          return Literal(Int128{value.count()}, TypeId::kIntervalDayTime, offset);
        } else {
          return {.offset = offset};
        }
      },
      parameter);
  literal.is_parameter = true;
  return literal;
}

}  // namespace colonnade
