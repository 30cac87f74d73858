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
#include "types/map.h"
#include "types/number.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

[[noreturn]] void RefuseNested(const Type& type) {
  Fail(ErrorCode::kUnsupported, "Values of type {} are not supported yet", type.ToString());
}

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

}  // namespace

Vector ParseFields(const Vector& fields, const Type& type) {
  if (type.is_nested()) RefuseNested(type);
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
  std::string text;
  for (size_t row = 0; row < values.size(); ++row) {
    text.clear();
    if (!values.IsNull(row)) AppendDisplayText(text, values, row);
    result.mutable_values<std::string_view>()[row] = result.heap().Add(text);
  }
  return result;
}

void AppendDisplayText(std::string& out, const Vector& values, size_t row) {
  const Type& type = values.type();
  if (type.is_nested()) RefuseNested(type);
  switch (type.physical()) {
    case Physical::kDouble:
      AppendFloating(out, values.values<double>()[row], type.id);
      break;
    case Physical::kBytes: {
      const std::string_view text = values.values<std::string_view>()[row];
      out += text;
      if (type.id == TypeId::kChar) {
        out.append(type.length - std::min<size_t>(type.length, CountChars(text)), ' ');
      }
      break;
    }
    case Physical::kWide:
      if (type.id == TypeId::kTimestamp) {
        AppendTimestamp(out, values.values<Int128>()[row]);
      } else {
        AppendDecimal(out, values.values<Int128>()[row], type.scale);
      }
      break;
    case Physical::kInt: {
      const int64_t value = values.values<int64_t>()[row];
      if (type.id == TypeId::kBoolean) {
        out += value != 0 ? "true" : "false";
      } else if (type.id == TypeId::kDate) {
        AppendDate(out, value);
      } else if (type.scale != 0) {
        AppendDecimal(out, value, type.scale);
      } else {
        const fmt::format_int digits(value);
        out.append(digits.data(), digits.size());
      }
    }
  }
}

}  // namespace colonnade
