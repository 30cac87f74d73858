#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "columns/value_index.h"
#include "types/vector.h"

namespace colonnade {

// Collects rows and encodes them as one segment.
class SegmentWriter {
 public:
  // `unique_column` names a column without repeats, which is then stored plain, as a key must be.
  // Each of `indexed_columns` gets a bitmap index.
  explicit SegmentWriter(std::span<const Type> types,
                         std::optional<size_t> unique_column = std::nullopt,
                         std::span<const size_t> indexed_columns = {});

  // Copies the rows. Requires that the total stays within kMaxSegmentRows.
  void Append(const Batch& batch);

  size_t rows() const { return rows_; }
  // About the memory held.
  size_t bytes() const;

  // Returns the segment's bytes. Requires at least one row.
  std::string Finish() &&;

 private:
  // Holds codes until the values prove too varied for a dictionary, and plain values from then.
  struct PendingColumn {
    void Append(const Vector& values);
    void GiveUpCodes();

    std::optional<ValueIndex> distinct;
    std::vector<uint32_t> codes;
    VectorBuilder plain;
    size_t plain_bytes = 0;
    bool indexed = false;
  };

  std::vector<PendingColumn> columns_;
  size_t rows_ = 0;
};

}  // namespace colonnade
