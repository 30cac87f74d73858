#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "kernels/accumulator.h"
#include "scan/selection.h"

namespace colonnade {

// For each group: its rows, and the count and the sum of one argument. So sum, count, avg and
// count(*) take one pass together.
//
// A row costs one addition, to a 64-bit cell that packs a count above a sum of small integers. Rows
// whose argument is NULL go to a second set of cells, so no loop branches on them. What does not
// fit a cell goes to arrays that are made when first needed.
class Tally final : public Accumulator {
 public:
  // Without `sums` it only counts, and its argument may be of any type, or absent.
  // `fixed_groups` is their number if that will not grow, and otherwise 0.
  Tally(bool sums, size_t fixed_groups);

  void Resize(size_t groups) override;
  void Add(const GroupedRows& rows, const Operand& values) override;
  void Merge(Accumulator& other, std::span<const uint32_t> from,
             std::span<const uint32_t> to) override;
  Vector Finish(const Aggregate& aggregate, std::span<const uint32_t> groups) override;
  size_t bytes() const override;

  // Adds to one group the `count` selected rows of a whole batch. `run` has first_of_run set, or is
  // empty if there is no argument.
  void AddSelected(uint32_t group, const Selection& rows, size_t count, const Operand& run);

  // The groups in [begin, end) that have a row.
  std::vector<uint32_t> Occupied(size_t begin, size_t end) const;

 private:
  struct Totals {
    void Add(const Totals& other);

    Int128 sum;  // Of integers and decimals.
    double real_sum;
    int64_t values;
    int64_t nulls;
    bool overflowed;
  };

  size_t cell_count() const { return has_nulls_ ? 2 * half_ : half_; }
  void AllowNulls();
  void Regrow(size_t half, bool has_nulls);
  // Returns each row's cell, given whether it is NULL.
  template <typename IsNull>
  const uint32_t* Place(const GroupedRows& rows, bool any_null, IsNull is_null, uint32_t* buffer);
  template <typename Term>
  void Scatter(const uint32_t* cells, size_t rows, Term term);
  void AddRun(const GroupedRows& rows, const Operand& run);
  void AddFlat(const GroupedRows& rows, const Vector& values);
  void AddExactly(const GroupedRows& rows, const Operand& operand);
  void Spill(size_t cell, uint64_t contents);
  Totals Unpack(size_t cell, uint64_t contents) const;
  Totals& Spilled(size_t group);
  Totals TotalsOf(size_t group) const;
  // Whether each group is all in one cell, and one more for NULLs.
  bool IsPlain() const { return copy_bits_ == 0 && !spilled_ && !large_sums_ && !real_sums_; }
  bool TryToMergeCells(const Tally& theirs, size_t from, size_t to);

  const bool sums_;
  const unsigned copy_bits_;
  size_t capacity_ = 0;  // In groups.
  size_t half_ = 0;      // Where the cells for NULLs start. A group's copies lie together.
  bool has_nulls_ = false;
  Buffer<uint64_t> cells_;
  Buffer<double> real_sums_;   // By cell.
  Buffer<Int128> large_sums_;  // By cell.
  Buffer<Totals> spilled_;     // By group. Most are never touched.
};

}  // namespace colonnade
