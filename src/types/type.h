#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace colonnade {

using Int128 = __int128;
using UInt128 = unsigned __int128;

// The numbers are stored in the catalog: add to the end only.
enum class TypeId : uint8_t {
  kVoid,  // The type of a bare NULL.
  kBoolean,
  kTinyInt,
  kSmallInt,
  kInt,
  kBigInt,
  kFloat,
  kDouble,
  kDecimal,
  kString,
  kVarchar,
  kChar,  // Held without its padding.
  kBinary,
  kDate,
  kTimestamp,
  kArray,
  kMap,
  kStruct,
  kUnion,
  kIntervalYearMonth,
  kIntervalDayTime,
  kTimestampLocal,  // An instant, shown in the session's zone.
};

// How values lie in memory. Storage, kernels and DuckDB know only these four, and for each type
// the order of its physical values is its SQL order.
enum class Physical : uint8_t {
  kInt,     // int64_t: booleans (0, 1), integers, days, months, decimals of up to 18 digits.
  kDouble,  // double. A FLOAT is one that a float holds exactly.
  kWide,    // Int128: longer decimals, and nanoseconds.
  kBytes,   // std::string_view: strings, binary, and nested values (see nested.h).
};

class TimeZone;
struct Field;

struct Type {
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxNarrowPrecision = 18;

  Type() = default;
  Type(TypeId type_id) : id(type_id) {}  // NOLINT(google-explicit-constructor)
  // These throw kInvalid for sizes that Hive does not allow.
  static Type Decimal(int precision, int scale);
  static Type Varchar(int length);
  static Type Char(int length);
  // An array has one field, a map two. These throw kInvalid for fields that the type cannot have,
  // and kLimit for too many, or too many levels.
  static Type Nested(TypeId id, std::vector<Field> fields);
  static Type Array(Type element);
  static Type Map(Type key, Type value);
  static void CheckDepth(int levels);

  Physical physical() const {
    if (id == TypeId::kFloat || id == TypeId::kDouble) return Physical::kDouble;
    if (id == TypeId::kTimestamp || id >= TypeId::kIntervalDayTime ||
        (id == TypeId::kDecimal && precision > kMaxNarrowPrecision)) {
      return Physical::kWide;
    }
    return is_text() || is_nested() || id == TypeId::kBinary ? Physical::kBytes : Physical::kInt;
  }
  bool is_integer() const { return id >= TypeId::kTinyInt && id <= TypeId::kBigInt; }
  bool is_numeric() const { return id >= TypeId::kTinyInt && id <= TypeId::kDecimal; }
  bool is_text() const { return id >= TypeId::kString && id <= TypeId::kChar; }
  bool is_nested() const { return id >= TypeId::kArray && id <= TypeId::kUnion; }
  bool is_interval() const {
    return id == TypeId::kIntervalYearMonth || id == TypeId::kIntervalDayTime;
  }
  // A DATE, or either kind of TIMESTAMP.
  bool is_time() const {
    return id == TypeId::kDate || id == TypeId::kTimestamp || id == TypeId::kTimestampLocal;
  }
  // The type of a field of a nested type.
  const Type& field(size_t index) const;
  // Whether this type, or any within it, is `wanted`.
  bool Contains(TypeId wanted) const;

  // As DESCRIBE prints it, and CREATE TABLE reads it: `decimal(10,2)`, `array<int>`.
  std::string ToString() const;
  bool operator==(const Type& other) const;

  TypeId id = TypeId::kVoid;
  uint8_t precision = 0;  // Of a decimal, whose values are integers times 10^-scale.
  uint8_t scale = 0;
  uint16_t length = 0;  // Of a CHAR or VARCHAR, in characters.
  std::shared_ptr<const std::vector<Field>> fields;
  // Where a kTimestampLocal is read and shown: see TimeZone::Of. Neither stored nor compared.
  const TimeZone* zone = nullptr;
};

struct Field {
  bool operator==(const Field&) const = default;

  std::string name;
  Type type;
};

inline const Type& Type::field(size_t index) const { return (*fields)[index].type; }

// Calls `visit` with a value of the C++ type that holds `physical`.
template <typename Visit>
decltype(auto) WithPhysical(Physical physical, Visit&& visit) {
  switch (physical) {
    case Physical::kInt:
      return visit(int64_t{});
    case Physical::kDouble:
      return visit(double{});
    case Physical::kWide:
      return visit(Int128{});
    case Physical::kBytes:
      break;
  }
  return visit(std::string_view{});
}

// The SQL order of physical values. NaN equals itself and follows every number. Written without
// branches, so that loops over them vectorise.
template <typename T>
bool SqlLess(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return (a < b) | ((a == a) & (b != b));
  } else {
    return a < b;
  }
}

template <typename T>
bool SqlEqual(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return (a == b) | ((a != a) & (b != b));
  } else {
    return a == b;
  }
}

}  // namespace colonnade
