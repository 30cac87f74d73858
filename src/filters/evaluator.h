#pragma once

#include <cstdint>
#include <vector>

#include "filters/column_test.h"
#include "filters/filter.h"
#include "filters/row_replay.h"
#include "filters/skipping.h"

namespace colonnade {

struct Verdict {
  enum class Value : uint8_t { kStored, kNone, kLength };

  bool keep = true;
  Value value = Value::kStored;
  // Of a rejection: all its cells would be rejected too, and need not be offered.
  Stretch rejected;
};

// Where a scan stands.
struct ScanPlace {
  Direction direction = Direction::kForward;
  uint32_t versions = 0;        // Asked for, of each column. 0 is all.
  RowReplay* replay = nullptr;  // Set if the filter looks ahead.
  uint64_t row = 0;             // Counts rows, from 1.
  uint64_t rows_given = 0;      // Before the current one.
};

// One scan's run of a filter, which must outlive it.
class Evaluator {
 public:
  explicit Evaluator(const Filter& filter);

  // Cells come in the order of the scan.
  Verdict Judge(const Cell& cell, const ScanPlace& place) { return Judge(cell, place, nullptr); }

  bool looks_ahead() const { return looks_ahead_; }
  // Ascending and apart. Leaving all other rows unread changes nothing.
  std::vector<KeyRange> RowRanges(Direction direction) const;
  // Likewise for the rows that fail this.
  std::optional<ColumnTest> RequiredColumn() const;

 private:
  // Names one pass over a row: the test that looks ahead, or nullptr for the scan itself.
  using Pass = const Evaluator*;
  // What being offered a cell may change.
  enum class Memory : uint8_t { kNone, kOfRow, kOfScan };

  Verdict Judge(const Cell& cell, const ScanPlace& place, Pass pass);
  Verdict JudgeAll(const Cell& cell, const ScanPlace& place, Pass pass);
  Verdict JudgeAny(const Cell& cell, const ScanPlace& place, Pass pass);
  Verdict JudgeQualifier(std::string_view qualifier) const;
  Verdict JudgeSlice(const Cell& cell, const ScanPlace& place, Pass pass);
  Verdict JudgeWhile(const Cell& cell, const ScanPlace& place, Pass pass);
  bool RowPasses(const Cell& cell, const ScanPlace& place);
  bool RejectsNone(const ScanPlace& place);
  // Gives `visit` each cell of the row that the child keeps, until it returns false. Returns
  // whether it did.
  template <typename Visit>
  bool FindKept(const ScanPlace& place, const Visit& visit);

  const Filter* filter_;
  std::vector<Evaluator> children_;
  Memory memory_ = Memory::kNone;
  bool looks_ahead_ = false;
  bool changes_values_ = false;

  // What follows is about this row, and for a slice this pass.
  uint64_t row_ = 0;
  Pass pass_ = nullptr;
  bool row_passes_ = false;
  uint64_t columns_ = 0;
  VersionCounter versions_;
  std::vector<int64_t> timestamps_;

  bool stopped_ = false;
};

}  // namespace colonnade
