#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scan/index_search.h"
#include "scan/part_columns.h"

namespace colonnade {

// Walks the candidates of one part that pass the scan's filter, on one thread. Unlike a PartScan,
// it reads single values, and so prepares no dictionary and visits no batch in vain.
class PartFetch {
 public:
  // The arguments must outlive this. Nothing is read until Next.
  PartFetch(const ScanSource& source, const PartCandidates& candidates)
      : source_(source), candidates_(candidates), shared_(source.table->types.size()) {}

  // Moves to the next 1 to kBatchRows rows, and returns false at the end.
  bool Next();
  // Their places in the part.
  std::span<const uint32_t> rows() const { return rows_; }
  // Has every column of the table, of which only the `wanted` hold values.
  Batch Fetch(std::span<const ColumnId> wanted);
  // Leaves only the rows whose flag is 1.
  void Keep(const uint8_t* flags);

 private:
  Vector FetchColumn(ColumnId id);

  const ScanSource& source_;
  const PartCandidates& candidates_;
  std::optional<std::vector<uint32_t>> found_;
  std::span<uint32_t> rows_;
  std::span<uint32_t> left_;
  std::vector<Vector> shared_;  // A partition column's value, repeated.
};

}  // namespace colonnade
