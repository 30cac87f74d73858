#include "cells/schema.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"

namespace colonnade {
namespace {

constexpr size_t kMaxFamilies = 255;
constexpr size_t kMaxFamilyNameBytes = 127;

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
  const auto create = [&](SpaceId& space) {
    if (space == 0) space = store.CreateSpace();
  };
  create(schema.dictionary_space);
  create(schema.log_space);
  for (AccessGroup& group : schema.groups) {
    create(group.chunk_space);
    create(group.head_space);
  }
}

std::vector<SpaceId> SpacesOf(const TableSchema& schema) {
  std::vector<SpaceId> spaces = {schema.dictionary_space, schema.log_space};
  for (const AccessGroup& group : schema.groups) {
    spaces.insert(spaces.end(), {group.chunk_space, group.head_space});
  }
  return spaces;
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
