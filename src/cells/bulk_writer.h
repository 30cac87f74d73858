#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "cells/mutation.h"
#include "cells/newest.h"
#include "cells/wide_table.h"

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
  // Empty, or one for each row, in the table's unit. kNow is the time of the commit.
  std::span<const int64_t> timestamps;
  // Rows with one key apply by ascending `order`, then by their place in the batch.
  uint64_t order = 0;
};

// One atomic statement of any size, in memory bounded by Resources::sort_bytes(). Nothing changes
// unless Commit succeeds. Cells that it does not name stay. Its deletes leave no markers.
class BulkWriter {
 public:
  // `table` and `cancel` must outlive the writer. Throws kNotFound for an unknown family, and
  // kInvalid for a column that is named twice.
  BulkWriter(WideTable& table, std::span<const ColumnName> columns, const CancelToken& cancel);
  ~BulkWriter();
  BulkWriter(const BulkWriter&) = delete;
  BulkWriter& operator=(const BulkWriter&) = delete;

  // Copies the rows. Thread-safe. Throws kInvalid or kLimit for a bad key or value, after which
  // the writer must be dropped.
  void Add(const BulkRows& rows);

  // Makes every row visible at once, and durable. Call it once, after every Add has returned.
  // The table's other writers wait while a large statement merges; readers do not.
  void Commit();

 private:
  class Statement;

  std::unique_ptr<Statement> statement_;
};

}  // namespace colonnade
