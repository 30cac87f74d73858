#include "types/text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/compile.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "types/calendar.h"
#include "types/cast.h"
#include "types/decimal.h"
#include "types/interval.h"
#include "types/map.h"
#include "types/nested.h"
#include "types/number.h"
#include "types/time_zone.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

// Returns 1 to 8 bytes in the low end of a word, reading none beyond them.
uint64_t LoadBytes(const char* bytes, size_t count) {
  if (count < 4) {
    const auto placed = [bytes](size_t i) {
      return uint64_t{static_cast<uint8_t>(bytes[i])} << 8 * i;
    };
    return placed(0) | placed(count / 2) | placed(count - 1);
  }
  uint32_t first = 0;
  uint32_t last = 0;
  std::memcpy(&first, bytes, 4);
  std::memcpy(&last, bytes + count - 4, 4);
  return first | uint64_t{last} << 8 * (count - 4);
}

// Reads 1 to 8 digits at once. Sets bits of `faults` if any is not a digit.
uint64_t ReadDigits(const char* text, size_t count, uint64_t& faults) {
  uint64_t digits = (LoadBytes(text, count) ^ 0x3030303030303030) << 8 * (8 - count);
  faults |= (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
  // Neighbours are joined in pairs, then fours, then all eight.
  digits = (digits * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
  digits = (digits * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
  return (digits * (uint64_t{10000} << 32 | 1)) >> 32;
}

// A plain number of up to 16 digits takes no branch for each digit, and none for its sign.
[[gnu::flatten]] Vector ParseIntegers(const Vector& fields, const Type& type) {
  Vector result(type, fields.size());
  result.AddNulls(fields);
  const Wrapper range(type);
  const auto* in = fields.values<std::string_view>();
  auto* out = result.mutable_values<int64_t>();
  for (size_t i = 0, rows = fields.size(); i < rows; ++i) {
    const std::string_view text = in[i];
    const size_t sign = !text.empty() && text.front() == '-' ? 1 : 0;
    const char* digits = text.data() + sign;
    const size_t count = text.size() - sign;
    uint64_t faults = count == 0 || count > 16 ? 1 : 0;
    uint64_t value = 0;
    if (faults == 0 && count <= 8) {
      value = ReadDigits(digits, count, faults);
    } else if (faults == 0) {
      value = ReadDigits(digits, count - 8, faults) * 100'000'000 +
              ReadDigits(digits + count - 8, 8, faults);
    }
    out[i] = static_cast<int64_t>((value ^ -sign) + sign);
    if (faults != 0 || !range.Holds(out[i])) [[unlikely]] {
      const std::optional<int64_t> other = ParseInteger(text);
      out[i] = other.value_or(0);
      if (!other || !range.Holds(*other)) result.mutable_nulls()[i] = 1;
    }
  }
  return result;
}

Vector FormatIntegers(const Vector& values) {
  constexpr size_t kMaxChars = 20;
  Vector result(TypeId::kString, values.size());
  result.AddNulls(values);
  const auto* in = values.values<int64_t>();
  auto* out = result.mutable_values<std::string_view>();
  // Space is taken a block at a time, so that no value needs measuring or copying.
  const size_t block = std::min<size_t>(values.size() * kMaxChars, 4096);
  char* next = nullptr;
  const char* limit = nullptr;
  for (size_t i = 0, rows = values.size(); i < rows; ++i) {
    if (static_cast<size_t>(limit - next) < kMaxChars) {
      next = result.heap().Allocate(block);
      limit = next + block;
    }
    char* end = fmt::format_to(next, FMT_COMPILE("{}"), in[i]);
    out[i] = {next, end};
    next = end;
  }
  return result;
}

// A value of any type that is held as an integer.
void AppendIntegerText(std::string& out, const Type& type, Int128 value) {
  const auto narrow = static_cast<int64_t>(value);
  switch (type.id) {
    case TypeId::kBoolean:
      out += narrow != 0 ? "true" : "false";
      break;
    case TypeId::kDecimal:
      AppendDecimal(out, value, type.scale);
      break;
    case TypeId::kDate:
      AppendDate(out, narrow);
      break;
    case TypeId::kTimestamp:
      AppendTimestamp(out, value);
      break;
    case TypeId::kTimestampLocal:
      AppendInstant(out, value, TimeZone::Of(type));
      break;
    case TypeId::kIntervalYearMonth:
      AppendMonths(out, narrow);
      break;
    case TypeId::kIntervalDayTime:
      AppendDuration(out, value);
      break;
    default:
      const fmt::format_int digits(narrow);
      out.append(digits.data(), digits.size());
  }
}

void AppendPadding(std::string& out, const Type& type, std::string_view text) {
  if (type.id != TypeId::kChar) return;
  out.append(type.length - std::min<size_t>(type.length, CountChars(text)), ' ');
}

void AppendNestedText(std::string& out, const Type& type, std::string_view value);

void AppendItemText(std::string& out, const Type& type, Item item) {
  std::string scratch;
  if (item == kNullItem) {
    out += "null";
  } else if (type.is_nested()) {
    AppendNestedText(out, type, NestedOf(item));
  } else if (type.is_text()) {
    const std::string_view text = TextOf(item, scratch);
    AppendJsonString(out, text);
    out.pop_back();
    AppendPadding(out, type, text);
    out += '"';
  } else if (type.id == TypeId::kBinary) {
    out += TextOf(item, scratch);
  } else if (type.physical() == Physical::kDouble) {
    AppendFloating(out, FloatingOf(item), type.id);
  } else if (type.id == TypeId::kDecimal) {
    AppendShortDecimal(out, IntegerOf(item), type.scale);
  } else {
    if (type.is_time()) out += '"';
    AppendIntegerText(out, type, IntegerOf(item));
    if (type.is_time()) out += '"';
  }
}

// JSON, but for keys, binaries and intervals that have no quotes.
void AppendNestedText(std::string& out, const Type& type, std::string_view value) {
  out += type.id == TypeId::kArray ? '[' : '{';
  if (type.id == TypeId::kStruct) {
    for (const Field& field : *type.fields) {
      if (&field != type.fields->data()) out += ',';
      AppendJsonString(out, field.name);
      out += ':';
      AppendItemText(out, field.type, TakeItem(value));
    }
  } else if (type.id == TypeId::kUnion) {
    const auto tag = static_cast<size_t>(IntegerOf(TakeItem(value)));
    out += fmt::format("{}:", tag);
    AppendItemText(out, type.fields->at(tag).type, TakeItem(value));
  } else {
    for (size_t i = 0; !value.empty(); ++i) {
      const size_t field = i % type.fields->size();
      if (i > 0) out += field == 0 ? ',' : ':';
      AppendItemText(out, type.field(field), TakeItem(value));
    }
  }
  out += type.id == TypeId::kArray ? ']' : '}';
}

}  // namespace

Vector ParseFields(const Vector& fields, const Type& type) {
  if (type.is_nested()) {
    Fail(ErrorCode::kUnsupported, "A {} cannot be read from one plain field", type.ToString());
  }
  if (type.is_integer()) return ParseIntegers(fields, type);
  if (type.id == TypeId::kBoolean) {
    return Map(type, fields, [](std::string_view text) -> std::optional<bool> {
      if (absl::EqualsIgnoreCase(text, "true")) return true;
      if (absl::EqualsIgnoreCase(text, "false")) return false;
      return std::nullopt;
    });
  }
  if (type.id == TypeId::kBinary) {
    // As in Hive, a field that is not base64 stands for its own bytes.
    return Map(type, fields, [](std::string_view text) {
      std::string bytes;
      return absl::Base64Unescape(text, &bytes) ? bytes : std::string(text);
    });
  }
  if (type.id == TypeId::kTimestamp) {
    return Map(type, fields, [](std::string_view text) { return ParseTimestamp(text); });
  }
  if (type.id == TypeId::kDate) {
    // Unlike in CAST, only a time may follow.
    return Map(type, fields, [](std::string_view text) {
      text = TrimBlanks(text);
      const auto* end = std::ranges::find_if(text, [](char c) { return !IsDigit(c) && c != '-'; });
      const bool is_plain = end == text.end() || *end == ' ' || *end == 'T';
      return is_plain ? ParseDate(text) : std::nullopt;
    });
  }
  if (type.id == TypeId::kVoid) return Vector::Repeat(type, {}, fields.size());
  return Cast(fields, type);
}

Vector FormatFields(const Vector& values) {
  const Type& type = values.type();
  if (type.is_integer()) return FormatIntegers(values);
  if (type.id == TypeId::kString || type.id == TypeId::kVarchar) return values.As(TypeId::kString);
  if (type.id == TypeId::kBinary) {
    return Map(TypeId::kString, values,
               [](std::string_view bytes) { return absl::Base64Escape(bytes); });
  }
  Vector result(TypeId::kString, values.size());
  result.AddNulls(values);
  WriteRows(result, [&values](std::string& out, size_t row) {
    AppendDisplayText(out, values, row);
    return true;
  });
  return result;
}

void AppendDisplayText(std::string& out, const Vector& values, size_t row) {
  const Type& type = values.type();
  const Physical physical = type.physical();
  if (physical == Physical::kInt) {
    AppendIntegerText(out, type, values.values<int64_t>()[row]);
  } else if (physical == Physical::kWide) {
    AppendIntegerText(out, type, values.values<Int128>()[row]);
  } else if (physical == Physical::kDouble) {
    AppendFloating(out, values.values<double>()[row], type.id);
  } else if (type.is_nested()) {
    AppendNestedText(out, type, values.values<std::string_view>()[row]);
  } else {
    out += values.values<std::string_view>()[row];
    AppendPadding(out, type, values.values<std::string_view>()[row]);
  }
}

void AppendJsonString(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  out += '"';
  for (const char c : text) {
    if (static_cast<uint8_t>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const size_t known = kEscaped.find(c); known != std::string_view::npos) {
      out += {'\\', kEscapes[known]};
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", int{c});
    }
  }
  out += '"';
}

}  // namespace colonnade
