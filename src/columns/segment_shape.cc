#include "columns/segment_shape.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/vectorise.h"
#include "columns/bit_packing.h"

namespace colonnade::segment_format {
namespace {

constexpr unsigned kMaxPackedWidth = 32;

Physical StoredAs(const ColumnHeader& header) {
  return header.narrowing == Narrowing::kNone ? header.physical : Physical::kInt;
}

bool IsAligned(const Region& region) { return region.offset % kAlignment == 0; }

size_t NullBytes(const Block& entry, size_t rows) {
  return entry.has_nulls != 0 ? NullBitmapBytes(rows) : 0;
}

// Whether the first `count` packed values are at most `most`. Often their width says so.
bool AreAtMost(const char* bytes, unsigned width, size_t count, uint64_t most) {
  if (most >= (uint64_t{1} << width) - 1) return true;
  alignas(32) std::array<uint32_t, kBatchRows> values;
  uint32_t largest = 0;
  for (size_t pack = 0; pack < CeilDiv(count, kBatchRows); ++pack) {
    PackedInts(bytes, width).Unpack(pack, 0, values.data());
    Vectorised([from = values.data(), to = &largest] {
      uint32_t high = *to;
      for (size_t i = 0; i < kBatchRows; ++i) high = std::max(high, from[i]);
      *to = high;
    });
  }
  return largest <= most;
}

bool AscendWithin(const char* bytes, unsigned width, size_t count, uint64_t most) {
  // The last value of one pack stands before those of the next.
  alignas(32) std::array<uint32_t, 8 + kBatchRows> buffer;
  uint32_t* values = buffer.data() + 8;
  values[-1] = 0;
  uint32_t descents = 0;
  for (size_t first = 0; first < count; first += kBatchRows) {
    const size_t size = std::min(kBatchRows, count - first);
    PackedInts(bytes, width).Unpack(first / kBatchRows, 0, values);
    Vectorised([before = values - 1, size, to = &descents] {
      uint32_t found = 0;
      for (size_t i = 0; i < size; ++i) found |= before[i] > before[i + 1] ? 1 : 0;
      *to |= found;
    });
    values[-1] = values[size - 1];
  }
  return descents == 0 && values[-1] <= most;
}

bool HasRoomForPlain(Physical stored, const Block& entry, size_t rows) {
  const bool packed =
      stored == Physical::kBytes || (stored == Physical::kInt && entry.width <= kMaxPackedWidth);
  const size_t bytes = packed
                           ? PackedInts::ByteSize(rows, entry.width)
                           : rows * WithPhysical(stored, [](auto value) { return sizeof value; });
  return IsAligned(entry.region) && (!packed || entry.width <= kMaxPackedWidth) &&
         entry.region.size >= NullBytes(entry, rows) + bytes;
}

bool IsSoundPlain(Physical stored, const Block& entry, const char* bytes, size_t rows) {
  const char* payload = bytes + NullBytes(entry, rows);
  if (stored == Physical::kBytes) {
    return AscendWithin(
        payload, entry.width, rows,
        entry.region.size - NullBytes(entry, rows) - PackedInts::ByteSize(rows, entry.width));
  }
  if (stored != Physical::kInt || entry.width > kMaxPackedWidth) return true;
  const uint64_t headroom =
      uint64_t{std::numeric_limits<int64_t>::max()} - static_cast<uint64_t>(entry.base);
  return AreAtMost(payload, entry.width, rows, headroom);
}

bool IsSoundNarrowing(const ColumnHeader& header) {
  switch (header.narrowing) {
    case Narrowing::kNone:
      return header.physical <= Physical::kBytes;
    case Narrowing::kScaled:
      return header.physical == Physical::kWide && header.unit > 0;
    case Narrowing::kIntegerText:
      return header.physical == Physical::kBytes;
  }
  return false;
}

}  // namespace

bool IsSoundHeader(const ColumnHeader& header, size_t rows) {
  if (!IsSoundNarrowing(header) || header.has_nulls > 1 || header.dictionary.has_nulls != 0 ||
      !IsAligned(header.blocks) || !IsAligned(header.index) ||
      header.blocks.size != CeilDiv(rows, kBlockRows) * sizeof(Block)) {
    return false;
  }
  switch (header.encoding) {
    case Encoding::kPlain:
      return true;
    case Encoding::kDictionary:
      return header.distinct <= rows &&
             HasRoomForPlain(StoredAs(header), header.dictionary, header.distinct);
    case Encoding::kRange:
      return StoredAs(header) == Physical::kInt && header.min <= header.max &&
             Int128{header.max} - header.min + 1 == header.distinct;
  }
  return false;
}

bool IsSoundEntry(const ColumnHeader& header, const Block& entry, size_t block_rows) {
  if (entry.has_nulls > header.has_nulls) return false;
  if (header.encoding == Encoding::kPlain) {
    return HasRoomForPlain(StoredAs(header), entry, block_rows);
  }
  const int64_t values = header.distinct;
  return IsAligned(entry.region) && entry.width <= kMaxPackedWidth &&
         entry.region.size >= PackedInts::ByteSize(block_rows, entry.width) && entry.base >= 0 &&
         entry.base < values + header.has_nulls && entry.min >= 0 && entry.min <= values &&
         entry.max >= -1 && entry.max < values;
}

bool IsSoundBlock(const ColumnHeader& header, const Block& entry, const char* bytes,
                  size_t block_rows) {
  if (header.encoding == Encoding::kPlain) {
    return IsSoundPlain(StoredAs(header), entry, bytes, block_rows);
  }
  const uint64_t last_code = uint64_t{header.distinct} + header.has_nulls - 1;
  return AreAtMost(bytes, entry.width, block_rows, last_code - entry.base);
}

bool IsSoundDictionary(const ColumnHeader& header, const char* bytes) {
  return IsSoundPlain(StoredAs(header), header.dictionary, bytes, header.distinct);
}

}  // namespace colonnade::segment_format
