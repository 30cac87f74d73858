#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hql/parse/statement.h"
#include "hql/statements/load_layout.h"
#include "hql/statements/load_report.h"
#include "hql/statements/load_target.h"
#include "load/chunk_reader.h"

namespace colonnade::hql {

// Turns the lines of one file into cells.
class LineLoader {
 public:
  // The arguments must outlive the loader. Throws if the header, at `header_place`, names an
  // unknown family.
  LineLoader(const Load& load, const LoadLayout& layout, const FileLine& header_place,
             std::string_view file, LoadTarget& target, Zone zone);

  // Rewrites the chunk. Thread-safe, if the target is. A malformed line is skipped and noted in the
  // tally. One that the target cannot take throws kInvalid.
  LoadTally LoadChunk(const Chunk& chunk) const;

 private:
  class Pass;

  struct Column {
    size_t field = 0;
    uint32_t family = 0;
    std::string_view qualifier;
    bool is_counter = false;
  };

  // Returns 0 for an unknown family that is to be ignored.
  uint32_t FamilyId(std::string_view name, const FileLine& place) const;

  const Load& load_;
  const LoadLayout& layout_;
  const std::string_view file_;
  LoadTarget& target_;
  const Zone zone_;
  std::vector<Column> columns_;
};

}  // namespace colonnade::hql
