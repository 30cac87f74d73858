#include "hbase_rules/families.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/error.h"
#include "hbase_rules/names.h"

namespace colonnade::hbase {
namespace {

int32_t CountOf(std::string_view key, std::string_view value, int32_t least) {
  int32_t count = 0;
  if (!absl::SimpleAtoi(value, &count) || count < least) {
    Fail(ErrorCode::kInvalid, "{} must be a whole number from {} to {}, not '{}'", key, least,
         kUnlimited, Printable(value));
  }
  return count;
}

int32_t UnlimitedIfZero(int64_t count) {
  return count == 0 ? kUnlimited : static_cast<int32_t>(std::min<int64_t>(count, kUnlimited));
}

}  // namespace

bool IsAmong(std::string_view word, std::string_view space_separated) {
  for (const std::string_view known : absl::StrSplit(space_separated, ' ')) {
    if (known == word) return true;
  }
  return false;
}

FamilySchema& FindOrAddFamily(const std::string& name, TableSchema& schema) {
  if (const uint32_t id = FindFamily(schema, name)) return schema.families[id - 1];
  if (name.starts_with('.') || name.find_first_of("/\\") != std::string::npos) {
    Fail(ErrorCode::kInvalid, "Column family '{}': a name cannot start with . or hold / or \\",
         Printable(name));
  }
  // HQL's tables have other groups, and need not have this one.
  auto group = std::ranges::find(schema.groups, AccessGroup().name, &AccessGroup::name);
  if (group == schema.groups.end()) group = schema.groups.emplace(group);
  return schema.families.emplace_back(
      FamilySchema{.name = name, .group = static_cast<uint32_t>(group - schema.groups.begin())});
}

void RequireAFamily(const TableSchema& schema) {
  if (std::ranges::all_of(schema.families, &FamilySchema::dropped)) {
    Fail(ErrorCode::kInvalid, "Table must have at least one column family");
  }
}

std::vector<FamilySchema> LiveFamilies(const TableSchema& schema) {
  std::vector<FamilySchema> families = schema.families;
  std::erase_if(families, [](const FamilySchema& family) { return family.dropped; });
  std::ranges::sort(families, {}, &FamilySchema::name);
  return families;
}

bool SetFamilyOption(const std::string& key, std::string_view value, FamilySchema& family) {
  if (key == "VERSIONS") {
    family.max_versions = CountOf(key, value, 1) % kUnlimited;
  } else if (key == "MIN_VERSIONS") {
    family.min_versions = CountOf(key, value, 0);
  } else if (key == "TTL") {
    // The shell describes one as "90000 SECONDS (1 DAY 1 HOUR)".
    family.ttl_seconds = absl::EqualsIgnoreCase(value, "FOREVER")
                             ? 0
                             : CountOf(key, value.substr(0, value.find(" SECOND")), 1) % kUnlimited;
  } else if (key == "KEEP_DELETED_CELLS") {
    family.keep_deleted = absl::EqualsIgnoreCase(value, "true");
    if (!family.keep_deleted && !absl::EqualsIgnoreCase(value, "false")) {
      Fail(ErrorCode::kInvalid, "{} must be true or false", key);
    }
  } else if (IsAmong(key, kFamilyHints)) {
    family.options[key] = value;
  } else {
    return false;
  }
  return true;
}

void ResetFamilyOptions(FamilySchema& family) {
  const FamilySchema usual;
  family.max_versions = usual.max_versions;
  family.min_versions = usual.min_versions;
  family.ttl_seconds = usual.ttl_seconds;
  family.keep_deleted = usual.keep_deleted;
  std::erase_if(family.options, [](const auto& hint) { return IsAmong(hint.first, kFamilyHints); });
}

OptionMap FamilyOptionsOf(const FamilySchema& family) {
  OptionMap options = {{"VERSIONS", std::to_string(VersionsOf(family))},
                       {"MIN_VERSIONS", std::to_string(family.min_versions)},
                       {"TTL", std::to_string(TtlSecondsOf(family))},
                       {"KEEP_DELETED_CELLS", family.keep_deleted ? "TRUE" : "FALSE"},
                       {"BLOCKCACHE", "true"},
                       {"BLOCKSIZE", "65536"},
                       {"BLOOMFILTER", "ROW"},
                       {"COMPRESSION", "NONE"},
                       {"DATA_BLOCK_ENCODING", "NONE"},
                       {"IN_MEMORY", "false"},
                       {"REPLICATION_SCOPE", "0"}};
  for (const auto& [key, value] : family.options) {
    if (IsAmong(key, kFamilyHints)) options[key] = value;
  }
  return options;
}

int32_t VersionsOf(const FamilySchema& family) { return UnlimitedIfZero(family.max_versions); }

int32_t TtlSecondsOf(const FamilySchema& family) { return UnlimitedIfZero(family.ttl_seconds); }

}  // namespace colonnade::hbase
