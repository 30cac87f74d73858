#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>

#include "base/cancel.h"
#include "filters/filtered_read.h"
#include "hbase_gateway/core/client_table.h"
#include "hbase_gateway/core/reply.h"
#include "tables/sql_table.h"

namespace colonnade::hbase {

struct ScanRequest {
  KeyRange rows;
  Direction direction = Direction::kForward;
  FilteredRead read;
  // 0 is no limit. A longer row is given as several results.
  uint64_t cells_per_result = 0;
  uint64_t max_rows = 0;
  // These are only kept, for the protocol that serves the scanner.
  bool sorted_columns = false;
  uint64_t cells_per_page = 0;
};

// The most that one reply may take.
struct Page {
  static constexpr uint64_t kAll = std::numeric_limits<uint64_t>::max();

  uint64_t results = kAll;
  uint64_t cells = kAll;
  // Whether the client can ask for more, so that a long reply may end early.
  bool resumable = true;
};

// A scan of one snapshot that is read a page at a time. Thread-safe.
class Scan {
 public:
  Scan(TableName name, ClientTable table, ScanRequest request);

  const TableName& name() const { return name_; }
  const ScanRequest& request() const { return request_; }
  bool has_ended() const { return ended_; }

  // After a failure, which may have lost cells, every later call fails too.
  void Read(const Page& page, Reply& reply);
  void Cancel() { cancel_.Cancel(); }

 private:
  void Fill(const Page& page, Reply& reply);

  const TableName name_;
  const ClientTable table_;
  CancelToken cancel_;
  ScanRequest request_;
  std::atomic<bool> ended_ = false;

  std::mutex mutex_;  // Guards the rest.
  std::unique_ptr<CellCursor> cursor_;
  const Cell* next_ = nullptr;  // Read, and not yet given.
};

}  // namespace colonnade::hbase
