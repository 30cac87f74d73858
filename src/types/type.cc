#include "types/type.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace colonnade {
namespace {

// In the order of TypeId.
constexpr std::string_view kTypeNames[] = {"void",
                                           "boolean",
                                           "tinyint",
                                           "smallint",
                                           "int",
                                           "bigint",
                                           "float",
                                           "double",
                                           "decimal",
                                           "string",
                                           "varchar",
                                           "char",
                                           "binary",
                                           "date",
                                           "timestamp",
                                           "array",
                                           "map",
                                           "struct",
                                           "uniontype",
                                           "interval_year_month",
                                           "interval_day_time",
                                           "timestamp with local time zone"};

// A type may name another several times, so its size could double at each level.
void CheckTypeSize(const Type& type, int depth, size_t& parts) {
  constexpr size_t kMaxParts = 100'000;
  Type::CheckDepth(depth);
  if (++parts > kMaxParts) Fail(ErrorCode::kLimit, "A type may have at most {} parts", kMaxParts);
  if (!type.fields) return;
  for (const Field& field : *type.fields) CheckTypeSize(field.type, depth + 1, parts);
}

void CheckFields(TypeId id, const std::vector<Field>& fields) {
  constexpr size_t kMaxAlternatives = 128;
  if (id == TypeId::kArray && fields.size() != 1) {
    Fail(ErrorCode::kInvalid, "An array takes one type, as in array<int>");
  }
  if (id == TypeId::kMap && (fields.size() != 2 || fields[0].type.is_nested())) {
    Fail(ErrorCode::kInvalid,
         "A map takes two types, as in map<string,int>, and its key cannot be a nested type");
  }
  if (id == TypeId::kUnion && (fields.empty() || fields.size() > kMaxAlternatives)) {
    Fail(ErrorCode::kInvalid, "A uniontype takes 1 to {} types", kMaxAlternatives);
  }
}

std::string SpellFieldName(const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (std::ranges::all_of(name, is_plain)) return name;
  return '`' + absl::StrReplaceAll(name, {{"`", "``"}}) + '`';
}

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
  CheckFields(id, fields);
  // Only a struct's fields have names, so that types which print alike are equal.
  if (id != TypeId::kStruct) {
    for (Field& field : fields) field.name.clear();
  }
  Type type(id);
  type.fields = std::make_shared<const std::vector<Field>>(std::move(fields));
  size_t parts = 0;
  CheckTypeSize(type, 0, parts);
  return type;
}

Type Type::Array(Type element) { return Nested(TypeId::kArray, {{"", std::move(element)}}); }

Type Type::Map(Type key, Type value) {
  return Nested(TypeId::kMap, {{"", std::move(key)}, {"", std::move(value)}});
}

void Type::CheckDepth(int levels) {
  constexpr int kMaxLevels = 100;
  if (levels > kMaxLevels) Fail(ErrorCode::kLimit, "Types nest at most {} levels", kMaxLevels);
}

bool Type::Contains(TypeId wanted) const {
  return id == wanted || (fields && std::ranges::any_of(*fields, [wanted](const Field& field) {
                            return field.type.Contains(wanted);
                          }));
}

std::string Type::ToString() const {
  std::string text(kTypeNames[static_cast<size_t>(id)]);
  if (id == TypeId::kDecimal) return fmt::format("{}({},{})", text, precision, scale);
  if (length != 0) return fmt::format("{}({})", text, length);
  if (!fields) return text;
  text += '<';
  for (const Field& field : *fields) {
    if (&field != fields->data()) text += ',';
    if (id == TypeId::kStruct) text += SpellFieldName(field.name) + ':';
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
