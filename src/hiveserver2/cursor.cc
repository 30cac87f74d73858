#include "hiveserver2/cursor.h"

#include <algorithm>

#include "base/error.h"

namespace colonnade::hive {
namespace {

constexpr size_t kMaxPageBytes = 32 << 20;
constexpr int64_t kMaxKeptBytes = 32 << 20;

}  // namespace

void Cursor::ReadAhead(size_t rows) {
  size_t held_rows = 0;
  size_t held_bytes = 0;
  for (size_t i = 0; rows_ && held_rows < rows && held_bytes < kMaxPageBytes; ++i) {
    if (i == ahead_.size()) {
      std::optional<Batch> batch = rows_->Next();
      if (!batch) {
        rows_.reset();
        return;
      }
      ahead_.push_back(*std::move(batch));
    }
    held_rows += ahead_[i].rows;
    held_bytes += ahead_[i].ByteSize();
  }
}

Page Cursor::Next(const PageSize& size) {
  Page page{.offset = offset_};
  size_t rows_left = size.rows;
  size_t bytes = 0;
  while (rows_left > 0 && bytes < kMaxPageBytes) {
    ReadAhead(1);
    if (ahead_.empty()) break;
    Batch& first = ahead_.front();
    const size_t row_bytes =
        first.ByteSize() / first.rows + first.columns.size() * size.bytes_per_cell + 1;
    const size_t rows = std::min({rows_left, first.rows, (kMaxPageBytes - bytes) / row_bytes + 1});
    if (rows == first.rows) {
      page.batches.push_back(std::move(first));
      ahead_.pop_front();
    } else {
      page.batches.push_back(first.Slice(0, rows));
      first = first.Slice(rows, first.rows - rows);
    }
    Keep(page.batches.back());
    rows_left -= rows;
    bytes += rows * row_bytes;
    offset_ += rows;
  }
  ReadAhead(1);
  page.has_more = !ahead_.empty();
  return page;
}

void Cursor::Keep(const Batch& batch) {
  if (!keeps_all_) return;
  const auto bytes = static_cast<int64_t>(batch.ByteSize() + batch.columns.size() * sizeof(Vector));
  kept_.push_back(batch);
  kept_bytes_ += bytes;
  const int64_t budget_left = budget_ -= bytes;
  if (budget_left >= 0 && kept_bytes_ <= kMaxKeptBytes) return;
  keeps_all_ = false;
  kept_ = std::vector<Batch>();
  budget_ += std::exchange(kept_bytes_, 0);
}

void Cursor::Rewind() {
  if (!keeps_all_) {
    Fail(ErrorCode::kLimit, "Too much of this result has been read to go back. Run it again");
  }
  ahead_.insert(ahead_.begin(), kept_.begin(), kept_.end());
  kept_.clear();
  budget_ += std::exchange(kept_bytes_, 0);
  offset_ = 0;
}

}  // namespace colonnade::hive
