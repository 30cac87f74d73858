#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "base/cancel.h"
#include "scan/table_data.h"
#include "tablespace/format/schema.h"

namespace colonnade::tablespace {

class StoredTable;

// One partition's file, mapped. Thread-safe. It holds no descriptor, and stays readable if the file
// is deleted. Each part is checked when it is first read, and a mismatch throws kDamaged.
class Partition {
 public:
  // Reads only the file's directory. Throws kNotFound, kIo, kDamaged, or kUnsupported for a newer
  // format or a SQLite file.
  explicit Partition(const std::filesystem::path& path);
  ~Partition();

  // Checks every byte. Throws kDamaged or kCancelled.
  void Verify(const CancelToken& cancel) const;

  const PartitionSchema& schema() const;
  uint64_t file_bytes() const;
  // Tables go by their place in schema().
  uint64_t rows(size_t table) const;
  const StoredTable& table(size_t table) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

// A tablespace's partitions, by shard.
using Partitions = std::map<int, std::shared_ptr<const Partition>>;

// Throws kInvalid if there are none, or their schemas differ.
const PartitionSchema& CommonSchema(const Partitions& partitions);

// A table's rows in all the partitions, or in the first if it is replicated, for HiveQL. The types
// are ColumnSchema::type(), and a value that cannot have its column's type reads as NULL. The
// result outlives `partitions`.
TableData WholeTable(const Partitions& partitions, size_t table);

}  // namespace colonnade::tablespace
