#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/mutation.h"

namespace colonnade {

// The keys from `begin` up to, but not including, `end`. An empty `end` is no bound.
struct KeyRange {
  std::string begin = {};
  std::string end = {};
};

enum class Direction : uint8_t { kForward, kReverse };

// One column, or with no qualifier a whole family.
struct ColumnSelector {
  std::string family;
  std::optional<std::string> qualifier = {};
};

// Which cells of a row to read.
struct ReadOptions {
  // Their union, in any order. Empty selects everything.
  std::vector<ColumnSelector> columns = {};
  // Timestamps in [min_time, max_time), in the table's unit.
  int64_t min_time = std::numeric_limits<int64_t>::min();
  int64_t max_time = std::numeric_limits<int64_t>::max();
  // For each column, counted within the time range. 0 is all.
  uint32_t versions = 1;
  // Families come by name, as in HBase, or else by id, as in HQL.
  bool families_by_name = true;
  // Also gives the deleted cells that a family keeps, and delete markers, each ahead of its scope.
  // Markers are a record only, and compaction or a later write may discard them.
  bool raw = false;
};

struct Cell {
  std::string_view row;
  std::string_view family;  // Empty in a row's delete marker.
  std::string_view qualifier;
  std::string_view value;
  int64_t timestamp = 0;
  Op op = Op::kPut;  // Or, for a marker, the kind of delete.
  bool starts_row = false;
  uint32_t family_id = 0;  // From 1, in the order in which the families were added.
  // When it was written, in the table's unit, or 0 if that is its timestamp.
  int64_t written_at = 0;
};

// Streams cells by row, family, qualifier, then the family's time order. Views last until the next
// call of Next.
class CellCursor {
 public:
  virtual ~CellCursor() = default;

  // Returns nullptr at the end.
  virtual const Cell* Next() = 0;

  // These pass over cells without reading them. Next must have just returned a cell, and only one
  // may be called before the next call of Next.
  virtual void SkipRow() = 0;
  virtual void SkipFamily() = 0;
  virtual void SkipColumn() = 0;
  // Goes on at the family's first column at or after `qualifier`, which must follow the cell's.
  virtual void SkipToQualifier(std::string_view qualifier) = 0;
};

}  // namespace colonnade
