#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tablespace/query/direct/simple_query.h"
#include "tablespace/query/scan/table_scan.h"

namespace colonnade::tablespace {

// One aggregate's value in each group, to the bit as SQLite has it for rows in the same order.
// Requires that a column to be added up has one storage class.
class Totals {
 public:
  Totals(const Term& term, const TableSchema& table);

  void Resize(size_t groups);
  // Adds the scan's chunk, whose rows are in `groups`. Returns false if a sum of integers
  // overflows.
  bool Add(TableScan& scan, const uint32_t* groups);
  Datum ValueOf(size_t group) const;

 private:
  struct Sum {
    // Each returns whether it overflowed.
    bool Add(int64_t value) {
      ++count;
      return __builtin_add_overflow(integer, value, &integer);
    }
    bool Add(double value);

    int64_t count = 0;
    int64_t integer = 0;
    double real = 0;
    double lost = 0;  // To the rounding of `real`.
  };

  template <typename T>
  bool AddUp(TableScan& scan, const uint32_t* groups);

  Term term_;
  bool of_reals_;
  std::vector<Sum> sums_;
  std::vector<Datum> extremes_;
  Vector dictionary_;  // Of the segment with this serial.
  uint64_t serial_ = 0;
};

}  // namespace colonnade::tablespace
