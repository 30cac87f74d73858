#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace colonnade {

constexpr int64_t NanosPer(TimeUnit unit) {
  return unit == TimeUnit::kMilliseconds ? 1'000'000 : 1;
}

// Settings that a front end keeps in order to echo them. Storage ignores them.
using OptionMap = std::map<std::string, std::string>;

struct FamilySchema {
  bool operator==(const FamilySchema&) const = default;
  bool indexed() const { return !dropped && (value_index || qualifier_index); }

  std::string name;
  // An index into TableSchema::groups.
  uint32_t group = 0;
  // Versions kept for each column. 0 keeps all.
  uint32_t max_versions = 1;
  // This many versions outlive the family's TTL.
  uint32_t min_versions = 0;
  // 0 is forever.
  int64_t ttl_seconds = 0;
  // HQL's TIME_ORDER DESC: reads give, and max_versions keeps, the oldest versions first.
  bool oldest_first = false;
  // Deleted cells stay visible to time ranges that end at or before the delete.
  bool keep_deleted = false;
  // HQL's COUNTER: a put of `n`, `+n` or `-n` adds, `=n` resets, and the cell reads as decimal.
  bool counter = false;
  // A dropped family keeps its place, so that its id is not reused.
  bool dropped = false;
  // See WideTable::FindRows.
  bool value_index = false;
  bool qualifier_index = false;
  OptionMap options;

  // The rest is set by storage.
  uint64_t added_in = 1;  // A generation.
  // The clock time of the last change that makes the family's earlier history unreadable.
  int64_t history_since = 0;
};

// Families that are stored together, apart from all others.
struct AccessGroup {
  bool operator==(const AccessGroup&) const = default;

  std::string name = "default";
  OptionMap options;

  // The rest is set by storage.
  SpaceId head_space = 0;   // One entry for each row.
  SpaceId chunk_space = 0;  // The cells of rows too large for that entry.
  // What those two held before each write. 0 until history is declared.
  SpaceId old_head_space = 0;
  SpaceId old_chunk_space = 0;
};

struct TableSchema {
  bool operator==(const TableSchema&) const = default;

  // A family's id is its index plus one.
  std::vector<FamilySchema> families;
  std::vector<AccessGroup> groups = {AccessGroup()};
  TimeUnit time_unit = TimeUnit::kMilliseconds;
  // How far back WideTable::ScanAsOf may ask. 0 keeps no history.
  int64_t history_seconds = 0;
  // A disabled table refuses reads and writes.
  bool enabled = true;
  OptionMap options;

  // The rest is set by storage.
  // Counts changes to the schema, from 1.
  uint64_t generation = 1;
  SpaceId dictionary_space = 0;
  SpaceId log_space = 0;
  SpaceId index_space = 0;  // 0 until an index is declared.
  // The clock time before which no history is kept.
  int64_t history_since = 0;
};

// Gives a table's schema as the catalog had it at a snapshot, or nothing if it had none.
using ReadSchema = std::function<std::optional<TableSchema>(const Snapshot&)>;

// Throws kInvalid or kAlreadyExists, naming the family at fault.
void ValidateSchema(const TableSchema& schema);

// Validates `schema`, then creates each space that it needs and lacks.
void CreateSpaces(Store& store, TableSchema& schema);
// Throws kInvalid if it lacks one.
void RequireSpaces(const TableSchema& schema);

std::vector<SpaceId> SpacesOf(const TableSchema& schema);

// The same table in another store, where `renumber` gives each of its spaces.
TableSchema Renumbered(TableSchema schema, const std::function<SpaceId(SpaceId)>& renumber);

// The schema for a new, empty table like this one: it has no spaces and no past.
TableSchema WithoutSpaces(TableSchema schema);

// Returns the id of the live family called `name`, or 0.
uint32_t FindFamily(const TableSchema& schema, std::string_view name);

// The same, but throws kNotFound, listing the families that there are.
uint32_t RequireFamily(const TableSchema& schema, std::string_view name);

}  // namespace colonnade
