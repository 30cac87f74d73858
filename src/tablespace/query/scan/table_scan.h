#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "tablespace/query/budget.h"
#include "tablespace/query/scan/access_path.h"

namespace colonnade::tablespace {

using RowRanges = absl::InlinedVector<RowRange, 2>;

struct ScanRequest {
  AccessPath path;
  std::span<const Condition> conditions;
  // If not zero, of rows that agree in so many columns of the index, all but one may be left out.
  size_t distinct_parts = 0;
  // For a scan by rowid that nothing narrows: may replace a part's one range with shorter ones.
  std::function<void(const StoredTable&, RowRanges&)> find_rows;
};

// Finds the rows for which conditions hold, by searching the path's index and testing the rest.
// They come in the path's order, a chunk at a time. A chunk lies in one batch of one segment.
class TableScan {
 public:
  explicit TableScan(Budget& budget);

  // Both must outlive the scan. It may be started again.
  void Start(const TableView& table, const ScanRequest& request);
  // Moves to the next chunk, which has rows, or returns false.
  bool Next();

  size_t size() const { return rows_.size(); }
  // Changes whenever the segment does.
  uint64_t serial() const { return serial_; }

  // These read the columns that the path was chosen for. A reader serves the chunk, and values last
  // as long as the partitions.
  const ColumnReader& Read(uint32_t column) {
    return run_ == &part_->run() && column < run_->number_column() ? run_->Read(segment_, column)
                                                                   : ReadOther(column);
  }
  Datum At(const ColumnReader& reader, size_t i) const {
    return reader.At(batch_ * kBatchRows + rows_[i]);
  }
  Datum At(uint32_t column, size_t i) { return At(Read(column), i); }
  // The code of each of the chunk's rows. Valid until the next call.
  const uint32_t* Codes(const BlockValues& coded);
  // For any path.
  int64_t Rowid(size_t i);

 private:
  // A condition that the index does not settle.
  struct Filter {
    const Condition* condition = nullptr;
    uint64_t serial = 0;
    std::vector<uint8_t> verdicts;  // By code, in that segment.
  };

  void Seek(size_t part);
  void Narrow(size_t key_part, const Condition& condition);
  RowRange Search(RowRange range, size_t key_part, const Condition& condition) const;
  void TakeEntries();
  void TakeRowsOfEntries();
  void SkipAlike(uint64_t position);
  // Makes the batch of `position` the chunk's, and returns the batch's positions.
  RowRange MoveTo(const StoredRun& run, uint64_t position);
  void Apply(Filter& filter);
  // The rowid, or a column of an index that has its own run.
  const ColumnReader& ReadOther(uint32_t column);
  bool StoresRowids() const { return part_->rowid_index() != nullptr && table_->parts.size() == 1; }

  Budget& budget_;
  const TableView* table_ = nullptr;
  const ScanRequest* request_ = nullptr;

  size_t parts_begun_ = 0;
  const StoredTable* part_ = nullptr;
  const StoredIndex* index_ = nullptr;  // nullptr for rowids that are not read from storage.
  uint64_t rows_before_ = 0;            // In earlier parts.
  RowRanges ranges_;                    // Of the index's entries. The next is the last.
  absl::InlinedVector<Filter, 2> filters_;
  const ColumnReader* positions_ = nullptr;  // Of a segment of the index.
  RowRange positions_cover_;

  const StoredRun* run_ = nullptr;
  size_t segment_ = 0;
  size_t batch_ = 0;
  uint64_t serial_ = 0;
  std::span<const uint32_t> rows_;  // Within the batch.
  std::optional<ColumnReader> counted_rowids_;
  std::array<uint32_t, kBatchRows> picked_rows_;
  alignas(32) std::array<uint32_t, kBatchRows> batch_codes_;
  std::array<uint32_t, kBatchRows> picked_codes_;
};

}  // namespace colonnade::tablespace
