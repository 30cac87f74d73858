#include "cells/schema.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"

namespace colonnade {
namespace {

constexpr size_t kMaxFamilies = 255;
constexpr size_t kMaxFamilyNameBytes = 127;
constexpr int64_t kMaxHistorySeconds = int64_t{100} * 366 * 24 * 60 * 60;

void ValidateFamily(const FamilySchema& family, size_t groups) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) Fail(ErrorCode::kInvalid, "Column family '{}': {}", family.name, rule);
  };
  const auto is_barred = [](unsigned char byte) { return byte == ':' || byte < ' '; };
  require(!family.name.empty() && family.name.size() <= kMaxFamilyNameBytes,
          "a name must have 1 to 127 bytes");
  require(std::ranges::none_of(family.name, is_barred),
          "a name cannot hold ':' or control characters");
  require(family.group < groups, "its access group does not exist");
  require(family.ttl_seconds >= 0, "TTL cannot be negative");
  require(family.max_versions == 0 || family.min_versions <= family.max_versions,
          "MIN_VERSIONS cannot exceed VERSIONS");
  require(!family.counter || (family.max_versions == 1 && !family.oldest_first),
          "a COUNTER keeps one version, in the default time order");
  require(!family.counter || !family.indexed(), "a COUNTER cannot have an index");
}

template <typename Schema, typename Visit>
void ForEachSpace(Schema& schema, const Visit& visit) {
  const bool has_history = schema.history_seconds > 0;
  visit(schema.dictionary_space, true);
  visit(schema.log_space, true);
  visit(schema.index_space, std::ranges::any_of(schema.families, &FamilySchema::indexed));
  for (auto& group : schema.groups) {
    visit(group.chunk_space, true);
    visit(group.head_space, true);
    visit(group.old_chunk_space, has_history);
    visit(group.old_head_space, has_history);
  }
}

}  // namespace

void ValidateSchema(const TableSchema& schema) {
  if (schema.families.empty()) {
    Fail(ErrorCode::kInvalid, "A table needs at least one column family");
  }
  if (schema.families.size() > kMaxFamilies) {
    Fail(ErrorCode::kInvalid, "A table can have {} column families, counting dropped ones",
         kMaxFamilies);
  }
  if (schema.history_seconds < 0 || schema.history_seconds > kMaxHistorySeconds) {
    Fail(ErrorCode::kInvalid, "A table can keep from 0 seconds to 100 years of history");
  }
  std::set<std::string_view> names;
  for (const FamilySchema& family : schema.families) {
    ValidateFamily(family, schema.groups.size());
    if (!family.dropped && !names.insert(family.name).second) {
      Fail(ErrorCode::kAlreadyExists, "Column family '{}' is defined twice", family.name);
    }
  }
}

void CreateSpaces(Store& store, TableSchema& schema) {
  ValidateSchema(schema);
  if (schema.log_space == 0) schema.history_since = store.ReserveTime(1);
  ForEachSpace(schema, [&](SpaceId& space, bool needed) {
    if (needed && space == 0) space = store.CreateSpace();
  });
}

void RequireSpaces(const TableSchema& schema) {
  ForEachSpace(schema, [](SpaceId space, bool needed) {
    if (needed && space == 0) {
      Fail(ErrorCode::kInvalid, "A table's key spaces must be created before it is opened");
    }
  });
}

std::vector<SpaceId> SpacesOf(const TableSchema& schema) {
  std::vector<SpaceId> spaces;
  ForEachSpace(schema, [&](SpaceId space, bool /*needed*/) {
    if (space != 0) spaces.push_back(space);
  });
  return spaces;
}

TableSchema Renumbered(TableSchema schema, const std::function<SpaceId(SpaceId)>& renumber) {
  ForEachSpace(schema, [&](SpaceId& space, bool /*needed*/) {
    if (space != 0) space = renumber(space);
  });
  return schema;
}

TableSchema WithoutSpaces(TableSchema schema) {
  ForEachSpace(schema, [](SpaceId& space, bool /*needed*/) { space = 0; });
  schema.history_since = 0;
  for (FamilySchema& family : schema.families) family.history_since = 0;
  return schema;
}

uint32_t FindFamily(const TableSchema& schema, std::string_view name) {
  for (uint32_t i = 0; i < schema.families.size(); ++i) {
    if (schema.families[i].name == name && !schema.families[i].dropped) return i + 1;
  }
  return 0;
}

uint32_t RequireFamily(const TableSchema& schema, std::string_view name) {
  if (const uint32_t id = FindFamily(schema, name)) return id;
  std::vector<std::string_view> names;
  for (const FamilySchema& family : schema.families) {
    if (!family.dropped) names.push_back(family.name);
  }
  Fail(ErrorCode::kNotFound, "Unknown column family '{}'. The table has: {}", name,
       fmt::join(names, ", "));
}

}  // namespace colonnade
