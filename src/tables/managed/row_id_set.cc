#include "tables/managed/row_id_set.h"

#include <bit>

namespace colonnade {

bool RowIdSet::Add(std::span<const int64_t> ids) {
  const std::scoped_lock lock(mutex_);
  bool all_new = true;
  for (const int64_t id : ids) {
    const size_t part = static_cast<size_t>(id) / kMaxSegmentRows;
    const size_t row = static_cast<size_t>(id) % kMaxSegmentRows;
    if (part >= bits_.size()) bits_.resize(part + 1);
    std::vector<uint64_t>& words = bits_[part];
    if (row / 64 >= words.size()) words.resize(row / 64 + 1);
    const uint64_t bit = uint64_t{1} << row % 64;
    all_new &= (words[row / 64] & bit) == 0;
    words[row / 64] |= bit;
  }
  return all_new;
}

std::vector<uint32_t> RowIdSet::RowsOf(size_t part) const {
  const std::scoped_lock lock(mutex_);
  std::vector<uint32_t> rows;
  if (part >= bits_.size()) return rows;
  for (uint32_t word = 0; word < bits_[part].size(); ++word) {
    for (uint64_t bits = bits_[part][word]; bits != 0; bits &= bits - 1) {
      rows.push_back(word * 64 + std::countr_zero(bits));
    }
  }
  return rows;
}

}  // namespace colonnade
