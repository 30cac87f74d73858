#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "cells/newest.h"
#include "cells/wide_table.h"
#include "colonnade/mutation.h"

namespace colonnade {

// Rows for a BulkWriter, column by column.
struct BulkRows {
  struct Column {
    // One for each row. A value whose data() is nullptr is missing; an empty one's is not.
    std::span<const std::string_view> values;
    // Whether a missing value deletes the column's versions up to the row's timestamp, or leaves
    // them alone.
    bool missing_deletes = false;
  };

  std::span<const std::string_view> keys;
  // One for each of the writer's columns.
  std::vector<Column> columns;
  // Empty, or one for each row, in the table's unit. kNow is the time of the commit, which
  // in nanoseconds is later for each row than for the one before.
  std::span<const int64_t> timestamps;
  // Rows with one key apply by ascending `order`, then by their place in the batch.
  uint64_t order = 0;
};

// One put or delete for a BulkWriter, as in CellMutation.
struct BulkCell {
  std::string_view row;
  uint32_t family = 0;  // An id: see RequireFamily. Unused when deleting a row.
  std::string_view qualifier;
  std::string_view value;
  // In a table that counts nanoseconds, kNow gives each cell a later time than the one before.
  int64_t timestamp = kNow;
  Op op = Op::kPut;  // Or a delete.
};

// Whether a COUNTER family takes `value` in a put.
bool IsCounterText(std::string_view value);

// One atomic statement of any size, in memory bounded by Resources::sort_bytes(). Nothing changes
// unless Commit succeeds. Cells that it does not name stay.
class BulkWriter {
 public:
  // Whether deletes leave markers, which only raw reads show.
  enum class Markers : uint8_t { kLeave, kOmit };

  // Takes cells. `table` and `cancel` must outlive the writer.
  BulkWriter(WideTable& table, const CancelToken& cancel, Markers markers = Markers::kLeave);
  // Takes rows, whose deletes leave no markers. Throws kNotFound for an unknown family, and
  // kInvalid for a column that is named twice.
  BulkWriter(WideTable& table, std::span<const ColumnName> columns, const CancelToken& cancel);
  ~BulkWriter();
  BulkWriter(const BulkWriter&) = delete;
  BulkWriter& operator=(const BulkWriter&) = delete;

  // Copies the rows. Thread-safe. Throws kInvalid or kLimit for a bad key or value, after which
  // the writer must be dropped.
  void Add(const BulkRows& rows);
  // Likewise. Cells apply by ascending `order`, which no two calls may share, then by their place.
  // Neighbours with one row are sorted as a unit, so give some thousands at a time.
  void Add(std::span<const BulkCell> cells, uint64_t order);

  // Keeps the table's other writers waiting from now until Commit, so that the statement may depend
  // on what it reads meanwhile. Call it on the thread that commits or drops the writer.
  void Fence();

  // Makes every row visible at once, and durable. Call it once, after every Add has returned.
  // The table's other writers wait while a large statement merges; readers do not.
  void Commit();

 private:
  class Statement;

  std::unique_ptr<Statement> statement_;
};

}  // namespace colonnade
