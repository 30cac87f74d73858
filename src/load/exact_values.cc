#include "load/exact_values.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "load/text_shape.h"
#include "types/calendar.h"

namespace colonnade {
namespace {

template <typename IsExact>
std::optional<size_t> FindUnless(const Vector& fields, const Vector& values,
                                 const IsExact& is_exact) {
  const auto* texts = fields.values<std::string_view>();
  for (size_t row = 0; row < fields.size(); ++row) {
    if (!fields.IsNull(row) && (values.IsNull(row) || !is_exact(texts[row], row))) return row;
  }
  return std::nullopt;
}

bool FitsScale(std::string_view number, size_t scale) {
  size_t places = 0;
  bool after_point = false;
  for (const char byte : number) {
    places += after_point ? 1 : 0;
    after_point |= byte == '.';
    if (byte == 'e' || byte == 'E') places = scale + 1;
  }
  return places <= scale || ScaleNeeded(number) <= static_cast<int64_t>(scale);
}

}  // namespace

std::optional<size_t> FindInexact(const Vector& fields, const Vector& values) {
  const Type& type = values.type();
  if (type.is_integer() || type.id == TypeId::kDecimal) {
    return FindUnless(fields, values,
                      [&](std::string_view text, size_t) { return FitsScale(text, type.scale); });
  }
  if (type.id == TypeId::kDate) {
    return FindUnless(fields, values, [&](std::string_view text, size_t row) {
      return ParseTimestamp(text) == Int128{values.values<int64_t>()[row]} * kNanosPerDay;
    });
  }
  if (type.is_text()) {
    return FindUnless(fields, values, [&](std::string_view text, size_t row) {
      const size_t kept = values.values<std::string_view>()[row].size();
      return kept == text.size() ||
             (type.id == TypeId::kChar && text.find_first_not_of(' ', kept) == text.npos);
    });
  }
  return FindUnless(fields, values, [](std::string_view, size_t) { return true; });
}

bool AllShortIntegers(const Vector& fields) {
  return std::ranges::all_of(
      std::span(fields.values<std::string_view>(), fields.size()),
      [](std::string_view text) { return text.empty() || IsShortInteger(text); });
}

}  // namespace colonnade
