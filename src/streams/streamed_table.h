#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "expr/expr.h"
#include "scan/row_scan.h"
#include "types/vector.h"

namespace colonnade {

// Hands out the pieces of one pass over a table, in order, and then always nullptr. One thread
// calls it at a time, but several may read its pieces at once.
using NextPiece = std::function<std::unique_ptr<BatchSource>()>;

// Rows that have no segments, and are made as they are read, any number of times.
struct StreamedTable {
  // The pieces hold only the `wanted` columns, which ascend, and at least the rows that pass
  // `filter`, which may be nullptr.
  using Start = std::function<NextPiece(std::vector<ColumnId> wanted, const ExprPtr& filter)>;
  // Gives every column, of which only the `wanted` need hold their true values.
  using OpenPiece =
      std::function<std::unique_ptr<BatchSource>(size_t piece, std::span<const ColumnId> wanted)>;

  static StreamedTable Of(const Batch& rows);
  // Sets `pieces` and `start`.
  void NumberPieces(size_t count, OpenPiece open);

  std::vector<Type> types;
  size_t estimated_rows = 0;
  size_t pieces = 0;  // Roughly.
  Start start;        // Empty if there are no rows.
  ExprPtr filter;     // Which rows count, by column position. May be nullptr.
};

// Both compute `outputs` for the rows that pass the table's filter, in bounded memory.
std::unique_ptr<SharedScan> OpenScan(StreamedTable table, std::vector<ExprPtr> outputs);
// In order, reading ahead on several threads.
std::unique_ptr<BatchSource> StreamRows(StreamedTable table, std::vector<ExprPtr> outputs,
                                        const ScanContext& context);

}  // namespace colonnade
