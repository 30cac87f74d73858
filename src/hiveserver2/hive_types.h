#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "types/type.h"

namespace colonnade::hive {

// What Hive's clients call a type.
struct HiveType {
  TypeId id;
  std::string_view name;
  int wire_id;
  int jdbc_code;
  int digits = 0;  // Of a number.
};

inline constexpr std::array<HiveType, 18> kHiveTypes = {{
    {TypeId::kString, "STRING", 7, 12},
    {TypeId::kVoid, "VOID", 16, 0},
    {TypeId::kBoolean, "BOOLEAN", 0, 16},
    {TypeId::kTinyInt, "TINYINT", 1, -6, 3},
    {TypeId::kSmallInt, "SMALLINT", 2, 5, 5},
    {TypeId::kInt, "INT", 3, 4, 10},
    {TypeId::kBigInt, "BIGINT", 4, -5, 19},
    {TypeId::kFloat, "FLOAT", 5, 6, 7},
    {TypeId::kDouble, "DOUBLE", 6, 8, 15},
    {TypeId::kDecimal, "DECIMAL", 15, 3, Type::kMaxPrecision},
    {TypeId::kVarchar, "VARCHAR", 18, 12},
    {TypeId::kChar, "CHAR", 19, 1},
    {TypeId::kBinary, "BINARY", 9, -2},
    {TypeId::kDate, "DATE", 17, 91},
    {TypeId::kTimestamp, "TIMESTAMP", 8, 93},
    {TypeId::kArray, "ARRAY", 10, 2003},
    {TypeId::kMap, "MAP", 11, 2000},
    {TypeId::kStruct, "STRUCT", 12, 2002},
}};

// Python's clients fail on the other types, which therefore travel as STRING.
inline const HiveType& HiveTypeOf(const Type& type) {
  const auto* const found = std::ranges::find(kHiveTypes, type.id, &HiveType::id);
  return found != kHiveTypes.end() ? *found : kHiveTypes.front();
}

}  // namespace colonnade::hive
