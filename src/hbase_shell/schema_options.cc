#include "hbase_shell/schema_options.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/error.h"
#include "hbase_shell/arguments.h"

namespace colonnade::hbase {
namespace {

// Like the hints of families.
constexpr std::string_view kTableHints =
    "COMPACTION_ENABLED DURABILITY MAX_FILESIZE MEMSTORE_FLUSHSIZE MERGE_ENABLED "
    "NORMALIZATION_ENABLED OWNER REGION_REPLICATION SPLIT_ENABLED SPLIT_POLICY";
constexpr std::string_view kIgnored =
    "CONFIGURATION METADATA METHOD NAME NEW_VERSION_BEHAVIOR NUMREGIONS SPLITALGO SPLITS "
    "SPLITS_FILE";

// Such as "90000 SECONDS (1 DAY 1 HOUR)".
std::string DescribeTtl(int64_t seconds) {
  if (seconds == 0) return "FOREVER";
  constexpr std::array<std::pair<int64_t, std::string_view>, 4> kUnits = {
      {{86'400, "DAY"}, {3'600, "HOUR"}, {60, "MINUTE"}, {1, "SECOND"}}};
  std::string parts;
  int64_t rest = seconds;
  for (const auto& [length, unit] : kUnits) {
    const int64_t count = std::exchange(rest, rest % length) / length;
    if (count == 0) continue;
    parts += fmt::format("{}{} {}{}", parts.empty() ? "" : " ", count, unit, count > 1 ? "S" : "");
  }
  return seconds < 60 ? parts : fmt::format("{} SECONDS ({})", seconds, parts);
}

// Returns whether `key` is an option of tables.
bool SetTableOption(const std::string& key, const Argument& value, TableSchema& schema) {
  if (key == "HISTORY") {
    schema.history_seconds = IntegerOf(value, key, 0, kMaxInt);
  } else if (IsAmong(key, kTableHints)) {
    schema.options[key] = TextOf(value, key);
  } else {
    return IsAmong(key, kIgnored);
  }
  return true;
}

void DeleteFamilies(const Argument& names, TableSchema& schema) {
  for (const Argument& name : ItemsOf(names)) {
    schema.families[RequireFamily(schema, TextOf(name, "A column family")) - 1].dropped = true;
  }
}

void ApplyHash(const Argument& hash, TableSchema& schema, Output& out) {
  const Argument* name = Find(hash, "NAME");
  const Argument* method = Find(hash, "METHOD");
  if (method != nullptr && method->text != "table_att") {
    if (name == nullptr || (method->text != "delete" && method->text != "table_att_unset")) {
      Fail(ErrorCode::kUnsupported,
           "METHOD may be table_att, or with a NAME delete or table_att_unset");
    }
    if (method->text == "delete") return DeleteFamilies(*name, schema);
    for (const Argument& key : ItemsOf(*name)) {
      if (key.text == "HISTORY") schema.history_seconds = 0;
      if (IsAmong(key.text, kTableHints)) schema.options.erase(key.text);
    }
    return;
  }
  FamilySchema* family =
      name != nullptr ? &FindOrAddFamily(TextOf(*name, "NAME"), schema) : nullptr;
  for (size_t i = 0; i < hash.keys.size(); ++i) {
    const std::string& key = hash.keys[i];
    const Argument& value = hash.items[i];
    if (key == "delete") {
      DeleteFamilies(value, schema);
    } else if (key == "TABLE_ATTRIBUTES" && value.is_hash()) {
      if (family == nullptr) ApplyHash(value, schema, out);
    } else if ((family == nullptr || !SetFamilyOption(key, value.text, *family)) &&
               !SetTableOption(key, value, schema)) {
      out.Warn(fmt::format("Unknown argument ignored{}: {}",
                           family != nullptr ? " for column family " + family->name : "", key));
    }
  }
}

// Other front ends keep their own options beside these.
void AppendHints(const OptionMap& options, std::string_view known, std::vector<std::string>& out) {
  for (const auto& [key, value] : options) {
    if (IsAmong(key, known)) out.push_back(fmt::format("{} => '{}'", key, Printable(value)));
  }
}

}  // namespace

void ApplySchemaArguments(std::span<const Argument> arguments, TableSchema& schema, Output& out) {
  for (const Argument& argument : arguments) {
    for (const Argument& item : ItemsOf(argument)) {
      if (item.is_hash()) {
        ApplyHash(item, schema, out);
      } else {
        FindOrAddFamily(TextOf(item, "A column family"), schema);
      }
    }
  }
  RequireAFamily(schema);
}

std::string DescribeFamily(const FamilySchema& family) {
  std::vector<std::string> options = {
      fmt::format("NAME => '{}', VERSIONS => '{}', MIN_VERSIONS => '{}', TTL => '{}', "
                  "KEEP_DELETED_CELLS => '{}', NEW_VERSION_BEHAVIOR => 'true'",
                  Printable(family.name), VersionsOf(family), family.min_versions,
                  DescribeTtl(family.ttl_seconds), family.keep_deleted ? "TRUE" : "FALSE")};
  AppendHints(family.options, kFamilyHints, options);
  return "{" + absl::StrJoin(options, ", ") + "}";
}

std::string DescribeTableOptions(const TableSchema& schema) {
  std::vector<std::string> options;
  if (schema.history_seconds > 0) {
    options.push_back(fmt::format("HISTORY => '{}'", schema.history_seconds));
  }
  AppendHints(schema.options, kTableHints, options);
  return options.empty() ? "" : "{TABLE_ATTRIBUTES => {" + absl::StrJoin(options, ", ") + "}}";
}

}  // namespace colonnade::hbase
