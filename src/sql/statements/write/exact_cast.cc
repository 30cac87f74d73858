#include "sql/statements/write/exact_cast.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"
#include "load/exact_values.h"
#include "sql/parse/names.h"
#include "types/calendar.h"
#include "types/cast.h"
#include "types/decimal.h"
#include "types/nested.h"
#include "types/text.h"

namespace colonnade {
namespace {

std::string ShownValue(const Vector& values, size_t row) {
  std::string text;
  AppendDisplayText(text, values, row);
  return fmt::format("{:?}", text.substr(0, 100));
}

[[noreturn]] void RefuseInexact(const Vector& values, size_t row, const Type& to) {
  Fail(ErrorCode::kInvalid, "the value {} does not fit the type {} exactly",
       ShownValue(values, row), to.ToString());
}

// Whether `copy` still has the value of that row.
bool KeepsValue(const Vector& values, const Vector& copy, size_t row) {
  if (values.IsNull(row) || copy.IsNull(row)) return values.IsNull(row);
  return WithPhysical(values.type().physical(), [&]<typename T>(T) {
    return SqlEqual(values.values<T>()[row], copy.values<T>()[row]);
  });
}

// The place in `from` of the field that fills one of `to`.
std::optional<size_t> SourceField(const Type& from, const Type& to, size_t field) {
  if (to.id != TypeId::kStruct) return field;
  for (size_t i = 0; i < from.fields->size(); ++i) {
    if (SameName((*from.fields)[i].name, (*to.fields)[field].name)) return i;
  }
  return std::nullopt;
}

bool CanCastExactly(const Type& from, const Type& to) {
  if (from == to || from.id == TypeId::kVoid) return true;
  if (from.is_nested() || to.is_nested()) {
    if (from.id != to.id || from.id == TypeId::kUnion) return false;
    size_t used = 0;
    for (size_t i = 0; i < to.fields->size(); ++i) {
      const std::optional<size_t> source = SourceField(from, to, i);
      if (source && CanCastExactly(from.field(*source), to.field(i))) ++used;
    }
    return used == from.fields->size();
  }
  return CanCast(from, to) && (from.is_text() || to.is_text() || from.is_time() == to.is_time());
}

Vector ExactCastNested(const Vector& values, const Type& to) {
  Unnested parts = Unnest(values);
  const std::vector<Vector> children = std::exchange(parts.children, {});
  for (size_t i = 0; i < to.fields->size(); ++i) {
    const std::optional<size_t> source = SourceField(values.type(), to, i);
    parts.children.push_back(source ? ExactCast(children[*source], to.field(i))
                                    : Vector::Repeat(to.field(i), {}, values.size()));
  }
  Vector result = Nest(to, parts, values.size(), values.nulls());
  if (to.id == TypeId::kMap && Unnest(result).offsets != parts.offsets) {
    Fail(ErrorCode::kInvalid, "two keys of a map would become one {}", to.field(0).ToString());
  }
  return result;
}

// As `import` reads a file's fields.
Vector ExactCastText(const Vector& texts, const Type& to) {
  const bool is_field = to.physical() != Physical::kBytes && to.id <= TypeId::kTimestamp;
  Vector values = is_field ? ParseFields(texts, to) : Cast(texts, to);
  if (const auto row = FindInexact(texts, values)) RefuseInexact(texts, *row, to);
  return values;
}

// A cast between the two saturates, and so the largest BIGINT and 2^63 come back as they went.
bool IsPastBigInt(const Vector& floats, const Vector& integers, size_t row) {
  return floats.type().physical() == Physical::kDouble && integers.type().is_integer() &&
         !floats.IsNull(row) && floats.values<double>()[row] >= 0x1p63;
}

template <typename T>
bool AllWithin(const Vector& values, T low, T high) {
  const T* numbers = values.values<T>();
  bool within = true;
  for (size_t row = 0; row < values.size(); ++row) {
    within &= (numbers[row] >= low && numbers[row] <= high) || values.IsNull(row);
  }
  return within;
}

bool IsInRange(const Vector& values) {
  const Type& type = values.type();
  switch (type.id) {
    case TypeId::kVoid:
      return AllWithin<int64_t>(values, 1, 0);
    case TypeId::kBoolean:
      return AllWithin<int64_t>(values, 0, 1);
    case TypeId::kTinyInt:
      return AllWithin<int64_t>(values, INT8_MIN, INT8_MAX);
    case TypeId::kSmallInt:
      return AllWithin<int64_t>(values, INT16_MIN, INT16_MAX);
    case TypeId::kInt:
    case TypeId::kIntervalYearMonth:
      return AllWithin<int64_t>(values, INT32_MIN, INT32_MAX);
    case TypeId::kFloat:
      return std::ranges::all_of(std::span(values.values<double>(), values.size()), [](double x) {
        return std::isnan(x) || static_cast<float>(x) == x;
      });
    case TypeId::kDecimal: {
      const Int128 most = kPowersOfTen[type.precision] - 1;
      return type.physical() == Physical::kWide ? AllWithin<Int128>(values, -most, most)
                                                : AllWithin<int64_t>(values, -most, most);
    }
    case TypeId::kDate:
      return AllWithin(values, kFirstDay, kLastDay);
    case TypeId::kTimestamp:
    case TypeId::kTimestampLocal:
      return AllWithin(values, Int128{kFirstDay} * kNanosPerDay,
                       Int128{kLastDay + 1} * kNanosPerDay - 1);
    default:
      return true;
  }
}

}  // namespace

void RequireExactCast(const Type& from, const Type& to) {
  if (CanCastExactly(from, to)) return;
  Fail(ErrorCode::kInvalid, "a value of type {} cannot become {}", from.ToString(), to.ToString());
}

Vector ExactCast(const Vector& values, const Type& to) {
  const Type& from = values.type();
  if (from == to) return values;
  if (from.id == TypeId::kVoid) return Vector::Repeat(to, {}, values.size());
  if (to.is_nested()) return ExactCastNested(values, to);
  if (from.is_text()) return ExactCastText(values, to);
  if (to.is_text()) return ExactCastText(Cast(values, TypeId::kString), to);
  Vector result = Cast(values, to);
  const Vector back = Cast(result, from);
  std::optional<Vector> as_printed;
  for (size_t row = 0; row < values.size(); ++row) {
    if (IsPastBigInt(values, result, row) || IsPastBigInt(result, values, row)) {
      RefuseInexact(values, row, to);
    }
    if (KeepsValue(values, back, row)) continue;
    if (to.id == TypeId::kFloat && !as_printed) {
      as_printed = Cast(Cast(result, TypeId::kString), from);
    }
    if (!as_printed || !KeepsValue(values, *as_printed, row)) RefuseInexact(values, row, to);
  }
  return result;
}

void RequireExactCells(const Vector& values, const ColumnMapping& mapping) {
  const Type& type = values.type();
  const bool is_plain = type.is_numeric() || type.id == TypeId::kBoolean ||
                        type.id == TypeId::kDate || type.id == TypeId::kTimestamp;
  if (is_plain || mapping.kind == ColumnMapping::Kind::kMap) return;
  const Vector back = DecodeCells(EncodeCells(values, mapping), type, mapping);
  for (size_t row = 0; row < values.size(); ++row) {
    if (KeepsValue(values, back, row)) continue;
    Fail(ErrorCode::kInvalid,
         "the value {} would change when it is stored as the text of a cell. Use a table without a "
         "key",
         ShownValue(values, row));
  }
}

void RequireInRange(const Vector& values) {
  if (IsInRange(values)) return;
  Fail(
      ErrorCode::kInvalid, "a value lies outside {}",
      values.type().is_time() ? "the years 1 to 9999" : "the range of " + values.type().ToString());
}

}  // namespace colonnade
