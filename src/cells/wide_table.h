#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/resources.h"
#include "cells/mutation.h"
#include "cells/newest.h"
#include "cells/read.h"
#include "cells/schema.h"
#include "store/store.h"

namespace colonnade {

struct TableState;

// A table of versioned wide rows. Thread-safe; its cursors are not, and must not outlive it.
// Only one object may be open on a table's spaces at a time. Reopening may add or drop families.
// Writes throw kNotFound for an unknown family, and kInvalid or kLimit for a bad key or value.
class WideTable {
 public:
  // The schema's spaces must exist: see CreateSpaces.
  WideTable(Store& store, Resources& resources, TableSchema schema);
  ~WideTable();
  WideTable(const WideTable&) = delete;
  WideTable& operator=(const WideTable&) = delete;

  const TableSchema& schema() const;

  // Applies all of `rows` in list order, or on failure none. Returns the result of each increment
  // and append, in the same order.
  std::vector<CellResult> Apply(std::span<const RowMutation> rows,
                                Durability durability = Durability::kSynced);
  // Applies `row` only if `check` holds for that row, and returns whether it did.
  bool CheckAndApply(const CellCheck& check, const RowMutation& row,
                     Durability durability = Durability::kSynced);
  // Both return the column's new value.
  int64_t Increment(std::string key, ColumnName column, int64_t amount);
  std::string Append(std::string key, ColumnName column, std::string suffix);

  // With no snapshot these take their own. They throw kNotFound for an unknown family.
  std::unique_ptr<CellCursor> Get(std::string_view key, const ReadOptions& options = {},
                                  std::shared_ptr<const Snapshot> snapshot = nullptr) const;
  // In reverse, rows descend from the end of the range, and each row's cells still ascend.
  std::unique_ptr<CellCursor> Scan(const KeyRange& range, const ReadOptions& options = {},
                                   Direction direction = Direction::kForward,
                                   std::shared_ptr<const Snapshot> snapshot = nullptr) const;

  // Rows in key order. An unknown family reads as absent. A column may be named more than once.
  std::unique_ptr<NewestCursor> ScanNewest(std::span<const ColumnName> columns,
                                           const KeyRange& range,
                                           std::shared_ptr<const Snapshot> snapshot) const;
  // `keys` must strictly ascend, and outlive the cursor.
  std::unique_ptr<NewestCursor> GetNewest(std::span<const ColumnName> columns,
                                          std::span<const std::string_view> keys,
                                          std::shared_ptr<const Snapshot> snapshot) const;

  // Returns fewer than `parts` ascending, non-empty keys that cut the table into similar shares.
  std::vector<std::string> SplitKeys(size_t parts) const;
  // Rows and bytes, roughly.
  SizeEstimate EstimateSize() const;

  // Whether writes record their row keys. Off in a new table, and stored. Turn it on before taking
  // the first snapshot whose position will be asked about.
  void TrackChanges(bool on);
  // The keys of the rows written after `from` and up to `to`, or nullptr if that is unknown:
  // tracking was off or trimmed, or a bulk commit was too large to list. Expiry is no write.
  std::unique_ptr<ChangeCursor> ChangedRows(Position from, const Snapshot& to) const;
  // Forgets the changes at or before `position`.
  void TrimChanges(Position position);

  // Frees the space of expired cells, delete markers and dropped families now.
  void Compact();

 private:
  friend class BulkWriter;

  std::unique_ptr<TableState> state_;
};

}  // namespace colonnade
