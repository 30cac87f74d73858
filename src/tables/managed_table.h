#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/resources.h"
#include "manifest/manifest.h"
#include "scan/table_data.h"
#include "tables/sql_table.h"

namespace colonnade {

// Segments by their partition values, oldest first. An unpartitioned table has one such list, under
// no values.
using Partitions = std::map<std::vector<Value>, std::vector<std::shared_ptr<StoredSegment>>>;

// A table whose only copy is its segments. Thread-safe.
//
// In its manifest a segment's label is its partition values, and the header lists the partitions
// that have no segment. A value is the index of its kind in Value, then 8, 16 or sized bytes.
class ManagedTable {
 public:
  // `publish_mutex` is held whenever data() is read or changes, so that a reader of several tables
  // sees them at one moment.
  ManagedTable(std::shared_ptr<const SqlTable> table, Store& store, SegmentFolder& folder,
               Resources& resources, std::mutex& publish_mutex);

  const SqlTable& definition() const { return *table_; }
  std::span<const Type> stored_types() const {
    return std::span(types_).first(types_.size() - table_->partition_columns);
  }

  // Requires the publish mutex.
  const std::shared_ptr<const TableData>& data() const { return data_; }
  std::vector<std::vector<Value>> ListPartitions();

  // Adds segments to their partitions or, if `overwrite`, replaces those partitions. `batch` is
  // committed in the same write.
  void Commit(const Partitions& added, bool overwrite, WriteBatch batch = {});
  // Removes the data. Later commits throw kNotFound.
  void Retire();

 private:
  // Keeps many small inserts from making as many segments.
  void MergeSmallTail(std::vector<std::shared_ptr<StoredSegment>>& segments) const;
  void Publish(Partitions partitions);

  const std::shared_ptr<const SqlTable> table_;
  const std::vector<Type> types_;
  SegmentFolder& folder_;
  Resources& resources_;
  std::mutex& publish_mutex_;
  std::shared_ptr<const TableData> data_;

  // Guards all that follows.
  std::mutex mutex_;
  Manifest manifest_;
  Partitions partitions_;
  bool retired_ = false;
};

}  // namespace colonnade
