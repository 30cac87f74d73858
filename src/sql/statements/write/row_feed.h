#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "types/vector.h"

namespace colonnade {

// The rows that a program brings, read by one thread and decoded by many.
class RowFeed {
 public:
  struct Piece {
    // Gives 1 to kBatchRows rows. May be called on any thread, while the feed lives.
    std::function<Batch()> decode;
    size_t bytes = 0;  // Roughly what it holds until then.
  };

  virtual ~RowFeed() = default;

  virtual const std::vector<Field>& columns() const = 0;
  // Returns nothing at the end, and must not be called after that.
  virtual std::optional<Piece> Next() = 0;
};

// Returns `work()`, and names the column in what it throws.
template <typename Work>
auto InColumn(std::string_view name, const Work& work) try {
  return work();
} catch (const Error& error) {
  Fail(error.code(), "In column '{}', {}", name, error.what());
}

}  // namespace colonnade
