#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scan/batch_reader.h"
#include "scan/code_space.h"

namespace colonnade {

// Rows in turn update this many copies of a small table. With one copy, a run of rows in the same
// place would each wait for the store of the row before.
inline constexpr size_t kCopies = 4;

// How many rows of one part have each combination of some columns' codes. Any aggregate of those
// columns can then be computed from the combinations, at one increment a row for all together.
class Histogram {
 public:
  struct Bins {
    std::vector<uint64_t> numbers;
    std::vector<uint32_t> counts;
  };

  explicit Histogram(CodeSpace space);

  const CodeSpace& space() const { return space_; }
  void Add(BatchReader& rows);
  // Those that are not empty.
  Bins Finish();

 private:
  CodeSpace space_;
  size_t copy_stride_;  // 0 if there is one copy.
  // Each copy ends in a bin for the rows that are not selected.
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> joint_codes_;
};

}  // namespace colonnade
