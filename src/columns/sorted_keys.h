#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "columns/segment.h"

namespace colonnade {

// Searches a plain column of strictly ascending strings where it lies, with no memory per row.
class SortedKeys {
 public:
  // Each call may throw kDamaged.
  SortedKeys(const Segment& segment, size_t column);

  // Whether each key is the shortest spelling of an integer.
  bool all_integers() const { return column_.holds_integers(); }
  std::string At(size_t row) const;
  // The first row that is not before `key`.
  size_t LowerBound(std::string_view key) const;
  // The rows of those of the ascending `keys` that are present.
  std::vector<uint32_t> Find(std::span<const std::string_view> keys) const;

 private:
  const Column& column_;
  size_t rows_;
};

}  // namespace colonnade
