#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "scan/code_space.h"
#include "scan/part_expr.h"

namespace colonnade {

// Rows in turn update this many copies of a small table. With one copy, a run of rows in the same
// slot would each wait for the store of the row before.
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
  void Add(PartRows& rows);
  // Those that are not empty.
  Bins Finish();

 private:
  CodeSpace space_;
  size_t copy_stride_;  // 0 if there is one copy.
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> joint_codes_;
};

// For each slot of one part: its rows, and the count and the sum of one expression's values.
// They share a cache line, so that sum, count, avg and count(*) take one pass.
class Tally {
 public:
  struct Totals {
    std::vector<uint32_t> rows;
    std::vector<uint32_t> values;
    Vector sums;  // As doubles or as wide integers.
  };

  // `argument` yields narrow integers or doubles. If it is nullptr, only rows are counted.
  Tally(PartExpr* argument, bool of_doubles, size_t slots);

  // Only grows.
  void Resize(size_t slots);
  // `slots` is nullptr if every row is in slot 0.
  void Add(PartRows& rows, const uint32_t* slots);

  std::vector<uint32_t> OccupiedSlots() const;
  Totals Finish(std::span<const uint32_t> slots) const;

 private:
  struct Cell {
    int64_t sum = 0;      // Or a double's bits.
    uint64_t counts = 0;  // Rows in the high half, and values in the low.
  };

  template <typename T>
  void AddAs(PartRows& rows, const uint32_t* slots);
  template <typename T, typename Term>
  void Scatter(const uint32_t* slots, size_t rows, Term term);
  template <typename T>
  void AddToCell(Cell* cells, size_t index, Cell term);
  void NoteWrap(size_t index, int32_t direction);
  void AddRunOfCodes(const LookupTable& table, const uint32_t* codes, size_t rows);

  PartExpr* argument_;
  bool of_doubles_;
  size_t copies_;
  std::vector<Cell> cells_;  // A slot's copies lie together.
  // Signed counts of the times that each cell's sum wrapped. Empty until one does.
  std::vector<int32_t> wraps_;
  std::vector<Cell> term_of_code_;
};

}  // namespace colonnade
