#include "tablespace/query/budget.h"

namespace colonnade::tablespace {

Budget::Budget(const Query& query, RowSink& sink) : query_(query), sink_(sink) {
  if (query.cancel != nullptr) query.cancel->ThrowIfCancelled();
}

void Budget::CheckTime() {
  unchecked_rows_ = 0;
  if (query_.cancel != nullptr) query_.cancel->ThrowIfCancelled();
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  if (std::chrono::duration_cast<std::chrono::milliseconds>(elapsed) >= limits().time) {
    Fail(ErrorCode::kLimit, "The query passed the time limit of {} ms", limits().time.count());
  }
}

void Budget::FailRows() const {
  Fail(ErrorCode::kLimit, "The result passed the limit of {} rows. Add a LIMIT or a filter.",
       limits().rows);
}

void Budget::FailMemory() const {
  Fail(ErrorCode::kLimit, "The query passed the memory limit of {} bytes", limits().memory_bytes);
}

void Budget::Begin(std::span<const std::string_view> labels) {
  for (const std::string_view label : labels) least_row_bytes_ += label.size() + sizeof(int64_t);
  sink_.Begin(labels);
}

void Budget::Row(std::span<const Datum> values) {
  if (rows_++ == limits().rows) FailRows();
  bytes_ += least_row_bytes_;
  for (const Datum& value : values) bytes_ += value.has_bytes() ? value.bytes().size() : 0;
  if (bytes_ > limits().memory_bytes) {
    Fail(ErrorCode::kLimit,
         "The result passed the limit of {} bytes. Ask for fewer rows or columns.",
         limits().memory_bytes);
  }
  sink_.Row(values);
}

}  // namespace colonnade::tablespace
