#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// Reads the STRING vector `fields` as Hive reads the fields of a text file or a text cell. One
// that does not parse becomes NULL. Unlike CAST, only `true` and `false` are booleans.
// Throws kUnsupported for a nested type.
Vector ParseFields(const Vector& fields, const Type& type);

// The reverse: a STRING vector of values as Hive writes them to a text file or a text cell.
Vector FormatFields(const Vector& values);

// Appends one value, which is not NULL, as Hive prints it in a result.
void AppendDisplayText(std::string& out, const Vector& values, size_t row);

// Appends `text` in double quotes, with JSON's escapes.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace colonnade
