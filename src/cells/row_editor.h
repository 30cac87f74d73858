#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cells/edit.h"
#include "cells/row_entries.h"
#include "cells/table_state.h"

namespace colonnade {

// When a mutation happens.
struct WriteTime {
  int64_t now;        // On the clock, for expiry.
  int64_t timestamp;  // In the table's unit: what kNow stands for.
};

// What each kind of edit means, for one row in one access group. Deletes and version limits take
// effect here, when they are written, so reads and compactions have only expiry to judge.
class RowEditor {
 public:
  RowEditor(const TableState& table, uint32_t group, const Dictionary& dictionary,
            bool leave_markers);

  void Open(std::string_view key, std::string_view head) { entries_.Open(key, head); }

  // The column's first visible version.
  std::optional<Entry> Current(uint32_t family, std::string_view qualifier, int64_t now);

  // `edit`'s views must last until Save. Returns the result of an increment or an append.
  std::optional<CellResult> Apply(const Edit& edit, const WriteTime& time);

  // Writes what has changed, and returns whether anything had.
  bool Save(WriteSink& sink);

 private:
  void Put(const Edit& edit, std::string_view value, int64_t timestamp, int64_t now);
  CellResult Modify(const Edit& edit, const WriteTime& time);
  void Delete(const Edit& edit, const WriteTime& time);
  void DeleteIn(uint32_t family, const Edit& edit, int64_t timestamp, int64_t now);
  void Trim(const Entry& from, bool whole_family, int64_t now);

  const TableState& table_;
  const uint32_t group_;
  const bool leave_markers_;
  RowEntries entries_;
  bool known_irregular_;
  bool irregular_ = false;
};

}  // namespace colonnade
