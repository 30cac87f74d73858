#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cells/newest.h"
#include "cells/schema.h"
#include "types/vector.h"

namespace colonnade {

struct Delimiters;

// Where one SQL column of a mapped table lies in the wide table.
struct ColumnMapping {
  // kMap is a family, or its qualifiers that have a prefix, as a MAP.
  enum class Kind : uint8_t { kKey, kCell, kTimestamp, kMap };

  bool operator==(const ColumnMapping& other) const;

  Kind kind = Kind::kCell;
  ColumnName cell;  // Of kCell and kMap.
  // Big-endian bytes, where the default is text. Of a kMap, for its values.
  bool binary = false;
  bool binary_keys = false;
  bool hides_prefix = false;
  // Set only if the column's type is nested.
  std::shared_ptr<const Delimiters> delimiters;
};

// Reads a STRING vector of row keys, or of a NewestCursor's values for `mapping.cell`. One that
// does not decode becomes NULL.
Vector DecodeCells(const Vector& cells, const Type& type, const ColumnMapping& mapping);
// The reverse, for kKey and kCell.
Vector EncodeCells(const Vector& values, const ColumnMapping& mapping);

// The cells of a kMap. Row i has those from offsets[i] up to offsets[i + 1].
struct MapCells {
  std::vector<uint32_t> offsets;
  Vector qualifiers;
  Vector values;
};

// Throws kInvalid for a key that lacks a prefix which is not hidden.
MapCells EncodeMap(const Vector& maps, const ColumnMapping& mapping);

// Between a table's timestamps, as BIGINTs, and a `:timestamp` column: a BIGINT of milliseconds, or
// a TIMESTAMP. NULL encodes as the time of the write.
Vector DecodeTimestamps(const Vector& stamps, TimeUnit unit, const Type& type);
Vector EncodeTimestamps(const Vector& values, TimeUnit unit);

}  // namespace colonnade
