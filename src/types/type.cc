#include "types/type.h"

#include <array>
#include <utility>

#include "base/error.h"

namespace colonnade {
namespace {

// In the order of TypeId.
constexpr std::array<std::string_view, 18> kTypeNames = {
    "void",   "boolean", "tinyint", "smallint", "int",  "bigint",    "float", "double", "decimal",
    "string", "varchar", "char",    "binary",   "date", "timestamp", "array", "map",    "struct"};

Type SizedText(TypeId id, int length, int max_length) {
  if (length < 1 || length > max_length) {
    Fail(ErrorCode::kInvalid, "The length of a {} must be from 1 to {}, not {}",
         kTypeNames[static_cast<size_t>(id)], max_length, length);
  }
  Type type(id);
  type.length = static_cast<uint16_t>(length);
  return type;
}

}  // namespace

Type Type::Decimal(int precision, int scale) {
  if (precision < 1 || precision > kMaxPrecision) {
    Fail(ErrorCode::kInvalid, "The precision of a decimal must be from 1 to {}, not {}",
         kMaxPrecision, precision);
  }
  if (scale < 0 || scale > precision) {
    Fail(ErrorCode::kInvalid, "The scale of a decimal must be from 0 to its precision, {}, not {}",
         precision, scale);
  }
  Type type(TypeId::kDecimal);
  type.precision = static_cast<uint8_t>(precision);
  type.scale = static_cast<uint8_t>(scale);
  return type;
}

Type Type::Varchar(int length) { return SizedText(TypeId::kVarchar, length, 65535); }

Type Type::Char(int length) { return SizedText(TypeId::kChar, length, 255); }

Type Type::Nested(TypeId id, std::vector<Field> fields) {
  Type type(id);
  type.fields = std::make_shared<const std::vector<Field>>(std::move(fields));
  return type;
}

std::string Type::ToString() const {
  std::string text(kTypeNames[static_cast<size_t>(id)]);
  if (id == TypeId::kDecimal) return fmt::format("{}({},{})", text, precision, scale);
  if (length != 0) return fmt::format("{}({})", text, length);
  if (!fields) return text;
  text += '<';
  for (const Field& field : *fields) {
    if (&field != fields->data()) text += ',';
    if (id == TypeId::kStruct) text += field.name + ':';
    text += field.type.ToString();
  }
  return text + '>';
}

bool Type::operator==(const Type& other) const {
  return id == other.id && precision == other.precision && scale == other.scale &&
         length == other.length &&
         (fields == other.fields || (fields && other.fields && *fields == *other.fields));
}

}  // namespace colonnade
