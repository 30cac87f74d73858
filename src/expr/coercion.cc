// Where two types meet: in a comparison, or as branches of one result.

#include <algorithm>

#include "expr/functions.h"
#include "types/decimal.h"

namespace colonnade {
namespace {

bool IsTime(const Type& type) { return type.id == TypeId::kDate || type.id == TypeId::kTimestamp; }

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
  if (a.is_nested() || b.is_nested() || a.id == TypeId::kBinary || b.id == TypeId::kBinary) {
    return std::nullopt;
  }
  if (a.is_numeric() && b.is_numeric()) return WiderNumber(a, b, /*keep_scale=*/false);
  if (IsTime(a) && IsTime(b)) return TypeId::kTimestamp;
  if (a.is_text() && a.id == b.id) return a.length > b.length ? a : b;
  if (a.is_text() || b.is_text()) return TypeId::kString;
  return std::nullopt;
}

std::optional<Type> ComparisonType(const Type& a, const Type& b) {
  if (a.is_numeric() && b.is_numeric()) return WiderNumber(a, b, /*keep_scale=*/true);
  if (a.id == TypeId::kVoid || b.id == TypeId::kVoid || a.is_nested() || b.is_nested()) {
    return CommonType(a, b);
  }
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (one->is_text() && !other->is_text()) return other->is_numeric() ? TypeId::kDouble : *other;
    if (one->is_numeric() && other->id == TypeId::kBoolean) return TypeId::kDouble;
    if (one->is_numeric() && other->id == TypeId::kTimestamp) return TypeId::kDouble;
  }
  return CommonType(a, b);
}

}  // namespace colonnade
