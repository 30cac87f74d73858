#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "columns/format.h"
#include "types/vector.h"

namespace colonnade {

// The integer of which `text` is the shortest decimal spelling, if it has up to 18 digits.
std::optional<int64_t> ParseCanonicalInteger(std::string_view text);

// Returns `values` as BIGINTs if that loses nothing, noting how in `header`, or else unchanged.
// This is what makes a STRING column of numbers as small and as fast as a typed one.
Vector Narrow(const Vector& values, segment_format::ColumnHeader& header);

// Undoes Narrow.
Vector Widen(const Vector& stored, const segment_format::ColumnHeader& header, const Type& type);

}  // namespace colonnade
