#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/cancel.h"
#include "manifest/manifest.h"
#include "tables/managed/partitions.h"
#include "tables/row_changer.h"
#include "tables/warehouse.h"

namespace colonnade {

struct TableChange {
  SqlTable after;  // An edited copy of the table.
  // For a managed table: makes rows of the new data columns from rows of the old, on several
  // threads. Without it the old must be the first of the new, and nothing is rewritten.
  std::function<Batch(const Batch&)> convert;
  // Gives a partition's new values. Without it they stay.
  PartitionChange convert_partition;
};

// A table as a statement must read it in order to change its rows.
struct RowTarget {
  // A copy with further columns at its end. The last is a BIGINT that differs for each row.
  std::shared_ptr<const SqlTable> table;
  size_t place_column = 0;  // The one by which a RowChanger finds a row.
};

// The changes to SQL tables that go beyond adding rows. Thread-safe. Each is atomic and durable,
// and fails as Warehouse's do if the table has changed since it was found.
class TableEditor {
 public:
  TableEditor(Warehouse& warehouse, const CancelToken& cancel)
      : state_(*warehouse.state_), cancel_(cancel) {}

  // Other writers of a managed table wait while it is rewritten. The partitions of a table with a
  // location keep their folders.
  void Alter(const std::shared_ptr<const SqlTable>& table, TableChange change);

  // These throw kNotFound for a partition that is missing, and kAlreadyExists for one that is in
  // the way. Only rows in shared segments are rewritten.
  void RenamePartition(const SqlTable& table, const std::vector<Value>& from,
                       const std::vector<Value>& to);
  // Between two managed tables with the same column types.
  void MovePartitions(const SqlTable& from, const SqlTable& to,
                      std::span<const std::vector<Value>> partitions);

  // For a managed or a mapped table.
  RowTarget Target(const SqlTable& table);
  std::unique_ptr<RowChanger> ChangeRows(const SqlTable& table);

 private:
  friend class JointInsert;

  void Replace(const std::shared_ptr<const SqlTable>& table,
               const std::shared_ptr<const SqlTable>& after,
               const std::function<void(WriteBatch)>& write);

  WarehouseState& state_;
  const CancelToken& cancel_;
};

// Inserts into managed tables that take effect together. Not thread-safe.
class JointInsert {
 public:
  explicit JointInsert(const TableEditor& editor)
      : state_(editor.state_), cancel_(editor.cancel_) {}

  // Its Commit only hands the rows over to this object. A table may have several writers, and
  // overwriting spares the rows of the others.
  std::unique_ptr<TableWriter> NewWriter(const std::shared_ptr<const SqlTable>& table,
                                         const InsertOptions& options);
  void Commit();

 private:
  struct Pending {
    std::shared_ptr<const SqlTable> table;
    PartitionSet overwritten;
    std::vector<WrittenRows> written;
  };

  WarehouseState& state_;
  const CancelToken& cancel_;
  std::map<TableId, Pending> pending_;
};

}  // namespace colonnade
