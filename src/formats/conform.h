#pragma once

// Hive's schema evolution: how values that a file stores as one type are read as another.

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// Type::Nested for a file's own fields. Returns kVoid if a field is, or SQL allows no such type.
Type NestedTypeInFile(TypeId id, std::vector<Field> fields);

// Which of a file's columns, or of a struct's fields, holds the one with that name and place.
// Names ignore case. Where Hive made them all up, as `_col0` and so on, the place counts.
std::optional<size_t> FindStored(std::span<const Field> stored, std::string_view name, size_t place,
                                 bool by_position);

bool CanConform(const Type& from, const Type& to, bool by_position);
// A value that `to` cannot hold becomes NULL, as does a field that is not stored.
Vector Conform(const Vector& values, const Type& to, bool by_position);

}  // namespace colonnade
