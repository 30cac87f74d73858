#include "columns/plain_block.h"

#include <algorithm>
#include <array>

#include "base/vectorise.h"

namespace colonnade {

PlainBlock::PlainBlock(const segment_format::Block& entry, const char* bytes, size_t rows)
    : entry_(entry),
      rows_(rows),
      null_bits_(reinterpret_cast<const uint8_t*>(bytes)),
      payload_(bytes + (entry.has_nulls != 0 ? segment_format::NullBitmapBytes(rows) : 0)),
      packed_(payload_, entry.width) {}

void PlainBlock::Read(size_t batch, size_t count, Vector& out, size_t out_row) const {
  const size_t first = batch * kBatchRows;
  WithPhysical(out.type().physical(), [&]<typename T>(T) {
    T* values = out.mutable_values<T>() + out_row;
    alignas(32) std::array<uint32_t, kBatchRows> fields;
    if constexpr (std::is_same_v<T, std::string_view>) {
      packed_.Unpack(batch, 0, fields.data());
      const char* bytes = text();
      uint32_t begin = first == 0 ? 0 : packed_[first - 1];
      for (size_t i = 0; i < count; begin = fields[i++])
        values[i] = {bytes + begin, fields[i] - begin};
    } else if (std::is_same_v<T, int64_t> && entry_.width <= 32) {
      packed_.Unpack(batch, 0, fields.data());
      Vectorised([=, offsets = fields.data(), base = entry_.base] {
        for (size_t i = 0; i < count; ++i) values[i] = base + offsets[i];
      });
    } else {
      std::copy_n(reinterpret_cast<const T*>(payload_) + first, count, values);
    }
  });
  if (entry_.has_nulls == 0) return;
  uint8_t* nulls = out.mutable_nulls() + out_row;
  for (size_t i = 0; i < count; ++i) nulls[i] = IsNull(first + i);
}

void PlainBlock::Pick(size_t batch, std::span<const uint32_t> rows, Vector& out) const {
  const size_t first = batch * kBatchRows;
  WithPhysical(out.type().physical(), [&]<typename T>(T) {
    T* values = out.mutable_values<T>();
    for (size_t i = 0; i < rows.size(); ++i) values[i] = At<T>(first + rows[i]);
    // Scattered strings are about to be read, and can be waited for together.
    if constexpr (std::is_same_v<T, std::string_view>) {
      for (size_t i = 0; i < rows.size(); ++i) __builtin_prefetch(values[i].data());
    }
  });
  if (entry_.has_nulls == 0) return;
  uint8_t* nulls = out.mutable_nulls();
  for (size_t i = 0; i < rows.size(); ++i) nulls[i] = IsNull(first + rows[i]);
}

}  // namespace colonnade
