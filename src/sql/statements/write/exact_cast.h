#pragma once

// Conversions that change no value. What they throw is worded to follow a column's name.

#include "mirror/cell_codec.h"
#include "types/vector.h"

namespace colonnade {

// Throws kInvalid unless some values of `from` can become `to`. Struct fields go by name.
void RequireExactCast(const Type& from, const Type& to);

// Throws kInvalid, quoting the value, for one that `to` cannot hold. A number becomes a FLOAT if
// that equals it or prints as it does.
Vector ExactCast(const Vector& values, const Type& to);

// Throws kInvalid for a value that would not be read back from its cells as it is.
void RequireExactCells(const Vector& values, const ColumnMapping& mapping);

// For vectors from outside. Throws kInvalid for a value that is not of its type, which is not
// nested.
void RequireInRange(const Vector& values);

}  // namespace colonnade
