#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "tablespace/query/scan/table_scan.h"

namespace colonnade::tablespace {

// SQLite makes an index for a join that lacks one, but not on a virtual table. These take its place
// for the length of one query, within its limit on memory.
class Lookups {
 public:
  explicit Lookups(Budget& budget) : budget_(budget) {}

  // May replace `ranges`, which is all of `table`, with fewer rows, in order. They include all
  // whose `column` equals `value` under any affinity and collation.
  void Find(const StoredTable& table, uint32_t column, const Datum& value, RowRanges& ranges);

 private:
  struct Lookup {
    size_t asked = 0;
    std::vector<uint64_t> entries;  // A hash above a position, ascending.
  };

  std::vector<uint64_t> Build(const StoredRun& run, uint32_t column);

  Budget& budget_;
  std::map<std::pair<const StoredTable*, uint32_t>, Lookup> lookups_;
  size_t bytes_ = 0;
};

}  // namespace colonnade::tablespace
