#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "kernels/group_table.h"
#include "types/vector.h"

namespace colonnade {

// Empty for the one partition of an unpartitioned table.
using PartitionValues = std::vector<Value>;

// Partitions are found by comparing their values, and NaN equals nothing.
bool CanNamePartition(const Value& value);
// Throws kInvalid if one cannot.
void RequirePartitionValues(std::span<const Value> values);

// Numbers the partitions of rows, in order of first sight.
class PartitionNumbers {
 public:
  explicit PartitionNumbers(std::span<const Type> types) : width_(types.size()), groups_(types) {}

  // Of rows that end with the partition columns.
  std::vector<uint32_t> Of(const Batch& rows);
  size_t size() const { return groups_.size(); }
  // By number. Throws as RequirePartitionValues does.
  std::vector<PartitionValues> Values() const;

 private:
  size_t width_;
  GroupTable groups_;
};

// The places at which each number stands.
std::map<uint32_t, std::vector<uint32_t>> RowsByNumber(std::span<const uint32_t> numbers);

}  // namespace colonnade
