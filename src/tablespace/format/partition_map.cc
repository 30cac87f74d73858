#include "tablespace/format/partition_map.h"

#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"

namespace colonnade::tablespace {

PartitionMap PartitionMap::FromBounds(const std::vector<std::string>& bounds) {
  PartitionMap map{.entries = {{}}};
  for (const std::string& bound : bounds) {
    map.entries.back().max = bound;
    map.entries.push_back({.min = bound, .shard = static_cast<int>(map.entries.size())});
  }
  return map;
}

PartitionMap PartitionMap::FromJson(std::string_view json) {
  PartitionMap map;
  try {
    const auto parsed = nlohmann::json::parse(json);
    const auto& list = parsed.is_array() ? parsed : parsed.at("partitionEntries");
    for (const auto& entry : list) {
      const auto bound = [&](const char* name) -> std::optional<std::string> {
        if (!entry.contains(name) || entry[name].is_null()) return std::nullopt;
        return entry[name].get<std::string>();
      };
      const auto& shard = entry.at("shard");
      if (!shard.is_number_unsigned() || shard.get<uint64_t>() > std::numeric_limits<int>::max()) {
        Fail(ErrorCode::kInvalid, "A shard of the partition map is not a whole number from 0");
      }
      map.entries.push_back({bound("min"), bound("max"), shard.get<int>()});
    }
  } catch (const nlohmann::json::exception& error) {
    Fail(ErrorCode::kInvalid, "The partition map is not a list of {{min, max, shard}}: {}",
         error.what());
  }
  if (map.entries.empty()) Fail(ErrorCode::kInvalid, "The partition map has no entries");
  return map;
}

std::string PartitionMap::ToJson() const {
  nlohmann::json map;
  for (const PartitionEntry& entry : entries) {
    auto& object = map["partitionEntries"].emplace_back();
    object["min"] = entry.min ? nlohmann::json(*entry.min) : nlohmann::json();
    object["max"] = entry.max ? nlohmann::json(*entry.max) : nlohmann::json();
    object["shard"] = entry.shard;
  }
  try {
    return map.dump();
  } catch (const nlohmann::json::exception&) {
    Fail(ErrorCode::kInvalid, "A bound of the partition map is not UTF-8");
  }
}

std::optional<int> PartitionMap::ShardOf(std::string_view key) const {
  for (const PartitionEntry& entry : entries) {
    if ((!entry.max || key <= *entry.max) && (!entry.min || *entry.min < key)) return entry.shard;
  }
  return std::nullopt;
}

std::vector<int> PartitionMap::Shards(std::optional<std::string_view> low,
                                      std::optional<std::string_view> high) const {
  if (low && high && *high < *low) return {};
  std::set<int> shards;
  for (const PartitionEntry& entry : entries) {
    if ((!low || !entry.max || *low <= *entry.max) && (!high || !entry.min || *entry.min < *high)) {
      shards.insert(entry.shard);
    }
  }
  return {shards.begin(), shards.end()};
}

}  // namespace colonnade::tablespace
