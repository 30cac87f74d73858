#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "cells/schema.h"
#include "tables/sql_table.h"

namespace colonnade {

class WarehouseState;

struct SnapshotInfo {
  std::string name;
  TableName table;         // As it was called then.
  int64_t created_at = 0;  // In nanoseconds.
};

// Changes wide tables as wholes: see Warehouse::admin. Thread-safe. Each change is atomic and
// durable, and SQL tables go on mapping the table through it. One change to the catalog runs at a
// time, while reads and writes go on. Missing and duplicate names throw kNotFound and
// kAlreadyExists.
//
// A WideTable that is held stays good through Alter, Rename and SetEnabled. Truncating, restoring
// or dropping its table disables it for ever, so that it cannot lose a write: find the table again.
class WideAdmin {
 public:
  explicit WideAdmin(WarehouseState& state) : state_(state) {}

  // `edit` changes a copy of the schema, within the rules of WideTable::Alter. It may throw, and
  // must not use the warehouse. Mappings follow a family that is renamed.
  void Alter(const TableName& name, const std::function<void(TableSchema&)>& edit,
             const CancelToken& cancel);
  // May move the table to another database.
  void Rename(const TableName& from, const TableName& to);
  // Leaves the table empty and enabled, with the same schema.
  void Truncate(const TableName& name);
  void SetEnabled(const TableName& name, bool enabled);

  // A snapshot is a copy of a table's schema and cells at one moment, and outlives the table.
  void CreateSnapshot(const TableName& table, const std::string& snapshot,
                      const CancelToken& cancel);
  // By name.
  std::vector<SnapshotInfo> ListSnapshots() const;
  // Makes a new, enabled table.
  void CloneSnapshot(const std::string& snapshot, const TableName& table,
                     const CancelToken& cancel);
  // Replaces the snapshot's table, which must be disabled and stays so, or else makes it anew.
  void RestoreSnapshot(const std::string& snapshot, const CancelToken& cancel);
  void DeleteSnapshot(const std::string& snapshot);

 private:
  WarehouseState& state_;
};

}  // namespace colonnade
