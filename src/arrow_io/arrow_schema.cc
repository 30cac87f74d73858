// The Arrow types that arrow_arrays.cc makes values of.

#include <fmt/ranges.h>

#include <ranges>
#include <string>
#include <utility>

#include "arrow_io/arrow_arrays.h"
#include "arrow_io/arrow_owned.h"

namespace colonnade {
namespace {

using OwnedSchema = ArrowOwned<ArrowSchema>;

std::string FormatOf(const Type& type, ArrowForms forms) {
  switch (type.id) {
    case TypeId::kVoid:
      return "n";
    case TypeId::kBoolean:
      return "b";
    case TypeId::kTinyInt:
      return "c";
    case TypeId::kSmallInt:
      return "s";
    case TypeId::kInt:
      return "i";
    case TypeId::kBigInt:
      return "l";
    case TypeId::kFloat:
      return "f";
    case TypeId::kDouble:
      return "g";
    case TypeId::kDecimal:
      return fmt::format("d:{},{}", type.precision, type.scale);
    case TypeId::kString:
    case TypeId::kVarchar:
    case TypeId::kChar:
      return forms.string_views ? "vu" : forms.large_strings ? "U" : "u";
    case TypeId::kBinary:
      return forms.string_views ? "vz" : forms.large_strings ? "Z" : "z";
    case TypeId::kDate:
      return "tdD";
    case TypeId::kTimestamp:
      return forms.unit == ArrowTime::kNanoseconds ? "tsn:" : "tsu:";
    case TypeId::kTimestampLocal:
      return forms.unit == ArrowTime::kNanoseconds ? "tsn:UTC" : "tsu:UTC";
    case TypeId::kIntervalDayTime:
      return forms.unit == ArrowTime::kNanoseconds ? "tDn" : "tDu";
    // With days and nanoseconds too, since few readers know the interval of months alone.
    case TypeId::kIntervalYearMonth:
      return "tin";
    case TypeId::kArray:
      return "+l";
    case TypeId::kMap:
      return "+m";
    case TypeId::kStruct:
      return "+s";
    case TypeId::kUnion:
      break;
  }
  return fmt::format("+us:{}", fmt::join(std::views::iota(size_t{0}, type.fields->size()), ","));
}

// In Arrow, a map is a list of these.
Type EntryTypeOf(const Type& map) {
  return Type::Nested(TypeId::kStruct, {{"key", map.field(0)}, {"value", map.field(1)}});
}

ArrowSchema ExportField(const std::string& name, const Type& type, ArrowForms forms) {
  auto owned = std::make_unique<OwnedSchema>();
  if (type.id == TypeId::kMap) {
    ArrowSchema& entries =
        owned->children.emplace_back(ExportField("entries", EntryTypeOf(type), forms));
    entries.flags = entries.children[0]->flags = 0;
  } else if (type.is_nested()) {
    for (const Field& field : *type.fields) {
      const std::string child = type.id == TypeId::kUnion
                                    ? fmt::format("tag_{}", owned->children.size())
                                : type.id == TypeId::kArray ? "item"
                                                            : field.name;
      owned->children.push_back(ExportField(child, field.type, forms));
    }
  }
  const ArrowSchema schema{.format = owned->Keep(FormatOf(type, forms)).c_str(),
                           .name = owned->Keep(name).c_str(),
                           .flags = ARROW_FLAG_NULLABLE};
  return OwnedSchema::Attach(schema, std::move(owned));
}

}  // namespace

ArrowSchema ExportArrowSchema(const std::vector<Field>& columns, ArrowForms forms) {
  auto table = std::make_unique<OwnedSchema>();
  for (const Field& column : columns)
    table->children.push_back(ExportField(column.name, column.type, forms));
  return OwnedSchema::Attach({.format = "+s", .name = ""}, std::move(table));
}

}  // namespace colonnade
