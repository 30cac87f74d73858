#include "load/type_inference.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace colonnade {
namespace {

constexpr uint32_t Bit(TextShape::Kind kind) { return 1U << kind; }

}  // namespace

void TypeInference::Add(const Vector& fields) {
  size_t short_digits = 0;
  for (const std::string_view& text : std::span(fields.values<std::string_view>(), fields.size())) {
    if (IsShortInteger(text)) {
      short_digits = std::max(short_digits, text.size());
      continue;
    }
    if (text.empty()) continue;
    const TextShape shape = ShapeOf(text);
    kinds_ |= Bit(shape.kind);
    if (shape.kind == TextShape::kText) return;
    whole_digits_ = std::max(whole_digits_, shape.whole_digits);
    scale_ = std::max(scale_, shape.scale);
    fits_double_ = fits_double_ && SurvivesDouble(text, shape);
  }
  if (short_digits > 0) kinds_ |= Bit(TextShape::kInteger);
  whole_digits_ = std::max(whole_digits_, short_digits);
}

void TypeInference::Merge(const TypeInference& other) {
  kinds_ |= other.kinds_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  scale_ = std::max(scale_, other.scale_);
  fits_double_ = fits_double_ && other.fits_double_;
}

Type TypeInference::type() const {
  constexpr uint32_t kPlainNumbers = Bit(TextShape::kInteger) | Bit(TextShape::kFraction);
  constexpr uint32_t kNumbers = kPlainNumbers | Bit(TextShape::kScientific);
  const auto only = [&](uint32_t kinds) { return has_values() && (kinds_ & ~kinds) == 0; };
  if (only(Bit(TextShape::kBoolean))) return TypeId::kBoolean;
  if (only(Bit(TextShape::kInteger))) return TypeId::kBigInt;
  if (only(Bit(TextShape::kDate))) return TypeId::kDate;
  if (only(Bit(TextShape::kDate) | Bit(TextShape::kTimestamp))) return TypeId::kTimestamp;
  if (only(Bit(TextShape::kInstant))) return TypeId::kTimestampLocal;
  if (only(kNumbers) && fits_double_) return TypeId::kDouble;
  // The widest of each form, which leaves room for later imports.
  for (const int precision : {Type::kMaxNarrowPrecision, Type::kMaxPrecision}) {
    if (only(kPlainNumbers) && whole_digits_ + scale_ <= static_cast<size_t>(precision)) {
      return Type::Decimal(precision, static_cast<int>(scale_));
    }
  }
  return TypeId::kString;
}

}  // namespace colonnade
