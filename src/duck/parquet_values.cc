#include "duck/parquet_values.h"

#include <duckdb/common/vector_operations/vector_operations.hpp>

#include "base/error.h"
#include "duck/convert.h"
#include "formats/conform.h"
#include "types/calendar.h"
#include "types/map.h"
#include "types/nested.h"
#include "types/time_zone.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using DuckTypeId = duckdb::LogicalTypeId;

// Where both sides have one type, it comes first.
constexpr std::pair<DuckTypeId, TypeId> kPlainTypes[] = {
    {DuckTypeId::BOOLEAN, TypeId::kBoolean},
    {DuckTypeId::TINYINT, TypeId::kTinyInt},
    {DuckTypeId::SMALLINT, TypeId::kSmallInt},
    {DuckTypeId::INTEGER, TypeId::kInt},
    {DuckTypeId::BIGINT, TypeId::kBigInt},
    {DuckTypeId::FLOAT, TypeId::kFloat},
    {DuckTypeId::DOUBLE, TypeId::kDouble},
    {DuckTypeId::VARCHAR, TypeId::kString},
    {DuckTypeId::BLOB, TypeId::kBinary},
    {DuckTypeId::DATE, TypeId::kDate},
    {DuckTypeId::TIMESTAMP, TypeId::kTimestamp},
    {DuckTypeId::TIMESTAMP_TZ, TypeId::kTimestamp},
    {DuckTypeId::TIMESTAMP_NS, TypeId::kTimestamp},
    {DuckTypeId::UTINYINT, TypeId::kSmallInt},
    {DuckTypeId::USMALLINT, TypeId::kInt},
    {DuckTypeId::UINTEGER, TypeId::kBigInt},
    {DuckTypeId::UUID, TypeId::kString},
    {DuckTypeId::SQLNULL, TypeId::kString},
};

int64_t NanosPerTick(const duckdb::LogicalType& type) {
  return type.id() == DuckTypeId::TIMESTAMP_NS ? 1 : 1000;
}

Type NestedFromParquet(TypeId id, const duckdb::child_list_t<duckdb::LogicalType>& children) {
  std::vector<Field> fields;
  for (const auto& [name, type] : children) fields.push_back({name, TypeFromParquet(type)});
  return NestedTypeInFile(id, std::move(fields));
}

// One allocation for the batch, and for a dictionary one copy of each entry.
Vector StringsFromParquet(duckdb::Vector& values, size_t rows, const Type& type,
                          UnpackingLimit limit) {
  if (values.GetVectorType() == duckdb::VectorType::DICTIONARY_VECTOR) {
    const duckdb::optional_idx entries = duckdb::DictionaryVector::DictionarySize(values);
    if (entries.IsValid() && entries.GetIndex() < rows) {
      const Vector dictionary = StringsFromParquet(duckdb::DictionaryVector::Child(values),
                                                   entries.GetIndex(), type, limit);
      Vector result = dictionary.Take({duckdb::DictionaryVector::SelVector(values).data(), rows});
      if (!limit.Allows(dictionary.ByteSize() * rows)) limit.Check(result.ByteSize());
      return result;
    }
  }
  duckdb::UnifiedVectorFormat format;
  values.ToUnifiedFormat(rows, format);
  const auto* in = reinterpret_cast<const duckdb::string_t*>(format.data);
  Vector result(type, rows);
  auto* out = result.mutable_values<std::string_view>();
  size_t bytes = 0;
  for (size_t row = 0; row < rows; ++row) {
    const size_t at = format.sel->get_index(row);
    if (format.validity.RowIsValid(at)) {
      out[row] = {in[at].GetData(), in[at].GetSize()};
      bytes += out[row].size();
    } else {
      out[row] = "";
      result.mutable_nulls()[row] = 1;
    }
  }
  limit.Check(bytes);
  char* next = result.heap().Allocate(bytes);
  for (std::string_view& text : std::span(out, rows)) {
    std::memcpy(next, text.data(), text.size());
    text = {next, text.size()};
    next += text.size();
  }
  return result;
}

