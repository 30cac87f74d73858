#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cells/newest.h"
#include "cells/read.h"
#include "cells/schema.h"
#include "colonnade/mutation.h"

namespace colonnade {

struct ModelCell {
  bool operator==(const ModelCell&) const = default;

  std::string row;
  std::string family;
  std::string qualifier;
  int64_t timestamp = 0;
  std::string value;
};

// The cell model at its plainest, to check the real one against. Times are clock nanoseconds, and
// must not run backwards. It takes only valid mutations, and keeps no delete markers.
class CellModel {
 public:
  explicit CellModel(TableSchema schema)
      : schema_(std::move(schema)), tick_(NanosPer(schema_.time_unit)) {}

  // `automatic` is what kNow stands for, if not the time `now`.
  std::vector<CellResult> Apply(const RowMutation& mutation, int64_t now,
                                std::optional<int64_t> automatic = std::nullopt) {
    std::vector<CellResult> results;
    Row& row = rows_[mutation.key];
    for (const CellMutation& cell : mutation.cells) {
      const bool given = cell.timestamp != kNow && cell.op <= Op::kPut;
      const int64_t timestamp = given ? cell.timestamp : automatic.value_or(now / tick_);
      if (cell.op < Op::kPut) {
        Delete(row, cell, timestamp, now);
      } else if (const CellResult result = Write(row, cell, timestamp, now); cell.op != Op::kPut) {
        results.push_back(result);
      }
    }
    return results;
  }

  bool CheckAndApply(const CellCheck& check, const RowMutation& mutation, int64_t now) {
    const std::optional<CellResult> old =
        Newest(mutation.key, {check.family, check.qualifier}, now);
    if ((old ? old->value : "") != check.value) return false;
    Apply(mutation, now, std::max(now / tick_, old ? old->timestamp : 0));
    return true;
  }

  const TableSchema& schema() const { return schema_; }

  void Alter(const TableSchema& next, int64_t now) {
    for (auto& [key, row] : rows_) {
      for (auto& [column, versions] : row) {
        const FamilySchema& family = next.families[column.first];
        Forget(versions, schema_.families[column.first], now);
        std::erase_if(versions, [&](const Version& version) {
          return family.dropped || (version.deleted_at && !family.keep_deleted);
        });
        Forget(versions, family, now);
      }
    }
    schema_ = next;
  }

  // Includes rows that have no visible cell.
  std::vector<std::string> Keys() const {
    std::vector<std::string> keys;
    for (const auto& [key, row] : rows_) keys.push_back(key);
    return keys;
  }

  // The column's first visible version.
  std::optional<CellResult> Newest(const std::string& key, const ColumnName& name,
                                   int64_t now) const {
    const auto row = rows_.find(key);
    if (row == rows_.end()) return std::nullopt;
    const auto column = row->second.find({IndexOf(name.family), name.qualifier});
    if (column == row->second.end()) return std::nullopt;
    return First(column->second, schema_.families[column->first.first], now);
  }

  std::vector<ModelCell> Get(const std::string& key, const ReadOptions& options,
                             int64_t now) const {
    std::vector<ModelCell> cells;
    const auto row = rows_.find(key);
    if (row == rows_.end()) return cells;
    for (const auto& [column, versions] : row->second) {
      const FamilySchema& family = schema_.families[column.first];
      if (!Selects(options, family.name, column.second)) continue;
      uint32_t shown = 0;
      for (const Version* version : Unexpired(versions, family, now)) {
        if (version->timestamp < options.min_time || version->timestamp >= options.max_time)
          continue;
        if (!options.raw && version->deleted_at && *version->deleted_at < options.max_time)
          continue;
        if (options.versions != 0 && ++shown > options.versions) break;
        cells.push_back({key, family.name, column.second, version->timestamp, version->value});
      }
    }
    if (options.families_by_name) std::ranges::stable_sort(cells, {}, &ModelCell::family);
    return cells;
  }

 private:
  struct Version {
    int64_t timestamp;
    std::string value;
    int64_t ttl_millis;
    std::optional<int64_t> deleted_at;
  };
  using Versions = std::vector<Version>;  // In the family's time order.
  using Row = std::map<std::pair<size_t, std::string>, Versions>;

  size_t IndexOf(const std::string& family) const {
    return size_t{FindFamily(schema_, family)} - 1;
  }

  static bool Selects(const ReadOptions& options, const std::string& family,
                      const std::string& qualifier) {
    for (const ColumnSelector& column : options.columns) {
      if (column.family == family && (!column.qualifier || column.qualifier == qualifier))
        return true;
    }
    return options.columns.empty();
  }

