#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::tablespace {

// Holds the keys with min < key <= max, in the order of their bytes. No bound means no limit.
struct PartitionEntry {
  bool operator==(const PartitionEntry&) const = default;

  std::optional<std::string> min;
  std::optional<std::string> max;
  int shard = 0;
};

// Says which partition holds a key.
struct PartitionMap {
  bool operator==(const PartitionMap&) const = default;

  // Shards 0 to bounds.size(), where shard i ends at bounds[i]. Requires ascending bounds.
  static PartitionMap FromBounds(const std::vector<std::string>& bounds);
  // Takes `{"partitionEntries": [...]}` or the list alone. Throws kInvalid, for an empty one too.
  static PartitionMap FromJson(std::string_view json);
  // The first of those forms. Throws kInvalid for a bound that is not UTF-8.
  std::string ToJson() const;

  // That of the first entry that holds `key`. Takes time in proportion to the entries.
  std::optional<int> ShardOf(std::string_view key) const;
  // Those that may hold a key with low <= key <= high, ascending. With no bounds, all.
  std::vector<int> Shards(std::optional<std::string_view> low = std::nullopt,
                          std::optional<std::string_view> high = std::nullopt) const;

  std::vector<PartitionEntry> entries;
};

}  // namespace colonnade::tablespace
