#pragma once

#include <cstdint>

#include "cells/newest.h"
#include "cells/schema.h"
#include "types/vector.h"

namespace colonnade {

// Where one SQL column of a mapped table lies in the wide table.
struct ColumnMapping {
  enum class Kind : uint8_t { kKey, kCell, kTimestamp };

  Kind kind = Kind::kCell;
  ColumnName cell;
  // Big-endian bytes, where the default is text.
  bool binary = false;
};

// Reads a STRING vector of cell values or row keys. One that does not decode becomes NULL.
Vector DecodeCells(const Vector& cells, const Type& type, bool binary);
Vector EncodeCells(const Vector& values, bool binary);

// Between a table's timestamps, as BIGINTs, and a `:timestamp` column: a BIGINT of milliseconds, or
// a TIMESTAMP. NULL encodes as the time of the write.
Vector DecodeTimestamps(const Vector& stamps, TimeUnit unit, const Type& type);
Vector EncodeTimestamps(const Vector& values, TimeUnit unit);

}  // namespace colonnade
