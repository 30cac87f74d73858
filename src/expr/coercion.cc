// Where two types meet: in a comparison, or as branches of one result.

#include <algorithm>

#include "expr/functions.h"
#include "types/decimal.h"

namespace colonnade {
namespace {

// Nested types of one shape meet field by field.
std::optional<Type> MeetFields(const Type& a, const Type& b,
                               std::optional<Type> (*meet)(const Type&, const Type&)) {
  if (a.id != b.id || a.fields->size() != b.fields->size()) return std::nullopt;
  std::vector<Field> fields = *a.fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Type> met = meet(a.field(i), b.field(i));
    if (!met || fields[i].name != (*b.fields)[i].name) return std::nullopt;
    fields[i].type = *met;
  }
  return Type::Nested(a.id, std::move(fields));
}

// When 38 digits cannot hold both, `keep_scale` says which end of the number gives way.
Type WiderNumber(const Type& a, const Type& b, bool keep_scale) {
  if (a.id == TypeId::kDouble || b.id == TypeId::kDouble) return TypeId::kDouble;
  if (a.id == TypeId::kFloat || b.id == TypeId::kFloat) return TypeId::kFloat;
  if (a.is_integer() && b.is_integer()) return std::max(a.id, b.id);
  const Type x = DecimalTypeOf(a);
  const Type y = DecimalTypeOf(b);
  const int whole = std::max(x.precision - x.scale, y.precision - y.scale);
  const int scale = std::max(x.scale, y.scale);
  const int precision = std::min(whole + scale, Type::kMaxPrecision);
  return Type::Decimal(precision, keep_scale ? scale : precision - whole);
}

}  // namespace

std::optional<Type> CommonType(const Type& a, const Type& b) {
  if (a == b || b.id == TypeId::kVoid) return a;
  if (a.id == TypeId::kVoid) return b;
  if (a.is_nested() || b.is_nested()) return MeetFields(a, b, CommonType);
  if (a.id == TypeId::kBinary || b.id == TypeId::kBinary) return std::nullopt;
  if (a.is_numeric() && b.is_numeric()) return WiderNumber(a, b, /*keep_scale=*/false);
  if (a.is_time() && b.is_time()) return std::max(a.id, b.id);
  if (a.is_text() && a.id == b.id) return a.length > b.length ? a : b;
  if (a.is_text() || b.is_text()) return TypeId::kString;
  return std::nullopt;
}

std::optional<Type> ComparisonType(const Type& a, const Type& b) {
  if (a.is_numeric() && b.is_numeric()) return WiderNumber(a, b, /*keep_scale=*/true);
  if (a.id == TypeId::kVoid || b.id == TypeId::kVoid) return CommonType(a, b);
  if (a.is_nested() || b.is_nested()) return MeetFields(a, b, ComparisonType);
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (one->is_text() && !other->is_text()) return other->is_numeric() ? TypeId::kDouble : *other;
    if (one->is_numeric() && other->id == TypeId::kBoolean) return TypeId::kDouble;
    if (one->is_numeric() && other->id == TypeId::kTimestamp) return TypeId::kDouble;
  }
  return CommonType(a, b);
}

}  // namespace colonnade
