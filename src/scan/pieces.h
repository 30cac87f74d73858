#pragma once

#include <cstddef>
#include <vector>

#include "scan/row_scan.h"

namespace colonnade {

struct RowRange {
  size_t begin = 0;
  size_t end = 0;
};

// Some rows of one part, which one thread reads.
struct Piece {
  const TablePart* part = nullptr;
  std::vector<RowRange> ranges;  // Ascending and not empty.
  size_t rows = 0;
};

// Cuts the rows that the filter's conditions on the key leave into pieces of about `piece_rows`
// at most, in table order.
std::vector<Piece> SplitIntoPieces(const ScanSource& source, size_t piece_rows);

// Pieces for work that prepares much for each: as few as keep `threads` evenly busy.
std::vector<Piece> SplitForThreads(const ScanSource& source, size_t threads);

// One, if the pieces take less time than waking another thread does.
size_t UsefulThreads(const std::vector<Piece>& pieces, size_t threads);

}  // namespace colonnade
