#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "columns/format.h"

namespace colonnade {

// The rows of one segment that later writes replaced or deleted. Immutable: scans share it without
// a lock, and a newer mask shares the blocks that it does not change.
class RowMask {
 public:
  using BlockBits = std::array<uint64_t, kBlockRows / 64>;
  // nullptr for a block with no row masked.
  using Blocks = std::array<std::shared_ptr<const BlockBits>, kMaxSegmentBlocks>;

  RowMask() = default;
  // `count` leaves out any bits past the segment's end, which only a query's own masks may have.
  RowMask(Blocks blocks, size_t count) : blocks_(std::move(blocks)), count_(count) {}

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
  Blocks blocks_;
  size_t count_ = 0;
};

}  // namespace colonnade
