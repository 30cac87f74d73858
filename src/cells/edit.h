#pragma once

#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "colonnade/mutation.h"

namespace colonnade {

// The id of a column that is not in its table's dictionary.
inline constexpr uint32_t kUnlisted = std::numeric_limits<uint32_t>::max();

// A delete at this time hides all that was written before it, whatever its timestamp.
inline constexpr int64_t kEndOfTime = kNow - 1;

// A CellMutation with its names resolved. It owns nothing.
struct Edit {
  bool writes_cell() const { return op >= Op::kPut; }

  Op op = Op::kPut;
  uint32_t family = 0;  // 0 when deleting a row.
  uint32_t column = kUnlisted;
  std::string_view qualifier;
  std::string_view value;
  int64_t timestamp = kNow;
  int64_t ttl_millis = 0;
  int64_t amount = 0;
};

inline void CheckSize(std::string_view what, std::string_view bytes, size_t limit) {
  if (bytes.size() > limit) [[unlikely]] {
    Fail(ErrorCode::kLimit, "A {} of {} bytes is over the limit of {}", what, bytes.size(), limit);
  }
}

// Checks a CellMutation or a BulkCell, and leaves out the fields that its op does not use.
template <typename Mutation>
Edit ToEdit(const Mutation& cell, uint32_t family) {
  Edit edit = {.op = cell.op, .family = family};
  if (cell.op >= Op::kDeleteColumn) edit.qualifier = cell.qualifier;
  if (cell.op == Op::kPut || cell.op == Op::kAppend) edit.value = cell.value;
  if (cell.op <= Op::kPut) edit.timestamp = cell.timestamp;
  CheckSize("qualifier", edit.qualifier, kMaxQualifierBytes);
  CheckSize("value", edit.value, kMaxValueBytes);
  return edit;
}

// The number in what is put in a COUNTER family: n, +n, -n or =n.
inline std::optional<int64_t> ParseCounter(std::string_view text) {
  if (text.starts_with('=')) text.remove_prefix(1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

inline void CheckRowKey(std::string_view key) {
  if (key.empty()) Fail(ErrorCode::kInvalid, "A row key cannot be empty or NULL");
  CheckSize("row key", key, kMaxRowKeyBytes);
}

}  // namespace colonnade
