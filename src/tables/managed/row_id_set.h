#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "columns/format.h"

namespace colonnade {

// The id of the first row of a table's part, by the part's place among them.
inline int64_t FirstRowId(size_t part) { return static_cast<int64_t>(part * kMaxSegmentRows); }

// Some of a table's rows, at one bit each. Thread-safe.
class RowIdSet {
 public:
  // Returns whether all of them were new.
  bool Add(std::span<const int64_t> ids);
  // Their places within that part, ascending.
  std::vector<uint32_t> RowsOf(size_t part) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::vector<uint64_t>> bits_;  // By part. Guarded by mutex_.
};

}  // namespace colonnade
