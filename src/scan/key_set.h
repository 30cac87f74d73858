#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "types/vector.h"

namespace colonnade {

// The values of a join key, as a filter that never rejects one of them and seldom accepts another.
// Integers that lie close enough together get a bit each, and the filter is then exact.
// Immutable, and so thread-safe.
class KeySet {
 public:
  // Appends what the set keeps of each value that is not NULL. Doubles are not supported.
  static void Digest(const Vector& values, std::vector<int64_t>& digests);

  // `max_bits` bounds the range of an exact set.
  KeySet(Physical physical, std::span<const std::vector<int64_t>> digests, size_t max_bits);

  // About how many values differ.
  size_t distinct() const { return distinct_; }

  // Sets each row's flag to whether its value may be in the set, which NULL never is.
  void Test(const Vector& values, uint8_t* flags) const;
  // For sets of kInt.
  bool MayHoldBetween(int64_t low, int64_t high) const;

 private:
  void TestDigests(const int64_t* digests, size_t count, uint8_t* flags) const;

  int64_t min_ = INT64_MAX;
  int64_t max_ = INT64_MIN;
  bool exact_ = false;
  size_t word_count_ = 1;
  Buffer<uint64_t> words_;
  size_t distinct_ = 0;
};

}  // namespace colonnade
