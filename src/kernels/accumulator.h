#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "expr/aggregates.h"
#include "scan/operand.h"

namespace colonnade {

// Rows, by the group that each belongs to.
struct GroupedRows {
  // Calls `visit(group, weight, place)` for each row, where `place` is that of its value.
  template <typename Visit>
  void ForEach(const uint32_t* codes, Visit visit) const {
    const auto [count, group, weight] = *this;
    if (group != nullptr && weight == nullptr && codes != nullptr) {
      for (size_t i = 0; i < count; ++i) visit(group[i], 1, codes[i]);
    } else if (group != nullptr && weight == nullptr) {
      for (size_t i = 0; i < count; ++i) visit(group[i], 1, i);
    } else {
      for (size_t i = 0; i < count; ++i) {
        visit(group ? group[i] : 0, weight ? weight[i] : 1, codes ? codes[i] : i);
      }
    }
  }

  size_t size = 0;
  // nullptr if all are in group 0.
  const uint32_t* groups = nullptr;
  // How many equal rows each stands for, or nullptr if one. Without weights there are at most
  // kBatchRows rows.
  const uint32_t* weights = nullptr;
};

// What some aggregates of one argument need to know, for each of a growing number of groups.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Only grows.
  virtual void Resize(size_t groups) = 0;
  virtual void Add(const GroupedRows& rows, const Operand& values) = 0;
  // Adds group from[i] of `other`, which is of the same kind, to group to[i].
  virtual void Merge(Accumulator& other, std::span<const uint32_t> from,
                     std::span<const uint32_t> to) = 0;
  // Called once, after the last addition or merge, with the first aggregate that it serves.
  virtual void Seal(const Aggregate& /*aggregate*/) {}
  // One of its aggregates, for some of the groups. Threads may finish different groups at once.
  virtual Vector Finish(const Aggregate& aggregate, std::span<const uint32_t> groups) = 0;
  virtual size_t bytes() const = 0;
};

}  // namespace colonnade
