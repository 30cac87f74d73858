#include "formats/conform.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "types/cast.h"
#include "types/delimited.h"
#include "types/map.h"
#include "types/nested.h"
#include "types/number.h"

namespace colonnade {
namespace {

// Parquet stores a map as a list of pairs, and Hive reads any such list as a map.
bool IsPairsForMap(const Type& from, const Type& to) {
  return to.id == TypeId::kMap && from.id == TypeId::kArray &&
         from.field(0).id == TypeId::kStruct && from.field(0).fields->size() == 2;
}

std::optional<size_t> SourceOfField(const Type& from, const Type& to, size_t field,
                                    bool by_position) {
  return FindStored(*from.fields, (*to.fields)[field].name, field,
                    by_position || to.id != TypeId::kStruct);
}

// A CAST would wrap or saturate.
Vector ConformToInteger(const Vector& values, const Type& to) {
  const Wrapper range(to);
  if (values.type().is_integer()) {
    return Map(to, values, [range](int64_t value) { return Checked{value, range.Holds(value)}; });
  }
  return Map(to, values, [range](double value) -> std::optional<int64_t> {
    const auto whole = Saturate<int64_t>(value);
    if (value >= -0x1p63 && value < 0x1p63 && range.Holds(whole)) return whole;
    return std::nullopt;
  });
}

}  // namespace

Type NestedTypeInFile(TypeId id, std::vector<Field> fields) {
  for (Field& field : fields) {
    if (field.type.id == TypeId::kVoid) return TypeId::kVoid;
    absl::AsciiStrToLower(&field.name);
  }
  try {
    return Type::Nested(id, std::move(fields));
  } catch (const Error&) {
    // The file's other columns can still be read.
    return TypeId::kVoid;
  }
}

std::optional<size_t> FindStored(std::span<const Field> stored, std::string_view name, size_t place,
                                 bool by_position) {
  const auto is_made_up = [](const Field& field) {
    return field.name.starts_with("_col") && field.name.size() > 4 && IsDigit(field.name[4]);
  };
  if (!by_position && !std::ranges::all_of(stored, is_made_up)) {
    const auto is_named = [&](const Field& field) {
      return absl::EqualsIgnoreCase(field.name, name);
    };
    place = std::ranges::find_if(stored, is_named) - stored.begin();
  }
  return place < stored.size() ? std::optional(place) : std::nullopt;
}

bool CanConform(const Type& from, const Type& to, bool by_position) {
  if (!from.is_nested() || !to.is_nested()) return CanCast(from, to);
  const bool is_pairs = IsPairsForMap(from, to);
  if (!is_pairs && from.id != to.id) return false;
  if (to.id == TypeId::kUnion && from.fields->size() > to.fields->size()) return false;
  const Type& parent = is_pairs ? from.field(0) : from;
  for (size_t i = 0; i < to.fields->size(); ++i) {
    const std::optional<size_t> source = SourceOfField(parent, to, i, by_position);
    if (source && !CanConform(parent.field(*source), to.field(i), by_position)) return false;
  }
  return true;
}

Vector Conform(const Vector& values, const Type& to, bool by_position) {
  const Type& from = values.type();
  if (from == to) return values;
  // Files hold instants in UTC, whatever the session's zone.
  if (from.id == TypeId::kTimestamp && to.id == TypeId::kTimestampLocal) return values.As(to);
  if (!to.is_nested()) {
    const bool may_overflow =
        to.is_integer() && from.is_numeric() && from.id != TypeId::kDecimal && from.id > to.id;
    return may_overflow ? ConformToInteger(values, to) : Cast(values, to);
  }
  Unnested parts = Unnest(values);
  const bool is_pairs = IsPairsForMap(from, to);
  if (is_pairs) parts.children = Unnest(parts.children[0]).children;
  const std::vector<Vector> stored = std::exchange(parts.children, {});
  for (size_t i = 0; i < to.fields->size(); ++i) {
    const auto source = SourceOfField(is_pairs ? from.field(0) : from, to, i, by_position);
    parts.children.push_back(source ? Conform(stored[*source], to.field(i), by_position)
                                    : Vector::Repeat(to.field(i), {}, values.size()));
  }
  return NestRead(to, std::move(parts), values.size(), values.nulls());
}

}  // namespace colonnade
