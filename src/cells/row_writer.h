#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cells/edit.h"
#include "cells/row_editor.h"
#include "cells/table_state.h"

namespace colonnade {

// One mutation of one row.
struct RowChange {
  std::string_view key;
  WriteTime time;
  size_t id;  // The caller's name for it.
};

// Gives out the times of one write's mutations. Make it while their rows are locked, so that each
// row's automatic timestamps follow its commits.
class WriteTimes {
 public:
  WriteTimes(const TableState& table, size_t mutations);

  bool distinct() const { return distinct_; }

  // Nanosecond timestamps are distinct, and millisecond ones are all the same.
  WriteTime operator[](size_t mutation) const {
    const int64_t step = distinct_ ? static_cast<int64_t>(mutation) : 0;
    return {first_.now + step, first_.timestamp + step};
  }

 private:
  bool distinct_;
  WriteTime first_;
};

// The one path by which mutations reach rows: it reads old rows where it must, applies edits, and
// sends the new rows to a sink in key order. Make it once the rows are locked and the edits are
// resolved.
class RowWriter {
 public:
  struct Options {
    bool leave_markers = true;
    bool record_changes = true;
    bool table_is_empty = false;
    // For so many rows that caching what lies around them would cost more than it saves.
    bool one_pass = false;
    // If peers may write too: gets the conditions that none has written these rows since they were
    // read, or later than the change's time.
    WriteBatch* conditions = nullptr;
  };
  // The span may be reused by the next call. What its edits point to must last until Finish.
  using EditsOf = std::function<std::span<const Edit>(size_t id)>;

  RowWriter(const TableState& table, WriteSink& sink, Options options);

  // The first visible version of a column in the row that will be written next.
  std::optional<Entry> Current(std::string_view key, uint32_t family, std::string_view qualifier,
                               int64_t now);

  // Whether a change that is the only one of its write may go to TryToDeferPuts instead.
  bool MayDefer(std::span<const Edit> edits, const WriteTime& time);

  // Keys must not descend, within a call or between calls, and must last until Finish.
  void Write(std::span<const RowChange> changes, const EditsOf& edits_of);

  // Returns the results of increments and appends, by change id and then in order.
  std::vector<CellResult> Finish();

 private:
  struct Head {
    bool known = false;
    bool overwritten = false;  // Then it was not read.
    std::string bytes;
  };

  void FetchHeads(std::span<const RowChange> changes, const EditsOf& edits_of);
  bool Overwrites(std::span<const Edit> edits, uint32_t group);
  bool Erases(std::span<const Edit> edits, uint32_t group) const;
  bool Touches(const Edit& edit, uint32_t group) const;
  void MoveTo(std::string_view key);
  RowEditor& EditorFor(uint32_t group, const Head* head, int64_t now);

  const TableState& table_;
  WriteSink& sink_;
  const Options options_;
  const bool may_skip_reads_;  // Judged before the dictionary is fetched.
  const std::shared_ptr<const Dictionary> dictionary_;
  const uint32_t groups_;
  std::vector<RowEditor> editors_;   // By group.
  std::vector<RowEditor*> opened_;   // By group: null until the current row needs it.
  std::string_view key_;             // The current row.
  std::vector<Head> heads_;          // By change, then group.
  std::vector<uint64_t> last_seen_;  // By column: the call of Overwrites that last met it.
  uint64_t overwrite_checks_ = 0;
  std::vector<std::pair<size_t, CellResult>> results_;
};

}  // namespace colonnade
