#include "columns/narrowing.h"

#include "types/text.h"

namespace colonnade {
namespace {

using segment_format::Narrowing;

// `convert` returns nothing for a value that has no integer form.
template <typename T, typename Convert>
std::optional<Vector> ToIntegers(const Vector& values, const Convert& convert) {
  Vector integers(TypeId::kBigInt, values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<int64_t> integer = values.IsNull(i) ? 0 : convert(values.values<T>()[i]);
    if (!integer) return std::nullopt;
    integers.mutable_values<int64_t>()[i] = *integer;
  }
  integers.AddNulls(values);
  return integers;
}

// The largest of a second, a millisecond, a microsecond and 1 that divides every value.
int64_t CommonUnit(const Vector& values) {
  int64_t unit = 1'000'000'000;
  for (size_t i = 0; i < values.size() && unit > 1; ++i) {
    while (!values.IsNull(i) && values.values<Int128>()[i] % unit != 0) unit /= 1000;
  }
  return unit;
}

}  // namespace

std::optional<int64_t> ParseCanonicalInteger(std::string_view text) {
  if (text == "0") return 0;
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.empty() || text.size() > 18 || text.front() == '0') return std::nullopt;
  int64_t value = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return std::nullopt;
    value = value * 10 + (digit - '0');
  }
  return negative ? -value : value;
}

Vector Narrow(const Vector& values, segment_format::ColumnHeader& header) {
  std::optional<Vector> integers;
  if (header.physical == Physical::kBytes) {
    integers = ToIntegers<std::string_view>(values, ParseCanonicalInteger);
    if (integers) header.narrowing = Narrowing::kIntegerText;
  } else if (header.physical == Physical::kWide) {
    header.unit = CommonUnit(values);
    integers = ToIntegers<Int128>(values, [&](Int128 value) -> std::optional<int64_t> {
      const Int128 scaled = value / header.unit;
      if (scaled != static_cast<int64_t>(scaled)) return std::nullopt;
      return static_cast<int64_t>(scaled);
    });
    if (integers) header.narrowing = Narrowing::kScaled;
  }
  return integers.value_or(values);
}

Vector Widen(const Vector& stored, const segment_format::ColumnHeader& header, const Type& type) {
  if (stored.type().physical() == type.physical()) return stored.As(type);
  if (header.narrowing == Narrowing::kIntegerText) return FormatFields(stored).As(type);
  Vector wide(type, stored.size());
  for (size_t i = 0; i < stored.size(); ++i) {
    wide.mutable_values<Int128>()[i] = Int128{stored.values<int64_t>()[i]} * header.unit;
  }
  wide.AddNulls(stored);
  return wide;
}

}  // namespace colonnade
