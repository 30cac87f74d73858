#pragma once

#include <atomic>
#include <cstdint>

namespace colonnade::maintenance {

// Stands for a set of items, whatever their order, so that two copies are compared in no memory and
// with no sort.
struct SetDigest {
  bool operator==(const SetDigest&) const = default;

  void Add(uint64_t hash) {
    ++items;
    sum += hash;
  }
  // Several threads may do this at once.
  void Merge(const SetDigest& part) {
    std::atomic_ref(items) += part.items;
    std::atomic_ref(sum) += part.sum;
  }

  uint64_t items = 0;
  uint64_t sum = 0;
};

}  // namespace colonnade::maintenance
