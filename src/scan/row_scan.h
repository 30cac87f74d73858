#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/cancel.h"
#include "base/thread_pool.h"
#include "expr/expr.h"
#include "scan/operand.h"
#include "scan/table_data.h"

namespace colonnade {

// What a scan did, for EXPLAIN ANALYZE.
struct ScanCounters {
  // Those in batches that neither partitions, keys nor zone maps ruled out.
  std::atomic<size_t> rows_read = 0;
  std::atomic<size_t> rows_passed = 0;
  // If so, the rows read are those that indexes found.
  bool by_index = false;
  // If so, rows that could not rank high enough in a window were masked.
  bool by_rank = false;
};

// The rows of a table that pass a filter. Column ids are positions in the table.
struct ScanSource {
  std::shared_ptr<const TableData> table;
  ExprPtr filter;                          // May be nullptr.
  std::shared_ptr<ScanCounters> counters;  // May be nullptr.
};

struct ScanContext {
  // Calls `work` with each index below `count`, on the scan's threads, until it is cancelled.
  void ForEach(size_t count, const std::function<void(size_t)>& work) const;

  ThreadPool& pool;
  size_t threads;
  size_t memory_bytes;
  const CancelToken& cancel;
};

// A scan that the caller's own threads drive. Thread-safe.
class SharedScan {
 public:
  // One thread's share. Readers take rows as they need them, and together see each row once.
  class Reader {
   public:
    virtual ~Reader() = default;

    // Moves to the next 1 to kBatchRows rows and returns their count, or 0 at the end.
    virtual size_t Next() = 0;
    // Computes one output for those rows. Codes last until Next is called. Coded values stay the
    // same vector for as long as piece() does not change.
    virtual Operand Output(size_t index) = 0;
    // The place of those rows in table order. It never decreases.
    virtual size_t piece() const = 0;
  };

  static std::unique_ptr<SharedScan> Open(ScanSource source, std::vector<ExprPtr> outputs);
  virtual ~SharedScan() = default;

  // How many readers could have work at once.
  virtual size_t pieces() const = 0;
  // The scan must outlive the reader.
  virtual std::unique_ptr<Reader> NewReader() = 0;
};

// One reader's share of a scan that has `output_count` outputs, decoded.
std::unique_ptr<BatchSource> ReadBatches(std::shared_ptr<SharedScan> scan, size_t output_count);

// Streams `outputs` in table order, reading a bounded way ahead on several threads.
std::unique_ptr<BatchSource> StreamRows(ScanSource source, std::vector<ExprPtr> outputs,
                                        const ScanContext& context);

}  // namespace colonnade
