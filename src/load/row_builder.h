#pragma once

#include <atomic>
#include <cstdint>

#include "load/import_target.h"
#include "load/null_rule.h"
#include "load/source_file.h"

namespace colonnade {

// Turns a file's records into rows for the target's TableWriter. Thread-safe.
class RowBuilder {
 public:
  // `target` and `nulls` must outlive the builder.
  RowBuilder(const ImportTarget& target, const NullRule& nulls, bool from_typed)
      : target_(target), nulls_(nulls), from_typed_(from_typed) {}

  // Throws kInvalid, naming the first record with a value that does not fit or with no key.
  Batch Build(Records& records);

  // How many rows for a wide table had a key and only NULLs.
  uint64_t rows_without_cells() const { return rows_without_cells_; }

 private:
  struct Fault;

  Vector BuildColumn(size_t column, Vector fields, Fault& fault) const;
  Vector BuildNested(size_t column, Vector fields, Fault& fault) const;
  Vector JoinKey(const Batch& rows, Fault& fault) const;
  bool StoresText(size_t column) const;
  void CountRowsWithoutCells(const Batch& rows);

  const ImportTarget& target_;
  const NullRule& nulls_;
  const bool from_typed_;
  std::atomic<uint64_t> rows_without_cells_ = 0;
};

}  // namespace colonnade
