#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/resources.h"
#include "cells/newest.h"
#include "cells/read.h"
#include "cells/schema.h"
#include "colonnade/mutation.h"
#include "store/store.h"

namespace colonnade {

struct Row;
class TableStates;

// A table of versioned wide rows. Thread-safe; its cursors are not, and must not outlive it.
// Only one object of a process may be open on a table's spaces at a time.
// Writes throw kNotFound for an unknown family, and kInvalid or kLimit for a bad key or value.
// While it is disabled, reads and writes throw kInvalid. A read uses the schema of its snapshot.
class WideTable {
 public:
  // The schema's spaces must exist: see CreateSpaces. `read_schema` follows the changes of peers.
  WideTable(Store& store, Resources& resources, TableSchema schema,
            ReadSchema read_schema = nullptr);
  ~WideTable();
  WideTable(const WideTable&) = delete;
  WideTable& operator=(const WideTable&) = delete;

  // The present schema. The reference lasts as long as the table, and no change alters it.
  const TableSchema& schema() const;
  const TableSchema& SchemaAt(const Snapshot& snapshot) const;
  void RequireEnabled() const;
  // Brings those three up to date with peers. Reads and writes do that themselves.
  void Refresh() const;

  // Adds to `batch` the puts and deletes that record `schema`. The table then commits them, synced
  // and atomically with its own changes. It must not use the table.
  using SaveSchema = std::function<void(const TableSchema& schema, WriteBatch& batch)>;

  // Moves to `wanted`, an edited copy of schema(), and adds 1 to the generation. Families and
  // groups may be appended, but not removed or reordered: set `dropped` instead. Throws kInvalid
  // for a change of the time unit or of a family's group, time order or `counter`, and kConflict if
  // the schema has changed since the copy was made. On failure nothing changes.
  //
  // A change that could revive cells, lowers a version limit, or adds or drops an index passes
  // over the table's cells. Writers wait meanwhile; readers do not.
  void Alter(TableSchema wanted, const SaveSchema& save, const CancelToken& cancel);
  // Leaves the generation as it is.
  void SetEnabled(bool enabled, const SaveSchema& save);
  // Makes every declared index again from the cells.
  void RebuildIndexes(const CancelToken& cancel);

  // Applies all of `rows` in list order, or on failure none. Returns the result of each increment
  // and append, in the same order.
  std::vector<CellResult> Apply(std::span<const RowMutation> rows,
                                Durability durability = Durability::kSynced);
  // Applies `row` only if `check` holds for that row, and returns whether it did.
  bool CheckAndApply(const CellCheck& check, const RowMutation& row,
                     Durability durability = Durability::kSynced);
  // Both return the column's new value.
  int64_t Increment(std::string key, ColumnName column, int64_t amount,
                    Durability durability = Durability::kSynced);
  std::string Append(std::string key, ColumnName column, std::string suffix);

  // Whether a put at kNow is sure to come first in its column, whatever the family holds. To rely
  // on it, keep other writers out.
  bool PutsComeFirst(uint32_t family) const;

  bool has_peers() const { return store_.peers() != nullptr; }
  std::shared_ptr<const Snapshot> TakeSnapshot() const { return store_.TakeSnapshot(); }

  // With no snapshot these take their own. They throw kNotFound for an unknown family.
  std::unique_ptr<CellCursor> Get(std::string_view key, const ReadOptions& options = {},
                                  std::shared_ptr<const Snapshot> snapshot = nullptr) const;
  // What Get gives, if that takes only one lookup and so no snapshot or cursor: the newest cells of
  // an ordinary row, in a table of one access group without TTLs. Otherwise nullopt.
  std::optional<Row> TryGetWhole(std::string_view key, const ReadOptions& options) const;
  // `keys` must strictly ascend, and outlive the cursor.
  std::unique_ptr<CellCursor> GetRows(std::span<const std::string_view> keys,
                                      const ReadOptions& options = {},
                                      std::shared_ptr<const Snapshot> snapshot = nullptr) const;
  // In reverse, rows descend from the end of the range, and each row's cells still ascend.
  std::unique_ptr<CellCursor> Scan(const KeyRange& range, const ReadOptions& options = {},
                                   Direction direction = Direction::kForward,
                                   std::shared_ptr<const Snapshot> snapshot = nullptr,
                                   RowGate gate = {}) const;

  // The rows in `range` that have a cell for any of `lookups`. The work follows the number of cells
  // that have their prefixes. Throws kInvalid if a family lacks the index.
  std::unique_ptr<KeyCursor> FindRows(const std::vector<IndexLookup>& lookups,
                                      const KeyRange& range = {},
                                      std::shared_ptr<const Snapshot> snapshot = nullptr) const;

  // Rows in key order. An unknown family reads as absent. A column may be named more than once.
  std::unique_ptr<NewestCursor> ScanNewest(std::span<const ColumnName> columns,
                                           const KeyRange& range,
                                           std::shared_ptr<const Snapshot> snapshot) const;
  // `keys` must strictly ascend, and outlive the cursor.
  std::unique_ptr<NewestCursor> GetNewest(std::span<const ColumnName> columns,
                                          std::span<const std::string_view> keys,
                                          std::shared_ptr<const Snapshot> snapshot) const;

  // What ScanNewest would have given when the clock read `time`, in nanoseconds, whatever the
  // cells' timestamps. Throws kInvalid, saying which times are kept, unless history covers it.
  std::unique_ptr<NewestCursor> ScanAsOf(int64_t time, std::span<const ColumnName> columns,
                                         const KeyRange& range,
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

  Store& store_;
  std::unique_ptr<TableStates> states_;
};

}  // namespace colonnade
