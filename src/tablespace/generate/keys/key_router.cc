#include "tablespace/generate/keys/key_router.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

namespace colonnade::tablespace::generate {
namespace {

uint64_t HeadOf(std::string_view key) {
  uint64_t head = 0;
  if (key.size() >= sizeof(head)) {
    std::memcpy(&head, key.data(), sizeof(head));
  } else {
    key.copy(reinterpret_cast<char*>(&head), key.size());
  }
  return __builtin_bswap64(head);
}

}  // namespace

KeyRouter::KeyRouter(const PartitionMap& map) : shards_(map.Shards()) {
  std::set<std::string> bounds;
  for (const PartitionEntry& entry : map.entries) {
    if (entry.min) bounds.insert(*entry.min);
    if (entry.max) bounds.insert(*entry.max);
  }
  bounds_.assign(bounds.begin(), bounds.end());
  const auto add_route = [&](std::string_view key) {
    routes_.emplace_back();
    if (const std::optional<int> shard = map.ShardOf(key)) {
      routes_.back() = std::ranges::lower_bound(shards_, *shard) - shards_.begin();
    }
  };
  for (const std::string& bound : bounds_) {
    heads_.push_back(HeadOf(bound));
    add_route(bound);
  }
  add_route(bounds_.empty() ? "" : bounds_.back() + '\0');
  heads_.resize(std::bit_ceil(bounds_.size() + 1), UINT64_MAX);
}

std::optional<uint32_t> KeyRouter::Route(std::string_view key) const {
  const uint64_t head = HeadOf(key);
  size_t below = 0;
  for (size_t step = heads_.size() / 2; step > 0; step /= 2) {
    below += step & -size_t{heads_[below + step - 1] < head};
  }
  if (heads_[below] == head) {
    below = std::lower_bound(bounds_.begin() + below, bounds_.end(), key) - bounds_.begin();
  }
  return routes_[below];
}

}  // namespace colonnade::tablespace::generate
