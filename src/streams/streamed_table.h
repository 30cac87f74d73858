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

// Rows that have no segments, and are made as they are read. They come in pieces, which threads
// may read at once, and any number of times.
struct StreamedTable {
  // Only the `wanted` columns, which ascend, need hold their true values.
  using OpenPiece =
      std::function<std::unique_ptr<BatchSource>(size_t piece, std::span<const ColumnId> wanted)>;

  static StreamedTable Of(const Batch& rows);

  std::vector<Type> types;
  size_t estimated_rows = 0;
  size_t pieces = 0;
  OpenPiece open;
  ExprPtr filter;  // Which rows count, by column position. May be nullptr.
};

// Both compute `outputs` for the rows that pass the table's filter, and hold a batch at a time.
std::unique_ptr<SharedScan> OpenScan(StreamedTable table, std::vector<ExprPtr> outputs);
std::unique_ptr<BatchSource> StreamRows(StreamedTable table, std::vector<ExprPtr> outputs,
                                        const ScanContext& context);

}  // namespace colonnade
