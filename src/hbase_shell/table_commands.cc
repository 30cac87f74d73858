#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "base/error.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/call.h"

namespace colonnade::hbase {
namespace {

// Also HBase's way to say that a TTL is forever.
constexpr int64_t kMaxInt = std::numeric_limits<int32_t>::max();

// These tune HBase's storage and change no result, so they are accepted and ignored.
constexpr std::string_view kFamilyHints =
    "BLOCKCACHE BLOCKSIZE BLOOMFILTER CACHE_BLOOMS_ON_WRITE CACHE_DATA_ON_WRITE "
    "CACHE_INDEX_ON_WRITE COMPRESSION COMPRESSION_COMPACT CONFIGURATION DATA_BLOCK_ENCODING "
    "DFS_REPLICATION EVICT_BLOCKS_ON_CLOSE IN_MEMORY IN_MEMORY_COMPACTION IS_MOB METADATA "
    "MOB_THRESHOLD NEW_VERSION_BEHAVIOR PREFETCH_BLOCKS_ON_OPEN REPLICATION_SCOPE STORAGE_POLICY";
constexpr std::string_view kTableHints =
    "COMPACTION_ENABLED CONFIGURATION DURABILITY MAX_FILESIZE MEMSTORE_FLUSHSIZE MERGE_ENABLED "
    "METADATA METHOD NORMALIZATION_ENABLED NUMREGIONS OWNER REGION_REPLICATION SPLITALGO SPLITS "
    "SPLITS_FILE SPLIT_ENABLED SPLIT_POLICY";

FamilySchema ParseFamily(const Argument& hash, const Argument& name, Output& out) {
  FamilySchema family{.name = TextOf(name, "NAME")};
  for (size_t i = 0; i < hash.keys.size(); ++i) {
    const std::string& key = hash.keys[i];
    const Argument& value = hash.items[i];
    if (key == "VERSIONS") {
      family.max_versions = static_cast<uint32_t>(IntegerOf(value, key, 1, kMaxInt));
    } else if (key == "MIN_VERSIONS") {
      family.min_versions = static_cast<uint32_t>(IntegerOf(value, key, 0, kMaxInt));
    } else if (key == "TTL") {
      const bool forever = absl::EqualsIgnoreCase(value.text, "FOREVER");
      family.ttl_seconds = forever ? 0 : IntegerOf(value, key, 1, kMaxInt) % kMaxInt;
    } else if (key == "KEEP_DELETED_CELLS") {
      family.keep_deleted = BooleanOf(value, key);
    } else if (key != "NAME" && !IsAmong(key, kFamilyHints) && !IsAmong(key, kTableHints)) {
      out.Warn(fmt::format("Unknown argument ignored for column family {}: {}", family.name, key));
    }
  }
  return family;
}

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

}  // namespace

void Create(const Call& call) {
  TableSchema schema;
  for (const Argument& argument : call.arguments.subspan(1)) {
    for (const Argument& item : ItemsOf(argument)) {
      if (!item.is_hash()) {
        schema.families.push_back({.name = TextOf(item, "A column family")});
      } else if (const Argument* name = Find(item, "NAME")) {
        schema.families.push_back(ParseFamily(item, *name, call.out));
      } else {
        for (const std::string& key : item.keys) {
          if (!IsAmong(key, kTableHints)) call.out.Warn("Unknown argument ignored: " + key);
        }
      }
    }
  }
  if (schema.families.empty()) {
    Fail(ErrorCode::kInvalid, "Table must have at least one column family");
  }
  const TableName name = call.table_name();
  const std::string& shown = call.arguments.front().text;
  if (!RE2::FullMatch(name.name, R"(\w[\w.-]*)")) {
    Fail(ErrorCode::kInvalid,
         "Illegal table name '{}'. Use letters, digits and _, and after the first also - and .",
         Printable(name.name));
  }
  if (std::ranges::count(call.warehouse.ListDatabases(), name.database) == 0) {
    Fail(ErrorCode::kNotFound, "Unknown namespace {}!", name.database);
  }
  if (call.warehouse.FindWideTable(name)) {
    Fail(ErrorCode::kAlreadyExists, "Table already exists: {}!", shown);
  }
  call.warehouse.CreateWideTable(name, std::move(schema));
  call.out.Line("Created table " + shown);
}

void Describe(const Call& call) {
  std::vector<FamilySchema> families = call.OpenTable()->schema().families;
  std::erase_if(families, [](const FamilySchema& family) { return family.dropped; });
  std::ranges::sort(families, {}, &FamilySchema::name);
  const std::string& name = call.arguments.front().text;
  call.out.Line(fmt::format("Table {0} is ENABLED\n{0}\nCOLUMN FAMILIES DESCRIPTION", name));
  for (const FamilySchema& family : families) {
    call.out.Line(
        fmt::format("{{NAME => '{}', VERSIONS => '{}', MIN_VERSIONS => '{}', TTL => '{}', "
                    "KEEP_DELETED_CELLS => '{}', NEW_VERSION_BEHAVIOR => 'true'}}\n",
                    Printable(family.name),
                    family.max_versions == 0 ? kMaxInt : family.max_versions, family.min_versions,
                    DescribeTtl(family.ttl_seconds), family.keep_deleted ? "TRUE" : "FALSE"));
  }
  call.out.RowCount(families.size());
}

void Exists(const Call& call) {
  const bool exists = call.warehouse.FindWideTable(call.table_name()) != nullptr;
  call.out.Line(
      fmt::format("Table {} does {}exist", call.arguments.front().text, exists ? "" : "not "));
}

void List(const Call& call) {
  const RE2 pattern(call.arguments.empty() ? ".*" : TextOf(call.arguments.front(), "The pattern"),
                    RE2::Quiet);
  if (!pattern.ok()) Fail(ErrorCode::kInvalid, "The pattern is wrong: {}", pattern.error());
  std::vector<std::string> names;
  for (const std::string& database : call.warehouse.ListDatabases()) {
    for (const std::string& table : call.warehouse.ListWideTables(database)) {
      const std::string full = fmt::format("{}:{}", database, table);
      const std::string& shown = database == kDefaultDatabase ? table : full;
      if (RE2::FullMatch(shown, pattern) || RE2::FullMatch(full, pattern)) names.push_back(shown);
    }
  }
  std::ranges::sort(names);
  call.out.Line("TABLE");
  for (const std::string& name : names) call.out.Line(name);
  call.out.RowCount(names.size());
}

}  // namespace colonnade::hbase
