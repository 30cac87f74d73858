#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "scan/batch_reader.h"
#include "scan/part_filter.h"
#include "scan/pieces.h"

namespace colonnade {

// Walks the live rows of one part that pass a filter, batch by batch, on one thread.
class PartScan {
 public:
  PartScan(const ScanSource& source, const TablePart& part);

  const PartColumns& columns() const { return columns_; }

  // The ranges are ascending, and must last until the next Start.
  void Start(std::span<const RowRange> ranges);
  // Adds a condition, in the place of any earlier one, for a caller that learns as it reads.
  void Tighten(const ExprPtr& condition);

  // Adds a filter for the rest of the scan. The cheapest are applied first.
  void Add(std::unique_ptr<PartFilter> filter);

  // Whether the zone maps rule out every row of the part.
  bool SkipsAll() const;

  // Moves to the next batch with a selected row, and returns nullptr if there is none.
  BatchReader* Next();

 private:
  bool SkipsBlock(size_t block) const;
  // Takes the current batch's rows from the front of the ranges.
  Selection TakeBatch();

  PartColumns columns_;
  ScanCounters* counters_;
  std::vector<std::unique_ptr<PartFilter>> filters_;
  const PartFilter* condition_ = nullptr;  // Tighten's, among them.
  std::unique_ptr<BatchReader> reader_;
  std::span<const RowRange> ranges_;
  size_t next_row_ = 0;
  size_t judged_block_ = SIZE_MAX;
};

// About how many rows pass the filter, from a few batches spread over the table.
size_t EstimateRows(const ScanSource& source);

}  // namespace colonnade
