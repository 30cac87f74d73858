#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tablespace/query/direct/simple_query.h"

namespace colonnade::tablespace {

// Keeps the first `count` rows in an order, in memory for about twice as many. Rows that tie stay
// in the order in which they came.
class FirstRows {
 public:
  FirstRows(size_t width, std::span<const SortTerm> order, uint64_t count)
      : width_(width), order_(order), count_(count) {}

  // Whether a row with this value in the order's first term could still be among them.
  bool MayKeep(const Datum& first_key) const {
    if (!last_key_) return true;
    const int order =
        order_.front().descending ? Compare(*last_key_, first_key) : Compare(first_key, *last_key_);
    return order < 0 || (order == 0 && order_.size() > 1);
  }
  // Adds the row whose ith value is `value_of(i)`.
  template <typename ValueOf>
  void Add(const ValueOf& value_of) {
    for (size_t i = 0; i < width_; ++i) values_.push_back(value_of(i));
    if (++rows_ / 2 > count_ + kSpareRows) Trim();
  }
  void Reserve(size_t rows) { values_.reserve(std::min<uint64_t>(rows, count_) * width_); }
  size_t bytes() const { return values_.capacity() * sizeof(Datum); }

  // Gives the first `columns` values of each row from `offset` on.
  void Emit(uint64_t offset, size_t columns, RowSink& sink);

 private:
  static constexpr size_t kSpareRows = 32;

  void Trim();

  size_t width_;
  std::span<const SortTerm> order_;
  uint64_t count_;
  size_t rows_ = 0;
  std::vector<Datum> values_;
  std::optional<Datum> last_key_;
};

}  // namespace colonnade::tablespace
