#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "expr/aggregates.h"
#include "kernels/accumulator.h"
#include "kernels/group_table.h"

namespace colonnade {

// Groups and their aggregates, as far as one thread has got.
class Grouping {
 public:
  // The aggregates must outlive it.
  Grouping(std::span<const ExprPtr> keys, std::span<const Aggregate> aggregates);

  // Returns each row's group, making new ones as needed. The result lasts until the next call.
  std::span<const uint32_t> Find(std::span<const Operand> keys, size_t rows);
  Accumulator& accumulator(size_t aggregate) { return *accumulators_[aggregate]; }

  void Merge(const Grouping& other);
  // The keys, then the aggregates.
  Batch Finish() const;
  size_t bytes() const;

 private:
  GroupTable groups_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<uint32_t> found_;
};

}  // namespace colonnade