Vector NestedValuesFromParquet(duckdb::Vector& values, size_t rows, const Type& type,
                               const TimeZone* zone, UnpackingLimit limit) {
  values.Flatten(rows);
  Unnested parts{.offsets = {0}};
  std::vector<uint8_t> nulls(rows);
  for (size_t row = 0; row < rows; ++row) nulls[row] = duckdb::FlatVector::IsNull(values, row);
  const auto add_child = [&](duckdb::Vector& child, size_t size) {
    const Type& child_type = type.field(parts.children.size());
    parts.children.push_back(ValuesFromParquet(child, size, child_type, zone, limit));
  };
  if (type.id == TypeId::kStruct) {
    for (const auto& child : duckdb::StructVector::GetEntries(values)) add_child(*child, rows);
    return Nest(type, parts, rows, nulls.data());
  }
  const size_t size = duckdb::ListVector::GetListSize(values);
  if (type.id == TypeId::kMap) {
    add_child(duckdb::MapVector::GetKeys(values), size);
    add_child(duckdb::MapVector::GetValues(values), size);
  } else {
    add_child(duckdb::ListVector::GetEntry(values), size);
  }
  // A filter leaves gaps between the lists.
  std::vector<uint32_t> items;
  const auto* lists = duckdb::FlatVector::GetData<duckdb::list_entry_t>(values);
  for (size_t row = 0; row < rows; ++row) {
    const size_t length = nulls[row] != 0 ? 0 : lists[row].length;
    for (size_t i = 0; i < length; ++i) items.push_back(lists[row].offset + i);
    parts.offsets.push_back(items.size());
  }
  for (Vector& child : parts.children) child = child.Take(items);
  return Nest(type, parts, rows, nulls.data());
}

[[noreturn]] void RefuseYear() { Fail(ErrorCode::kInvalid, "a year is outside 1 to 9999"); }

Vector TimesFromParquet(duckdb::Vector& values, size_t rows, const TimeZone* zone) {
  const Int128 unit = NanosPerTick(values.GetType());
  return Map(TypeId::kTimestamp, CopyFromDuck(values, rows, TypeId::kBigInt), [&](int64_t ticks) {
    Int128 nanos = ticks * unit;
    if (zone != nullptr)
      nanos += Int128{zone->At(SecondsOf(nanos)).offset_seconds} * kNanosPerSecond;
    const std::optional<Int128> valid = ValidTimestamp(nanos);
    if (!valid) RefuseYear();
    return valid;
  });
}

template <typename T>
std::optional<duckdb::Value> BoundOfWidth(Int128 value, const duckdb::LogicalType& type) {
  if (value != static_cast<T>(value)) return std::nullopt;
  duckdb::Value bound = duckdb::Value::CreateValue(static_cast<T>(value));
  bound.Reinterpret(type);
  return bound;
}

template <typename In, typename Out>
void NumbersToParquet(const Vector& from, duckdb::Vector& to) {
  Fill(reinterpret_cast<Out*>(to.GetData()), from.size(),
       [in = from.values<In>()](size_t row) { return static_cast<Out>(in[row]); });
}

void TimesToParquet(const Vector& from, duckdb::Vector& to) {
  const int64_t unit = NanosPerTick(to.GetType());
  for (size_t row = 0; row < from.size(); ++row) {
    const Int128 nanos = from.IsNull(row) ? 0 : from.values<Int128>()[row];
    const auto ticks = static_cast<int64_t>(FloorDivide(nanos, unit));
    if (Int128{ticks} * unit != nanos) {
      Fail(ErrorCode::kInvalid, "{}",
           unit == 1 ? "nanoseconds reach only from the year 1678 to 2261"
                     : "a time has nanoseconds. To keep them, set the property "
                       "hive.parquet.timestamp.time.unit to nanos");
    }
    reinterpret_cast<int64_t*>(to.GetData())[row] = ticks;
  }
}