  bool Outlived(const Version& version, int64_t ttl_nanos, int64_t now) const {
    return ttl_nanos != 0 && version.timestamp < (now - ttl_nanos) / tick_;
  }

  // With `with_spared`, also those within min_versions that their own TTL hides.
  std::vector<const Version*> Unexpired(const Versions& versions, const FamilySchema& family,
                                        int64_t now, bool with_spared = false) const {
    std::vector<const Version*> result;
    uint32_t rank = 0;
    for (const Version& version : versions) {
      const bool spared = !version.deleted_at && rank++ < family.min_versions;
      if (!spared && Outlived(version, family.ttl_seconds * 1'000'000'000, now)) continue;
      if (!(spared && with_spared) && Outlived(version, version.ttl_millis * 1'000'000, now))
        continue;
      result.push_back(&version);
    }
    return result;
  }

  std::optional<CellResult> First(const Versions& versions, const FamilySchema& family,
                                  int64_t now) const {
    for (const Version* version : Unexpired(versions, family, now)) {
      if (!version->deleted_at) return CellResult{version->value, version->timestamp};
    }
    return std::nullopt;
  }

  void Forget(Versions& versions, const FamilySchema& family, int64_t now) const {
    Versions kept;
    for (const Version* version : Unexpired(versions, family, now, true)) {
      if (family.max_versions == 0 || kept.size() < family.max_versions) kept.push_back(*version);
    }
    versions = std::move(kept);
  }

  CellResult Write(Row& row, const CellMutation& cell, int64_t timestamp, int64_t now) {
    const size_t index = IndexOf(cell.family);
    const FamilySchema& family = schema_.families[index];
    Versions& versions = row[{index, cell.qualifier}];
    CellResult result = {cell.value, timestamp};
    std::string stored = cell.value;
    if (cell.op != Op::kPut || family.counter) {
      const std::optional<CellResult> old = First(versions, family, now);
      if (old && family.oldest_first) {
        result.timestamp = old->timestamp;
      } else if (old && old->timestamp > timestamp) {
        result.timestamp = old->timestamp + (family.counter ? 0 : 1);
      }
      if (cell.op == Op::kAppend) {
        stored = result.value = (old ? old->value : "") + cell.value;
      } else {
        const int64_t sum = Sum(old ? old->value : "", cell, family.counter);
        result.value.clear();
        for (int shift = 56; shift >= 0; shift -= 8)
          result.value += static_cast<char>(sum >> shift);
        stored = family.counter ? std::to_string(sum) : result.value;
      }
    }
    std::erase_if(versions, [&](const Version& old) { return old.timestamp == result.timestamp; });
    const auto place = std::ranges::find_if(versions, [&](const Version& old) {
      return (old.timestamp > result.timestamp) == family.oldest_first;
    });
    versions.insert(place, {result.timestamp, stored, cell.ttl_millis, std::nullopt});
    if (family.max_versions != 0) Forget(versions, family, now);
    return result;
  }

  static int64_t Sum(const std::string& old, const CellMutation& cell, bool decimal) {
    if (cell.value.starts_with('=')) return std::stoll(cell.value.substr(1));
    uint64_t sum = 0;
    for (const char byte : old) sum = sum << 8 | static_cast<uint8_t>(byte);
    if (decimal && !old.empty()) sum = std::stoll(old);
    return static_cast<int64_t>(sum + (cell.op == Op::kPut ? std::stoll(cell.value) : cell.amount));
  }

  void Delete(Row& row, const CellMutation& cell, int64_t timestamp, int64_t now) {
    const bool exact = cell.op == Op::kDeleteVersion || cell.op == Op::kDeleteFamilyVersion;
    for (auto& [column, versions] : row) {
      const FamilySchema& family = schema_.families[column.first];
      if (cell.op != Op::kDeleteRow && column.first != IndexOf(cell.family)) continue;
      if (cell.op >= Op::kDeleteColumn && column.second != cell.qualifier) continue;
      Forget(versions, family, now);
      if (cell.op == Op::kDeleteVersion && cell.timestamp == kNow) {
        const std::optional<CellResult> current = First(versions, family, now);
        if (!current) return;
        timestamp = current->timestamp;
      }
      for (Version& version : versions) {
        if (exact ? version.timestamp == timestamp : version.timestamp <= timestamp) {
          version.deleted_at = std::min(version.deleted_at.value_or(timestamp), timestamp);
        }
      }
      if (!family.keep_deleted) {
        std::erase_if(versions, [](const Version& old) { return old.deleted_at.has_value(); });
      }
    }
  }

  TableSchema schema_;
  int64_t tick_;
  std::map<std::string, Row> rows_;
};

}  // namespace colonnade
