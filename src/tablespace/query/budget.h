#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tablespace/query/query.h"

namespace colonnade::tablespace {

// Holds one running query to its limits and its cancel token, and passes its rows on.
class Budget final : public RowSink {
 public:
  Budget(const Query& query, RowSink& sink);

  const QueryLimits& limits() const { return query_.limits; }

  // Notes work on so many rows, and now and then calls CheckTime.
  void Spend(size_t rows) {
    unchecked_rows_ += rows + kRowsOfAnyStep;
    if (unchecked_rows_ >= kRowsBetweenChecks) CheckTime();
  }
  // Throws kLimit or kCancelled.
  void CheckTime();
  [[noreturn]] void FailRows() const;
  [[noreturn]] void FailMemory() const;

  void Begin(std::span<const std::string_view> labels) override;
  void Row(std::span<const Datum> values) override;

 private:
  static constexpr size_t kRowsOfAnyStep = 64;
  static constexpr size_t kRowsBetweenChecks = size_t{1} << 14;

  const Query& query_;
  RowSink& sink_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  size_t unchecked_rows_ = 0;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  size_t least_row_bytes_ = 0;
};

}  // namespace colonnade::tablespace