void StringsToParquet(const Vector& from, duckdb::Vector& to) {
  CopyToDuck(from, to);
  if (to.GetType().id() != DuckTypeId::VARCHAR) return;
  for (size_t row = 0; row < from.size(); ++row) {
    const std::string_view text = from.values<std::string_view>()[row];
    if (!from.IsNull(row) && !IsAscii(text) &&
        !duckdb::Value::StringIsValid(text.data(), text.size())) {
      Fail(ErrorCode::kInvalid, "a string is not UTF-8. Cast it to BINARY");
    }
  }
}

void NestedToParquet(const Vector& from, duckdb::Vector& to) {
  const Unnested parts = Unnest(from);
  if (from.type().id == TypeId::kStruct) {
    auto& fields = duckdb::StructVector::GetEntries(to);
    for (size_t i = 0; i < fields.size(); ++i) ValuesToParquet(parts.children[i], *fields[i]);
    return;
  }
  duckdb::ListVector::Reserve(to, parts.offsets.back());
  duckdb::ListVector::SetListSize(to, parts.offsets.back());
  for (size_t row = 0; row < from.size(); ++row) {
    duckdb::FlatVector::GetData<duckdb::list_entry_t>(to)[row] = {
        parts.offsets[row], parts.offsets[row + 1] - parts.offsets[row]};
  }
  if (from.type().id == TypeId::kMap) {
    ValuesToParquet(parts.children[0], duckdb::MapVector::GetKeys(to));
    ValuesToParquet(parts.children[1], duckdb::MapVector::GetValues(to));
  } else {
    ValuesToParquet(parts.children[0], duckdb::ListVector::GetEntry(to));
  }
}

void PresentValuesToParquet(const Vector& from, duckdb::Vector& to) {
  using enum duckdb::PhysicalType;
  const Type& type = from.type();
  if (type.is_nested()) return NestedToParquet(from, to);
  if (type.id == TypeId::kVoid) return;
  if (type.id == TypeId::kTimestamp || type.id == TypeId::kTimestampLocal) {
    return TimesToParquet(from, to);
  }
  switch (to.GetType().InternalType()) {
    case BOOL:
    case INT8:
      return NumbersToParquet<int64_t, int8_t>(from, to);
    case INT16:
      return NumbersToParquet<int64_t, int16_t>(from, to);
    case INT32:
      return NumbersToParquet<int64_t, int32_t>(from, to);
    case FLOAT:
      return NumbersToParquet<double, float>(from, to);
    case VARCHAR:
      return StringsToParquet(from, to);
    default:
      std::memcpy(to.GetData(), from.values<std::byte>(), from.ByteSize());
  }
}

}  // namespace

Type TypeFromParquet(const duckdb::LogicalType& type) {
  switch (type.id()) {
    case DuckTypeId::UBIGINT:
      return Type::Decimal(20, 0);
    case DuckTypeId::DECIMAL:
      return Type::Decimal(duckdb::DecimalType::GetWidth(type),
                           duckdb::DecimalType::GetScale(type));
    case DuckTypeId::LIST:
      return NestedFromParquet(TypeId::kArray, {{"", duckdb::ListType::GetChildType(type)}});
    case DuckTypeId::MAP:
      return NestedFromParquet(
          TypeId::kMap, duckdb::StructType::GetChildTypes(duckdb::ListType::GetChildType(type)));
    case DuckTypeId::STRUCT:
      return NestedFromParquet(TypeId::kStruct, duckdb::StructType::GetChildTypes(type));
    default:
      for (const auto& [theirs, ours] : kPlainTypes) {
        if (theirs == type.id()) return ours;
      }
      return TypeId::kVoid;
  }
}

