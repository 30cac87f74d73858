#include "api/table_options.h"

#include <algorithm>
#include <string>

#include "base/error.h"

namespace colonnade {
namespace {

uint32_t FindOrAddGroup(TableSchema& schema, const std::string& name) {
  const auto index = static_cast<uint32_t>(
      std::ranges::find(schema.groups, name, &AccessGroup::name) - schema.groups.begin());
  if (index == schema.groups.size()) schema.groups.push_back({.name = name});
  return index;
}

}  // namespace

TableOptions OptionsOf(const TableSchema& schema) {
  TableOptions options{.time_unit = schema.time_unit, .history_seconds = schema.history_seconds};
  for (const FamilySchema& family : schema.families) {
    if (family.dropped) continue;
    options.families.push_back({family.name, family.max_versions, family.min_versions,
                                family.ttl_seconds, schema.groups[family.group].name});
  }
  return options;
}

void ApplyOptions(const TableOptions& options, TableSchema& schema) {
  schema.time_unit = options.time_unit;
  schema.history_seconds = options.history_seconds;
  for (FamilySchema& family : schema.families) {
    family.dropped |= std::ranges::count(options.families, family.name, &FamilyOptions::name) == 0;
  }
  for (const FamilyOptions& wanted : options.families) {
    if (std::ranges::count(options.families, wanted.name, &FamilyOptions::name) > 1) {
      Fail(ErrorCode::kAlreadyExists, "Column family '{}' is defined twice", wanted.name);
    }
    const uint32_t id = FindFamily(schema, wanted.name);
    FamilySchema& family = id != 0 ? schema.families[id - 1] : schema.families.emplace_back();
    family.name = wanted.name;
    family.group = FindOrAddGroup(schema, wanted.access_group);
    family.max_versions = wanted.max_versions;
    family.min_versions = wanted.min_versions;
    family.ttl_seconds = wanted.ttl_seconds;
  }
}

}  // namespace colonnade
