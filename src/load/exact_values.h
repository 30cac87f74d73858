#pragma once

#include <cstddef>
#include <optional>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// Hive's parsing turns a bad field into NULL, drops a fraction and cuts a long string. An import
// must do none of these. Returns the first row at which `values`, which is ParseFields of `fields`,
// lost something. FLOAT and DOUBLE may round.
std::optional<size_t> FindInexact(const Vector& fields, const Vector& values);

// A quick proof that `fields`, padded as a Chunk is, holds only NULLs and plain INT values.
bool AllShortIntegers(const Vector& fields);

}  // namespace colonnade
