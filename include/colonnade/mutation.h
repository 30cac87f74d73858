#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace colonnade {

// What a table's timestamps count, since 1970.
enum class TimeUnit : uint8_t { kMilliseconds, kNanoseconds };

// As a timestamp in a write: the time of that write.
inline constexpr int64_t kNow = std::numeric_limits<int64_t>::max();

inline constexpr size_t kMaxRowKeyBytes = 32'767;
inline constexpr size_t kMaxQualifierBytes = 65'535;
inline constexpr size_t kMaxValueBytes = size_t{64} << 20;

enum class Durability : uint8_t {
  // Returns once this write and all earlier ones are on disk. Concurrent writers share one sync.
  kSynced,
  // Survives the death of the process. A power cut may lose it, with all later writes.
  kRelaxed,
};

// A delete hides only cells that were written before it. The numbers of the first six are stored.
enum class Op : uint8_t {
  kDeleteRow,            // Every cell at or before the timestamp.
  kDeleteFamily,         // The family's cells at or before the timestamp.
  kDeleteFamilyVersion,  // The family's cells at exactly the timestamp.
  kDeleteColumn,         // The column's versions at or before the timestamp.
  kDeleteVersion,        // The version at exactly the timestamp. With kNow, the current one.
  kPut,
  kIncrement,  // Adds `amount` to an 8-byte big-endian integer, wrapping. A missing cell is 0.
  kAppend,     // Adds `value` to the end of the current value.
};

struct CellMutation {
  Op op = Op::kPut;
  std::string family = {};
  std::string qualifier = {};
  std::string value = {};
  // In the table's unit. Increments and appends ignore it: their result is always current.
  int64_t timestamp = kNow;
  // Hides this cell so long after its timestamp, if the family's TTL has not. 0 is never.
  int64_t ttl_millis = 0;
  int64_t amount = 0;
};

// Changes to one row, applied in order. Those at kNow share one timestamp.
struct RowMutation {
  RowMutation& Put(std::string family, std::string qualifier, std::string value,
                   int64_t timestamp = kNow) {
    cells.push_back(
        {Op::kPut, std::move(family), std::move(qualifier), std::move(value), timestamp});
    return *this;
  }

  RowMutation& Delete(Op op, std::string family = {}, std::string qualifier = {},
                      int64_t timestamp = kNow) {
    cells.push_back({op, std::move(family), std::move(qualifier), {}, timestamp});
    return *this;
  }

  std::string key;
  std::vector<CellMutation> cells = {};
};

// Holds if the column's current value is `value`. An empty one also matches a missing cell.
struct CellCheck {
  std::string family;
  std::string qualifier;
  std::string value;
};

// What an increment or an append left in its column.
struct CellResult {
  bool operator==(const CellResult&) const = default;

  std::string value;
  int64_t timestamp = 0;
};

}  // namespace colonnade
