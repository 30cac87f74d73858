#include "mirror/cell_codec.h"

#include <bit>

#include "base/coding.h"
#include "colonnade/mutation.h"
#include "types/calendar.h"
#include "types/delimited.h"
#include "types/map.h"
#include "types/text.h"

namespace colonnade {
namespace {

// 0 for the types that are stored as text even when mapped as binary.
size_t BinaryWidth(const Type& type) {
  switch (type.id) {
    case TypeId::kBoolean:
    case TypeId::kTinyInt:
      return 1;
    case TypeId::kSmallInt:
      return 2;
    case TypeId::kInt:
    case TypeId::kFloat:
      return 4;
    case TypeId::kBigInt:
    case TypeId::kDouble:
      return 8;
    default:
      return 0;
  }
}

Vector DecodeBinary(const Vector& cells, const Type& type, size_t width) {
  VectorBuilder values(type);
  for (size_t row = 0; row < cells.size(); ++row) {
    const std::string_view cell = cells.values<std::string_view>()[row];
    // As in Hive, a longer cell is read as far as the type needs.
    if (cells.IsNull(row) || cell.size() < width) {
      values.AppendNull();
      continue;
    }
    const uint64_t bits = ByteReader(cell).BigEndian(width);
    const size_t unused = 64 - 8 * width;
    if (type.id == TypeId::kDouble) {
      values.Append(std::bit_cast<double>(bits));
    } else if (type.id == TypeId::kFloat) {
      values.Append(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
    } else if (type.id == TypeId::kBoolean) {
      values.Append(int64_t{bits != 0});
    } else {
      values.Append(static_cast<int64_t>(bits << unused) >> unused);
    }
  }
  return values.Finish();
}

uint64_t BitsOf(const Vector& values, size_t row) {
  if (values.type().physical() == Physical::kInt) return values.values<int64_t>()[row];
  const double value = values.values<double>()[row];
  if (values.type().id == TypeId::kDouble) return std::bit_cast<uint64_t>(value);
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

// The values of a family's map are where they would be in a map that is one cell.
constexpr size_t kLevelOfMapValues = 3;

Vector DecodePlain(const Vector& cells, const Type& type, bool binary) {
  if (binary && type.id == TypeId::kBinary) return cells.As(type);
  const size_t width = binary ? BinaryWidth(type) : 0;
  return width == 0 ? ParseFields(cells, type) : DecodeBinary(cells, type, width);
}

Vector EncodePlain(const Vector& values, bool binary) {
  if (binary && values.type().id == TypeId::kBinary) return values.As(TypeId::kString);
  const size_t width = binary ? BinaryWidth(values.type()) : 0;
  if (width == 0) return FormatFields(values);
  Vector cells(TypeId::kString, values.size());
  std::string bytes;
  for (size_t row = 0; row < values.size(); ++row, bytes.clear()) {
    AppendBigEndian(bytes, BitsOf(values, row), width);
    cells.mutable_values<std::string_view>()[row] = cells.heap().Add(bytes);
  }
  cells.AddNulls(values);
  return cells;
}

// A row with no such cell has an empty map.
Vector DecodeMap(const Vector& gathered, const Type& type, const ColumnMapping& mapping) {
  VectorBuilder qualifiers(TypeId::kString);
  VectorBuilder values(TypeId::kString);
  Unnested parts{.offsets = {0}};
  const size_t hidden = mapping.hides_prefix ? mapping.cell.qualifier.size() : 0;
  for (const std::string_view cells :
       std::span(gathered.values<std::string_view>(), gathered.size())) {
    for (ByteReader in(cells); !in.done();) {
      const std::string_view qualifier = in.Sized();
      const std::string_view value = in.Sized();
      if (value.empty()) continue;  // As Hive does.
      qualifiers.Append(qualifier.substr(hidden));
      values.Append(value);
    }
    parts.offsets.push_back(values.size());
  }
  const Type& value_type = type.field(1);
  parts.children = {
      DecodePlain(qualifiers.Finish(), type.field(0), mapping.binary_keys),
      value_type.is_nested()
          ? ParseDelimited(values.Finish(), value_type, *mapping.delimiters, kLevelOfMapValues)
          : DecodePlain(values.Finish(), value_type, mapping.binary)};
  return NestRead(type, std::move(parts), gathered.size(), nullptr);
}

}  // namespace

bool ColumnMapping::operator==(const ColumnMapping& other) const {
  return kind == other.kind && cell == other.cell && binary == other.binary &&
         binary_keys == other.binary_keys && hides_prefix == other.hides_prefix &&
         (delimiters && other.delimiters ? *delimiters == *other.delimiters
                                         : delimiters == other.delimiters);
}

Vector DecodeCells(const Vector& cells, const Type& type, const ColumnMapping& mapping) {
  if (mapping.kind == ColumnMapping::Kind::kMap) return DecodeMap(cells, type, mapping);
  return type.is_nested() ? ParseDelimited(cells, type, *mapping.delimiters)
                          : DecodePlain(cells, type, mapping.binary);
}

Vector EncodeCells(const Vector& values, const ColumnMapping& mapping) {
  return values.type().is_nested() ? FormatDelimited(values, *mapping.delimiters, Within::kCell)
                                   : EncodePlain(values, mapping.binary);
}

MapCells EncodeMap(const Vector& maps, const ColumnMapping& mapping) {
  Unnested parts = Unnest(maps);
  const std::string& prefix = mapping.cell.qualifier;
  const auto qualifier_of = [&](std::string_view key) {
    if (mapping.hides_prefix) return prefix + std::string(key);
    if (!key.starts_with(prefix)) {
      Fail(ErrorCode::kInvalid, "The key {:?} lacks the prefix {:?}, so the map would not show it",
           key, prefix);
    }
    return std::string(key);
  };
  const Vector& values = parts.children[1];
  return {std::move(parts.offsets),
          Map(TypeId::kString, EncodePlain(parts.children[0], mapping.binary_keys), qualifier_of),
          values.type().is_nested()
              ? FormatDelimited(values, *mapping.delimiters, Within::kCell, kLevelOfMapValues)
              : EncodePlain(values, mapping.binary)};
}

Vector DecodeTimestamps(const Vector& stamps, TimeUnit unit, const Type& type) {
  VectorBuilder values(type);
  for (const int64_t stamp : std::span(stamps.values<int64_t>(), stamps.size())) {
    const Int128 nanos = Int128{stamp} * NanosPer(unit);
    if (type.id == TypeId::kTimestamp) {
      values.Append(nanos);
    } else {
      values.Append(static_cast<int64_t>(FloorDivide(nanos, NanosPer(TimeUnit::kMilliseconds))));
    }
  }
  return values.Finish();
}

Vector EncodeTimestamps(const Vector& values, TimeUnit unit) {
  Vector stamps(TypeId::kBigInt, values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    const Int128 nanos =
        values.type().id == TypeId::kTimestamp
            ? values.values<Int128>()[row]
            : Int128{values.values<int64_t>()[row]} * NanosPer(TimeUnit::kMilliseconds);
    const Int128 stamp = values.IsNull(row) ? kNow : FloorDivide(nanos, NanosPer(unit));
    if (stamp != static_cast<int64_t>(stamp)) {
      Fail(ErrorCode::kInvalid, "A `:timestamp` value is outside the years 1678 to 2261");
    }
    stamps.mutable_values<int64_t>()[row] = static_cast<int64_t>(stamp);
  }
  return stamps;
}

}  // namespace colonnade
