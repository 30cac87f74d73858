#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "base/cancel.h"
#include "base/resources.h"
#include "tablespace/format/datum.h"
#include "tablespace/format/schema.h"
#include "types/vector.h"

namespace colonnade::tablespace {

// Writes one partition's file, for one thread at a time. It holds a few MiB of rows, and one
// thread's share of Resources::sort_bytes() while it sorts an index, so each thread may run one.
// Failures throw kIo or kCancelled. Unless Finish has returned, the destructor removes the file.
class PartitionWriter {
 public:
  PartitionWriter(const std::filesystem::path& path, PartitionSchema schema, Resources& resources,
                  const CancelToken& cancel);
  ~PartitionWriter();

  const PartitionSchema& schema() const;

  // Give one table's rows after another's, each in insertion order and through only one of these.
  // A table may have no rows.
  //
  // Rows, any number, whose rowids count from 1. Each column has the physical form of its
  // ColumnSchema::type(). NaN becomes NULL.
  void Append(size_t table, const Batch& rows);
  // A row with values of any storage class. Requires ascending rowids.
  void AppendRow(size_t table, int64_t rowid, std::span<const Datum> values);

  // Builds the indexes, and syncs the file.
  void Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace colonnade::tablespace
