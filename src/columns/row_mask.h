#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "columns/format.h"

namespace colonnade {

// The rows of one segment that later writes replaced or deleted. Immutable: scans share it without
// a lock, and a newer mask shares the blocks that it does not change.
class RowMask {
 public:
  // Returns a copy that also holds `rows`, which may repeat or be unsorted.
  [[nodiscard]] RowMask With(std::span<const uint32_t> rows) const;

  size_t count() const { return count_; }
  bool Contains(size_t row) const;
  // A bit for each row of the batch, or nullptr if its block has none masked.
  const uint64_t* BatchBits(size_t batch) const;
  // The rows that `earlier` lacks, ascending.
  std::vector<uint32_t> Since(const RowMask& earlier) const;

  // The gaps between rows, as varints.
  std::string Encode() const;
  static RowMask Decode(std::string_view bytes);

 private:
  using BlockBits = std::array<uint64_t, kBlockRows / 64>;

  std::array<std::shared_ptr<const BlockBits>, kMaxSegmentBlocks> blocks_;
  size_t count_ = 0;
};

}  // namespace colonnade
