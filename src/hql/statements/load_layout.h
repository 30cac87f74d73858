#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hql/parse/statement.h"
#include "hql/parse/times.h"
#include "load/input_file.h"

namespace colonnade::hql {

// What the lines of a file hold, as its first line and the statement's options tell.
struct LoadLayout {
  struct StoredField {
    size_t index = 0;
    ColumnSelector column;
  };

  // Otherwise a line is one cell: `[timestamp] row column value [kind of delete]`.
  bool row_per_line = false;
  // Without its line ending. Empty if the first line is data.
  std::string header;
  // A file of cells whose first line ends in a bare newline may have values that end in CR.
  bool drops_carriage_returns = true;

  size_t field_count = 0;
  std::optional<size_t> timestamp_field;
  // For rows only. There is a key field for each of Load::key, or else one.
  std::vector<size_t> key_fields;
  std::vector<StoredField> stored_fields;
};

// `first_line` lacks its newline. Throws kInvalid or kUnsupported, naming `place`.
LoadLayout LayoutOf(std::string_view first_line, const Load& load, const FileLine& place);

// Spreadsheets write an empty row as its separators.
inline bool IsBlank(std::string_view line, const TextFormat& format) {
  return std::ranges::all_of(
      line, [&](char byte) { return byte == ' ' || byte == '\r' || byte == format.separator; });
}

// Whether the field after a cell's value makes the line a delete.
bool IsDeleteWord(std::string_view field);
Op DeleteOpOf(std::string_view word, bool has_column, bool has_timestamp);
std::string_view DeleteWordOf(Op op);

// Integer nanoseconds, or a time.
std::optional<int64_t> ParseLoadTime(std::string_view text, Zone zone);

}  // namespace colonnade::hql
