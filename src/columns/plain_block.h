#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "columns/bit_packing.h"
#include "columns/format.h"
#include "types/vector.h"

namespace colonnade {

// A view of one plain block of format.h. Strings that it returns point into the block.
class PlainBlock {
 public:
  PlainBlock(const segment_format::Block& entry, const char* bytes, size_t rows);

  // Both copy rows of one batch into `out`, whose physical form is the stored one.
  void Read(size_t batch, size_t count, Vector& out, size_t out_row) const;
  void Pick(size_t batch, std::span<const uint32_t> rows, Vector& out) const;

  template <typename T>
  T At(size_t row) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      const uint32_t begin = row == 0 ? 0 : packed_[row - 1];
      return {text() + begin, packed_[row] - begin};
    } else {
      if constexpr (std::is_same_v<T, int64_t>) {
        if (entry_.width <= 32) return entry_.base + packed_[row];
      }
      return reinterpret_cast<const T*>(payload_)[row];
    }
  }
  // Requires that the block has NULLs.
  uint8_t IsNull(size_t row) const { return (null_bits_[row / 8] >> (row % 8)) & 1; }

 private:
  const char* text() const { return payload_ + PackedInts::ByteSize(rows_, entry_.width); }

  const segment_format::Block& entry_;
  size_t rows_;
  const uint8_t* null_bits_;
  const char* payload_;
  PackedInts packed_;
};

}  // namespace colonnade
