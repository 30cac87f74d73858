#include "orc_io/orc_types.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "formats/conform.h"

namespace colonnade {
namespace {

// Where two have one SQL type, the first is written.
constexpr std::pair<orc::TypeKind, TypeId> kOrcKinds[] = {
    {orc::BOOLEAN, TypeId::kBoolean},
    {orc::BYTE, TypeId::kTinyInt},
    {orc::SHORT, TypeId::kSmallInt},
    {orc::INT, TypeId::kInt},
    {orc::LONG, TypeId::kBigInt},
    {orc::FLOAT, TypeId::kFloat},
    {orc::DOUBLE, TypeId::kDouble},
    {orc::DECIMAL, TypeId::kDecimal},
    {orc::STRING, TypeId::kString},
    {orc::VARCHAR, TypeId::kString},
    {orc::CHAR, TypeId::kString},
    {orc::BINARY, TypeId::kBinary},
    {orc::DATE, TypeId::kDate},
    {orc::TIMESTAMP, TypeId::kTimestamp},
    {orc::TIMESTAMP_INSTANT, TypeId::kTimestamp},
    {orc::LIST, TypeId::kArray},
    {orc::MAP, TypeId::kMap},
    {orc::STRUCT, TypeId::kStruct},
    {orc::UNION, TypeId::kUnion},
};

std::unique_ptr<orc::Type> NestedInOrc(const Type& type) {
  const std::vector<Field>& fields = *type.fields;
  if (type.id == TypeId::kArray) return orc::createListType(TypeInOrc(fields[0].type));
  if (type.id == TypeId::kMap) {
    return orc::createMapType(TypeInOrc(fields[0].type), TypeInOrc(fields[1].type));
  }
  auto result = type.id == TypeId::kStruct ? orc::createStructType() : orc::createUnionType();
  for (const Field& field : fields) {
    if (type.id == TypeId::kStruct) {
      result->addStructField(field.name, TypeInOrc(field.type));
    } else {
      result->addUnionChild(TypeInOrc(field.type));
    }
  }
  return result;
}

}  // namespace

Type TypeFromOrc(const orc::Type& type) {
  const auto* found =
      std::ranges::find(kOrcKinds, type.getKind(), &std::pair<orc::TypeKind, TypeId>::first);
  if (found == std::end(kOrcKinds)) return TypeId::kVoid;
  const TypeId id = found->second;
  if (id == TypeId::kDecimal) {
    if (type.getPrecision() == 0) return Type::Decimal(Type::kMaxPrecision, kScaleOfUnsizedDecimal);
    return Type::Decimal(static_cast<int>(type.getPrecision()), static_cast<int>(type.getScale()));
  }
  if (!Type(id).is_nested()) return id;
  std::vector<Field> fields;
  for (size_t i = 0; i < type.getSubtypeCount(); ++i) {
    fields.push_back(
        {id == TypeId::kStruct ? type.getFieldName(i) : "", TypeFromOrc(*type.getSubtype(i))});
  }
  return NestedTypeInFile(id, std::move(fields));
}

std::unique_ptr<orc::Type> TypeInOrc(const Type& type) {
  if (type.is_nested()) return NestedInOrc(type);
  if (type.id == TypeId::kDecimal) return orc::createDecimalType(type.precision, type.scale);
  if (type.id == TypeId::kChar) return orc::createCharType(orc::CHAR, type.length);
  if (type.id == TypeId::kVarchar) return orc::createCharType(orc::VARCHAR, type.length);
  if (type.id == TypeId::kVoid) return orc::createPrimitiveType(orc::INT);
  if (type.id == TypeId::kTimestampLocal) return orc::createPrimitiveType(orc::TIMESTAMP_INSTANT);
  for (const auto& [kind, id] : kOrcKinds) {
    if (id == type.id) return orc::createPrimitiveType(kind);
  }
  Fail(ErrorCode::kUnsupported, "ORC has no type for {}", type.ToString());
}

}  // namespace colonnade
