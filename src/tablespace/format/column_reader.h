#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "columns/segment.h"
#include "tablespace/format/datum.h"

namespace colonnade::tablespace {

// Reads single values of a column of one block where they lie, in a few nanoseconds each. They last
// as long as the segment. It copies what it needs of the column's headers, since a lookup's time
// goes mostly to cache misses.
class BlockValues {
 public:
  // Throws kDamaged.
  BlockValues(const Column& column, size_t rows);
  BlockValues(const BlockValues&) = delete;
  BlockValues& operator=(const BlockValues&) = delete;

  const Column& column() const { return column_; }
  // Whether it has codes, and few enough to list.
  bool coded() const { return coded_; }
  uint32_t null_code() const { return null_code_; }
  uint32_t CodeAt(size_t row) const { return first_code_ + codes_[row]; }

  Datum OfCode(uint32_t code) const {
    if (code == null_code_) return {};
    return encoding_ == segment_format::Encoding::kRange ? OfInteger(least_ + code) : OfPlain(code);
  }
  Datum At(size_t row) const {
    if (encoding_ != segment_format::Encoding::kPlain) return OfCode(CodeAt(row));
    return plain_entry_.has_nulls != 0 && plain_.IsNull(row) != 0 ? Datum() : OfPlain(row);
  }

  // As ColumnReader's. Requires codes.
  template <typename Before>
  size_t PartitionPoint(size_t begin, size_t end, const Before& before) const {
    // Rows repeat their codes, so most steps need not look at the value.
    std::array<int64_t, 2> last_code = {-1, -1};
    const auto is_before = [&](uint32_t code) {
      const bool verdict = code == last_code[1] || (code != last_code[0] && before(OfCode(code)));
      last_code[verdict] = code;
      return verdict;
    };
    // The codes for four steps are read together, so that their cache misses overlap.
    std::array<uint32_t, 15> probes;
    while (begin < end) {
      const size_t step = CeilDiv(end - begin, probes.size() + 1);
      const size_t count = std::min(probes.size(), (end - begin) / step);
      for (size_t i = 0; i < count; ++i) probes[i] = CodeAt(begin + (i + 1) * step - 1);
      const size_t passed =
          std::partition_point(probes.begin(), probes.begin() + count, is_before) - probes.begin();
      begin += passed * step;
      if (passed < count) end = begin + step - 1;
    }
    return begin;
  }

 private:
  Datum OfInteger(int64_t value) const {
    return physical_ == Physical::kInt ? Datum::Integer(value) : Datum::Spelling(value);
  }
  Datum OfPlain(size_t index) const {
    if (holds_integers_) return OfInteger(plain_.At<int64_t>(index));
    return physical_ == Physical::kDouble ? Datum::Real(plain_.At<double>(index))
                                          : Datum::Text(plain_.At<std::string_view>(index));
  }

  const Column& column_;
  segment_format::Encoding encoding_;
  Physical physical_;
  bool holds_integers_;
  bool coded_;
  uint32_t null_code_;
  uint32_t first_code_;
  int64_t least_;
  PackedInts codes_;
  segment_format::Block plain_entry_;
  PlainBlock plain_;  // The dictionary, if there are codes.
};

// One column of one segment, as SQL sees it.
class ColumnReader {
 public:
  // Numbers the rows from `first`.
  explicit ColumnReader(int64_t first) : first_(first) {}
  ColumnReader(const Segment& segment, size_t column, std::optional<size_t> misfits);

  Datum At(size_t row) const {
    if (!values_) return Datum::Integer(first_ + static_cast<int64_t>(row));
    return misfits_ ? MixedAt(row) : values_->At(row);
  }

  // The stored column, or nullptr unless it alone has the values.
  const BlockValues* stored() const { return values_ && !misfits_ ? &*values_ : nullptr; }
  // The same, or nullptr unless it has few enough codes to list.
  const BlockValues* coded() const {
    return stored() != nullptr && values_->coded() ? &*values_ : nullptr;
  }

  // The first row of [begin, end) whose value is not `before`, as those at the start all are.
  template <typename Before>
  size_t PartitionPoint(size_t begin, size_t end, const Before& before) const {
    const BlockValues* values = coded();
    if (values != nullptr) return values->PartitionPoint(begin, end, before);
    while (begin < end) {
      const size_t middle = (begin + end) / 2;
      before(At(middle)) ? begin = middle + 1 : end = middle;
    }
    return begin;
  }

 private:
  Datum MixedAt(size_t row) const;

  std::unique_ptr<const BlockValues> misfits_;
  std::optional<BlockValues> values_;
  int64_t first_ = 0;
};

}  // namespace colonnade::tablespace
