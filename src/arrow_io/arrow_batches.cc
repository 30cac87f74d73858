#include "arrow_io/arrow_batches.h"

#include <algorithm>
#include <utility>

#include "base/thread_pool.h"

namespace colonnade {

ArrowBatches::ArrowBatches(Result result, ArrowForms forms, size_t batch_rows)
    : result_(std::move(result)), forms_(forms), batch_rows_(std::max<size_t>(batch_rows, 1)) {}

ArrowBatches::~ArrowBatches() {
  for (Made& made : ready_) {
    if (made.array.release != nullptr) made.array.release(&made.array);
  }
}

ArrowSchema ArrowBatches::Schema() const { return ExportArrowSchema(result_.columns, forms_); }

ArrowArray ArrowBatches::Next() {
  if (ready_.empty()) MakeMore();
  if (ready_.empty()) return {};
  if (ready_.front().failure) std::rethrow_exception(ready_.front().failure);
  const ArrowArray array = ready_.front().array;
  ready_.pop_front();
  return array;
}

void ArrowBatches::MakeMore() {
  const bool in_parallel = result_.pool != nullptr && batch_rows_ > kBatchRows;
  const size_t wanted = in_parallel ? result_.pool->threads() : 1;
  try {
    while (ready_.size() < wanted && Gather(ready_.emplace_back().parts)) {
    }
  } catch (const std::exception&) {
    // The rows before a failure come first.
    ready_.push_back({.failure = std::current_exception()});
  }
  std::erase_if(ready_, [](const Made& made) { return made.parts.empty() && !made.failure; });
  const auto convert = [&](size_t index, size_t /*worker*/) {
    Made& made = ready_[index];
    if (made.failure) return;
    try {
      made.array = ExportArrowBatch(result_.columns, std::exchange(made.parts, {}), forms_);
    } catch (const std::exception&) {
      made.failure = std::current_exception();
    }
  };
  if (in_parallel) return result_.pool->ForEach(ready_.size(), convert);
  for (size_t i = 0; i < ready_.size(); ++i) convert(i, 0);
}

bool ArrowBatches::Gather(std::vector<Batch>& parts) {
  // gRPC's clients take a message of 16 MiB, and a value may double in size on its way to Arrow.
  constexpr size_t kMaxBytes = size_t{7} << 20;
  size_t rows = 0;
  size_t bytes = 0;
  while (rows < batch_rows_) {
    if (rest_.rows == 0) rest_ = result_.Next().value_or(Batch());
    if (rest_.rows == 0) return false;
    Batch part = std::exchange(rest_, {});
    size_t part_bytes = part.ByteSize();
    if (rows + part.rows > batch_rows_ || bytes + part_bytes > kMaxBytes) {
      rest_ = std::move(part);
      if (rows > 0) break;
      part = rest_.Slice(0, std::min(rest_.rows, batch_rows_));
      while ((part_bytes = part.ByteSize()) > kMaxBytes && part.rows > 1) {
        part = part.Slice(0, part.rows / 2);
      }
      rest_ = rest_.Slice(part.rows, rest_.rows - part.rows);
    }
    rows += part.rows;
    bytes += part_bytes;
    parts.push_back(std::move(part));
  }
  return true;
}

}  // namespace colonnade
