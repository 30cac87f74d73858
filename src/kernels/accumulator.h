#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "expr/aggregates.h"
#include "scan/operand.h"

namespace colonnade {

// Rows, by the group that each belongs to.
struct GroupedRows {
  size_t size = 0;
  // nullptr if all are in group 0.
  const uint32_t* groups = nullptr;
  // How many equal rows each stands for. nullptr if one.
  const uint32_t* weights = nullptr;
};

// The running state of one primitive aggregate, for each of a growing number of groups.
class Accumulator {
 public:
  static bool Supports(const Aggregate& aggregate);
  static std::unique_ptr<Accumulator> Make(const Aggregate& aggregate);
  virtual ~Accumulator() = default;

  // Only grows.
  virtual void Resize(size_t groups) = 0;
  // A count may be given no values, and then counts every row.
  virtual void Add(const GroupedRows& rows, const Operand& values) = 0;
  // Adds group from[i] of `other`, which is for the same aggregate, to group to[i]. `from` lists
  // every group of `other` that has a row.
  virtual void Merge(const Accumulator& other, std::span<const uint32_t> from,
                     std::span<const uint32_t> to) = 0;
  // By group.
  virtual Vector Finish() const = 0;
  virtual size_t bytes() const = 0;
};

}  // namespace colonnade
