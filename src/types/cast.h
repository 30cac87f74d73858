#pragma once

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// Whether Hive has a CAST between these types. Nested types of one shape convert field by field.
bool CanCast(const Type& from, const Type& to);

// Hive's CAST: a value that does not convert becomes NULL. Requires CanCast.
Vector Cast(const Vector& input, const Type& to);

}  // namespace colonnade
