#include "tablespace/query/direct/first_rows.h"

#include <algorithm>
#include <numeric>

namespace colonnade::tablespace {

void FirstRows::Trim() {
  const auto precedes = [&](size_t a, size_t b) {
    for (const auto& [term, descending] : order_) {
      const int order = Compare(values_[a * width_ + term], values_[b * width_ + term]);
      if (order != 0) return (order < 0) != descending;
    }
    return a < b;
  };
  std::vector<size_t> places(rows_);
  std::iota(places.begin(), places.end(), 0);
  rows_ = std::min<uint64_t>(rows_, count_);
  if (!std::ranges::is_sorted(places, precedes)) {
    std::ranges::sort(places, precedes);
    std::vector<Datum> sorted;
    sorted.reserve(values_.size());
    for (const size_t place : std::span(places).first(rows_)) {
      const Datum* row = &values_[place * width_];
      sorted.insert(sorted.end(), row, row + width_);
    }
    values_ = std::move(sorted);
  }
  values_.resize(rows_ * width_);
  if (rows_ == count_ && rows_ > 0 && !order_.empty()) {
    last_key_ = values_[(rows_ - 1) * width_ + order_.front().term];
  }
}

void FirstRows::Emit(uint64_t offset, size_t columns, RowSink& sink) {
  Trim();
  for (uint64_t row = offset; row < rows_; ++row) sink.Row({&values_[row * width_], columns});
}

}  // namespace colonnade::tablespace
