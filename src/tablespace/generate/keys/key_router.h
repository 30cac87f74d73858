#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tablespace/format/partition_map.h"

namespace colonnade::tablespace::generate {

// Answers as PartitionMap::ShardOf does, by binary search. Thread-safe.
class KeyRouter {
 public:
  explicit KeyRouter(const PartitionMap& map);

  // Ascending.
  const std::vector<int>& shards() const { return shards_; }
  // The place of the key's shard in shards().
  std::optional<uint32_t> Route(std::string_view key) const;

 private:
  std::vector<int> shards_;
  std::vector<std::string> bounds_;  // All that the map names, ascending.
  // Their first bytes as numbers, then the greatest number up to a power of two.
  std::vector<uint64_t> heads_;
  std::vector<std::optional<uint32_t>> routes_;  // For keys up to each bound, and past the last.
};

}  // namespace colonnade::tablespace::generate
