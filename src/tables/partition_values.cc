#include "tables/partition_values.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace colonnade {

bool CanNamePartition(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  return number == nullptr || !std::isnan(*number);
}

void RequirePartitionValues(std::span<const Value> values) {
  if (!std::ranges::all_of(values, CanNamePartition)) {
    Fail(ErrorCode::kInvalid, "A partition's value cannot be NaN. Use NULL in its place");
  }
}

std::vector<uint32_t> PartitionNumbers::Of(const Batch& rows) {
  std::vector<Operand> keys;
  for (const Vector& column : std::span(rows.columns).last(width_)) keys.push_back({column});
  std::vector<uint32_t> numbers(rows.rows);
  groups_.Find(keys, rows.rows, numbers.data());
  return numbers;
}

std::vector<PartitionValues> PartitionNumbers::Values() const {
  std::vector<PartitionValues> all(size());
  for (const Vector& key : groups_.Keys()) {
    for (size_t i = 0; i < all.size(); ++i) all[i].push_back(key.Get(i));
  }
  std::ranges::for_each(all, RequirePartitionValues);
  return all;
}

std::map<uint32_t, std::vector<uint32_t>> RowsByNumber(std::span<const uint32_t> numbers) {
  std::map<uint32_t, std::vector<uint32_t>> rows;
  for (uint32_t row = 0; row < numbers.size(); ++row) rows[numbers[row]].push_back(row);
  return rows;
}

}  // namespace colonnade
