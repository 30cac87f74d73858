#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "columns/segment.h"
#include "tablespace/format/datum.h"

namespace colonnade::tablespace {

// Reads single values of a column of one block where they lie, in a few nanoseconds each. They last
// as long as the segment.
class BlockValues {
 public:
  // Throws kDamaged.
  BlockValues(const Column& column, size_t rows);

  const Column& column() const { return *column_; }
  bool has_codes() const { return header_->encoding != segment_format::Encoding::kPlain; }
  uint32_t CodeAt(size_t row) const { return block_->base + codes_[row]; }

  Datum OfCode(uint32_t code) const {
    if (code == header_->distinct) return {};
    return header_->encoding == segment_format::Encoding::kRange ? OfInteger(header_->min + code)
                                                                 : OfPlain(code);
  }
  Datum At(size_t row) const {
    if (has_codes()) return OfCode(CodeAt(row));
    return block_->has_nulls != 0 && plain_.IsNull(row) != 0 ? Datum() : OfPlain(row);
  }

 private:
  Datum OfInteger(int64_t value) const {
    return header_->physical == Physical::kInt ? Datum::Integer(value) : Datum::Spelling(value);
  }
  Datum OfPlain(size_t index) const {
    if (column_->holds_integers()) return OfInteger(plain_.At<int64_t>(index));
    return header_->physical == Physical::kDouble ? Datum::Real(plain_.At<double>(index))
                                                  : Datum::Text(plain_.At<std::string_view>(index));
  }

  const Column* column_;
  const segment_format::ColumnHeader* header_;
  const segment_format::Block* block_;
  PackedInts codes_;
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
    return stored() != nullptr && values_->column().coded() ? &*values_ : nullptr;
  }

  // The first row of [begin, end) whose value is not `before`, as those at the start all are.
  template <typename Before>
  size_t PartitionPoint(size_t begin, size_t end, const Before& before) const {
    const BlockValues* values = coded();
    // Rows repeat their codes, so most steps need not look at the value.
    std::array<int64_t, 2> last_code = {-1, -1};
    while (begin < end) {
      const size_t middle = (begin + end) / 2;
      bool is_before = false;
      if (values == nullptr) {
        is_before = before(At(middle));
      } else {
        const uint32_t code = values->CodeAt(middle);
        is_before = code == last_code[1] || (code != last_code[0] && before(values->OfCode(code)));
        last_code[is_before] = code;
      }
      is_before ? begin = middle + 1 : end = middle;
    }
    return begin;
  }

 private:
  Datum MixedAt(size_t row) const;

  std::optional<BlockValues> values_;
  std::optional<BlockValues> misfits_;
  int64_t first_ = 0;
};

}  // namespace colonnade::tablespace
