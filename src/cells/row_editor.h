#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cells/edit.h"
#include "cells/index.h"
#include "cells/row_entries.h"
#include "cells/table_state.h"

namespace colonnade {

// When a mutation happens.
struct WriteTime {
  int64_t Resolve(int64_t given) const { return given == kNow ? timestamp : given; }

  int64_t now;        // On the clock, for expiry.
  int64_t timestamp;  // In the table's unit: what kNow stands for.
};

// What each kind of edit means, for one row in one access group. Deletes and version limits take
// effect here, when they are written, so reads and compactions have only expiry to judge.
class RowEditor {
 public:
  RowEditor(const TableState& table, uint32_t group, const Dictionary& dictionary, WriteSink& sink,
            bool leave_markers);

  void Open(std::string_view key, std::string_view head) {
    key_ = key;
    entries_.Open(key, head);
  }

  // Makes Save write the row as it is then, even if no edit changes it.
  void MarkChanged() { entries_.MarkChanged(); }

  // The column's first visible version.
  std::optional<Entry> Current(uint32_t family, std::string_view qualifier, int64_t now);

  // `edit`'s views must last until Save. Returns the result of an increment or an append.
  std::optional<CellResult> Apply(const Edit& edit, const WriteTime& time);

  // Whether `edit` is a put that touches nothing but its row's head, and keeps the group regular.
  static bool MayWait(const Edit& edit, const Family& rules, const WriteTime& time);
  // Applies a put under `rules`, which are those of its family at `time`.
  void Put(const Edit& edit, const Family& rules, const WriteTime& time) {
    PutVersion(edit, rules, edit.value, time.Resolve(edit.timestamp), time);
  }
  // The row, which must not be in chunks, as one run.
  std::string AsRun();

  // Brings a row that was written under the rules `before` under the table's own. Adds to the
  // indexes the versions of each family that is marked, by id, in `reindexed`.
  void Conform(const TableState& before, const std::vector<bool>& reindexed, int64_t now);

  // Writes what has changed, and returns whether anything had.
  bool Save();

 private:
  struct Tally;

  void PutVersion(const Edit& edit, const Family& family, std::string_view value, int64_t timestamp,
                  const WriteTime& time);
  CellResult Modify(const Edit& edit, const WriteTime& time);
  void Delete(const Edit& edit, const WriteTime& time);
  void DeleteIn(uint32_t family, const Edit& edit, int64_t timestamp, int64_t now);
  Tally Trim(uint32_t family, const Family& rules, std::string_view qualifier, bool whole_family,
             int64_t now);
  RowEntries::Action Erase(const Entry& version);
  bool LimitByTally(const Edit& edit, const Entry& version, bool added, int64_t now);
  std::optional<Tally> FindTally(uint32_t family, std::string_view qualifier);
  void KeepTally(const Edit& edit, const Tally& tally);

  const TableState& table_;
  const uint32_t group_;
  const bool leave_markers_;
  WriteSink& sink_;
  IndexWriter index_;
  std::string_view key_;
  RowEntries entries_;
  bool known_irregular_;
  bool irregular_ = false;
};

}  // namespace colonnade
