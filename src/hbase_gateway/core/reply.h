#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include "base/error.h"
#include "colonnade/read.h"
#include "hbase_rules/time_scale.h"

namespace colonnade::hbase {

// Passes the cells of one reply to a protocol, and keeps that reply within a limit.
class Reply {
 public:
  // A cell's timestamp is in milliseconds, and `starts_row` says whether it starts a result, which
  // may be a part of a row. Its views last for the call.
  using Visit = std::function<void(const Cell&)>;

  Reply(size_t max_bytes, Visit visit) : max_bytes_(max_bytes), visit_(std::move(visit)) {}

  // Throws kLimit.
  void Add(Cell cell, bool starts_result, const TimeScale& time) {
    bytes_ += kBytesPerCell + cell.family.size() + cell.qualifier.size() + cell.value.size() +
              (starts_result ? cell.row.size() : 0);
    if (bytes_ > max_bytes_) {
      Fail(ErrorCode::kLimit,
           "The reply would pass the limit of {} bytes. Ask for less, or scan in batches of cells",
           max_bytes_);
    }
    cell.starts_row = starts_result;
    cell.timestamp = time.Millis(cell.timestamp);
    visit_(cell);
  }

  // Whether a scanner should leave the rest for another reply. Some clients take a short page for
  // the last, so this is far above the usual size of one.
  bool is_long() const { return bytes_ > max_bytes_ / 4; }

 private:
  // About what a cell costs in memory beside its bytes.
  static constexpr size_t kBytesPerCell = 128;

  const size_t max_bytes_;
  const Visit visit_;
  size_t bytes_ = 0;
};

}  // namespace colonnade::hbase