Vector ValuesFromParquet(duckdb::Vector& values, size_t rows, const Type& type,
                         const TimeZone* zone, UnpackingLimit limit) {
  if (type.is_nested()) return NestedValuesFromParquet(values, rows, type, zone, limit);
  if (type.id == TypeId::kTimestamp) return TimesFromParquet(values, rows, zone);
  if (values.GetType().InternalType() == duckdb::PhysicalType::VARCHAR) {
    return StringsFromParquet(values, rows, type, limit);
  }
  if (type.id == TypeId::kString) {
    duckdb::Vector text(DuckTypeId::VARCHAR, rows);
    duckdb::VectorOperations::DefaultCast(values, text, rows);
    return StringsFromParquet(text, rows, type, limit);
  }
  Vector result = CopyFromDuck(values, rows, type);
  const auto is_bad_date = [days = result.values<int64_t>()](size_t row) -> int64_t {
    return (days[row] < kFirstDay) | (days[row] > kLastDay);
  };
  if (type.id == TypeId::kDate && OrOfRows(rows, is_bad_date) != 0) RefuseYear();
  return result;
}

std::optional<duckdb::Value> BoundInParquet(const Value& value, const duckdb::LogicalType& type) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    const bool fits = type.id() == DuckTypeId::VARCHAR && duckdb::Value::StringIsValid(*text);
    return fits ? std::optional(duckdb::Value(*text)) : std::nullopt;
  }
  if (std::holds_alternative<std::monostate>(value)) return std::nullopt;
  const auto* narrow = std::get_if<int64_t>(&value);
  Int128 number = narrow != nullptr ? *narrow : std::get<Int128>(value);
  if (TypeFromParquet(type).id == TypeId::kTimestamp) {
    number = FloorDivide(number, NanosPerTick(type));
  }
  switch (type.InternalType()) {
    case duckdb::PhysicalType::INT8:
      return BoundOfWidth<int8_t>(number, type);
    case duckdb::PhysicalType::INT16:
      return BoundOfWidth<int16_t>(number, type);
    case duckdb::PhysicalType::INT32:
      return BoundOfWidth<int32_t>(number, type);
    case duckdb::PhysicalType::INT64:
      return BoundOfWidth<int64_t>(number, type);
    default:
      return std::nullopt;
  }
}

duckdb::LogicalType TypeInParquet(const Type& type, bool nanoseconds) {
  if (type.is_text() || type.id == TypeId::kVoid) return DuckTypeId::VARCHAR;
  if (type.id == TypeId::kDecimal) return duckdb::LogicalType::DECIMAL(type.precision, type.scale);
  if (type.id == TypeId::kTimestampLocal) return DuckTypeId::TIMESTAMP_TZ;
  if (type.id == TypeId::kTimestamp && nanoseconds) return DuckTypeId::TIMESTAMP_NS;
  if (type.is_nested() && type.id != TypeId::kUnion) {
    duckdb::child_list_t<duckdb::LogicalType> children;
    for (const Field& field : *type.fields) {
      children.emplace_back(field.name, TypeInParquet(field.type, nanoseconds));
    }
    if (type.id == TypeId::kStruct) return duckdb::LogicalType::STRUCT(std::move(children));
    if (type.id == TypeId::kArray) return duckdb::LogicalType::LIST(children[0].second);
    return duckdb::LogicalType::MAP(children[0].second, children[1].second);
  }
  for (const auto& [theirs, ours] : kPlainTypes) {
    if (ours == type.id) return theirs;
  }
  Fail(ErrorCode::kUnsupported, "Parquet has no type for {}", type.ToString());
}

void ValuesToParquet(const Vector& from, duckdb::Vector& to) {
  PresentValuesToParquet(from, to);
  if (!from.type().is_nested()) return CopyNullsToDuck(from, to);
  for (size_t row = 0; row < from.size() && from.nulls() != nullptr; ++row) {
    if (from.IsNull(row)) duckdb::FlatVector::SetNull(to, row, true);
  }
}

}  // namespace colonnade
