#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "types/vector.h"

namespace colonnade::hive {

// The bytes that all cursors together may still keep for rewinding.
using RewindBudget = std::atomic<int64_t>;

struct PageSize {
  size_t rows = 0;
  size_t bytes_per_cell = 0;  // What encoding takes, besides the value.
};

struct Page {
  std::vector<Batch> batches;
  uint64_t offset = 0;
  bool has_more = false;
};

// Cuts a stream of rows into pages. It keeps the start of the stream, so that a result of moderate
// size can be read again. For one thread at a time.
class Cursor {
 public:
  // `budget` must outlive this.
  Cursor(std::unique_ptr<BatchSource> rows, RewindBudget& budget)
      : rows_(std::move(rows)), budget_(budget) {}
  ~Cursor() { budget_ += kept_bytes_; }

  // Whether the stream has ended, so that what remains is quick to read.
  bool is_computed() const { return !rows_; }
  bool is_at_end() const { return !rows_ && ahead_.empty(); }

  // Computes at least `rows` rows ahead, if there are so many. It may stop at about 32 MiB.
  void ReadAhead(size_t rows);
  // Has at least one row, unless none is left. A page of over 32 MiB is cut short.
  Page Next(const PageSize& size);
  // Throws kLimit if the start is no longer kept.
  void Rewind();

 private:
  void Keep(const Batch& batch);

  std::unique_ptr<BatchSource> rows_;
  RewindBudget& budget_;
  std::deque<Batch> ahead_;
  std::vector<Batch> kept_;
  int64_t kept_bytes_ = 0;
  bool keeps_all_ = true;
  uint64_t offset_ = 0;
};

}  // namespace colonnade::hive
