#pragma once

// The lists of columns that a descriptor writes as text. Names ignore ASCII case. Faults throw
// kInvalid.

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "tablespace/format/schema.h"
#include "types/type.h"

namespace colonnade::tablespace::generate {

// `id:int,name:string`. The types become BOOLEAN, INT, BIGINT, FLOAT, DOUBLE and STRING.
std::vector<Field> ParseSchema(std::string_view text);

// The same columns, each with the nearest type that a schema can name.
std::vector<Field> InferSchema(std::span<const Field> columns);

size_t PlaceOfColumn(std::string_view name, std::span<const Field> columns);

// `a,b`
std::vector<size_t> ParseColumns(std::string_view text, std::span<const Field> columns);

// `a:asc, b:desc`, or nothing.
std::vector<KeyColumn> ParseOrder(std::string_view text, std::span<const Field> columns);

}  // namespace colonnade::tablespace::generate
