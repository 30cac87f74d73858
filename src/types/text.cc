#include "types/text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/compile.h>

#include <algorithm>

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
  if (type.is_integer()) {
    return Map(type, fields, [range = Wrapper(type)](std::string_view text) {
      const std::optional<int64_t> value = ParseInteger(text);
      return value && range.Holds(*value) ? value : std::nullopt;
    });
  }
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
