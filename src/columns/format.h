#pragma once

// The segment format, version 1. A segment is an immutable run of up to kMaxSegmentRows rows, each
// known by its ordinal. Numbers are little-endian, and every region starts on a 32-byte boundary.
//
//   segment     regions..., ColumnHeader for each column, Trailer
//   a column    a region of Block entries, one for each kBlockRows rows, and a region for each
//
// A coded column stores a code for each row. Codes number the column's distinct values in
// ascending order, and the one after the last stands for NULL. The values are either a dictionary,
// which is one plain block, or all the integers from `min` up, which need no storage.
//
//   coded block   packed (code - Block::base)
//   plain block   [a bit for each row, set for NULL, if has_nulls], then by what is stored:
//     integers    packed (value - Block::base) if width is at most 32, and otherwise int64
//     doubles and Int128s as they are
//     bytes       packed end offsets, then the bytes
//
// "Packed" is bit_packing.h's layout. Wide values and strings are stored as integers when that
// loses nothing: see Narrowing. Columns may share a region when their bytes are the same.

#include <cstddef>
#include <cstdint>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

inline constexpr size_t kBlockRows = 8 * kBatchRows;
inline constexpr size_t kMaxSegmentBlocks = 64;
inline constexpr size_t kMaxSegmentRows = kMaxSegmentBlocks * kBlockRows;

constexpr size_t CeilDiv(size_t count, size_t unit) { return (count + unit - 1) / unit; }

namespace segment_format {

inline constexpr uint32_t kMagic = 0x4745'5343;  // "CSEG"
inline constexpr uint32_t kVersion = 1;
inline constexpr size_t kAlignment = 32;

constexpr size_t NullBitmapBytes(size_t rows) { return CeilDiv(rows, 8 * kAlignment) * kAlignment; }

struct Region {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t checksum = 0;
};

struct Block {
  Region region;
  // The zone map: the bounds of the codes or stored integers that are not NULL. With none, min is
  // above max. Unused for other values.
  int64_t min = 0;
  int64_t max = 0;
  int64_t base = 0;
  uint8_t width = 0;
  uint8_t has_nulls = 0;
  uint8_t unused[6] = {};
};

enum class Encoding : uint8_t { kPlain, kDictionary, kRange };

enum class Narrowing : uint8_t {
  kNone,
  kScaled,       // Int128s, stored divided by `unit`.
  kIntegerText,  // Strings that are each an integer's shortest decimal spelling.
};

struct ColumnHeader {
  Region blocks;
  Block dictionary;
  // Empty, or a segment of its own: see bitmap_index.h. It has its own checksums.
  Region index;
  // The bounds of the stored integers, as in Block.
  int64_t min = 0;
  int64_t max = 0;
  int64_t unit = 0;
  uint32_t distinct = 0;  // Of a coded column: the codes that are not NULL.
  Physical physical = Physical::kInt;
  Encoding encoding = Encoding::kPlain;
  Narrowing narrowing = Narrowing::kNone;
  uint8_t has_nulls = 0;
};

struct Trailer {
  uint64_t checksum = 0;  // Of the column headers, plus `rows`.
  uint32_t rows = 0;
  uint32_t columns = 0;
  uint32_t version = kVersion;
  uint32_t magic = kMagic;
};

static_assert(sizeof(Block) == 56 && sizeof(ColumnHeader) == 136 && sizeof(Trailer) == 24);

}  // namespace segment_format
}  // namespace colonnade
