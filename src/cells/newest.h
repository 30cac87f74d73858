#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace colonnade {

struct ColumnName {
  bool operator==(const ColumnName&) const = default;

  std::string family;
  std::string qualifier;
  // For a NewestCursor only: every column whose qualifier starts so, as one value. That holds each
  // cell's qualifier and then its value, in order, as AppendSized writes them.
  bool is_prefix = false;
};

// Rows seen as SQL sees them: the newest visible cell of each of a fixed list of columns. Rows
// with none of those cells are skipped. Views last until the next call of Next.
class NewestCursor {
 public:
  static constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

  struct Row {
    std::string_view key;
    // One for each column asked for. An absent cell's data() is nullptr; an empty one's is not.
    std::span<const std::string_view> values;
    // The greatest timestamp among those cells, in the table's unit.
    int64_t timestamp = 0;
    // The first clock time, in nanoseconds, at which expiry may change this result.
    int64_t expires_at = kNever;
  };

  virtual ~NewestCursor() = default;

  // Returns nullptr at the end.
  virtual const Row* Next() = 0;
};

}  // namespace colonnade
