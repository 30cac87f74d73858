#include "columns/segment_writer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <unordered_map>

#include "base/checksum.h"
#include "base/coding.h"
#include "base/huge_pages.h"
#include "columns/bit_packing.h"
#include "columns/bitmap_index.h"
#include "columns/format.h"
#include "columns/narrowing.h"
#include "columns/near_integers.h"
#include "columns/value_order.h"
#include "types/map.h"

namespace colonnade {
namespace {

using segment_format::Block;
using segment_format::ColumnHeader;
using segment_format::Encoding;
using segment_format::Region;

// Codes pay when a value stands for at least this many rows.
constexpr size_t kMinRowsPerValue = 3;
// After this many rows, a column that has hardly repeated a value is taken to be unique.
constexpr size_t kTrialRows = 4 * kBlockRows;
// Integers may skip the dictionary, and be computed with directly, if a quarter of their range
// occurs: that costs two bits a row at most.
constexpr uint64_t kMaxRangePerValue = 4;

template <typename T>
std::string_view BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <typename Bounded>
void SetIntegerBounds(const Vector& integers, Bounded& bounds) {
  IntegerBounds found;
  found.Cover(integers);
  bounds.min = found.min;
  bounds.max = found.max;
}

uint64_t Distance(int64_t low, int64_t high) {
  return static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
}

void AppendNullBitmap(std::string& out, const Vector& values, Block& block) {
  const uint8_t* nulls = values.nulls();
  block.has_nulls = nulls != nullptr && std::count(nulls, nulls + values.size(), 1) > 0 ? 1 : 0;
  if (block.has_nulls == 0) return;
  std::vector<uint8_t> bitmap(segment_format::NullBitmapBytes(values.size()));
  for (size_t i = 0; i < values.size(); ++i) bitmap[i / 8] |= nulls[i] << (i % 8);
  out += BytesOf<uint8_t>(bitmap);
}

void AppendIntegers(std::string& out, const Vector& values, Block& block) {
  const std::span integers(values.values<int64_t>(), values.size());
  SetIntegerBounds(values, block);
  block.base = block.min;
  block.width = block.min > block.max ? 0 : std::bit_width(Distance(block.min, block.max));
  if (block.width > 32) {
    out += BytesOf(integers);
    return;
  }
  std::vector<uint32_t> offsets(integers.size());
  uint32_t* to = offsets.data();
  Fill(to, offsets.size(),
       [=, base = block.base](size_t i) { return Distance(base, integers[i]); });
  if (const uint8_t* nulls = values.nulls()) {
    Fill(to, offsets.size(), [=](size_t i) { return to[i] & (nulls[i] - 1U); });
  }
  AppendPacked(out, offsets, block.width);
}

void AppendStrings(std::string& out, const Vector& values, Block& block) {
  const auto text_of = [&](size_t row) {
    return values.IsNull(row) ? std::string_view() : values.values<std::string_view>()[row];
  };
  size_t size = 0;
  std::vector<uint32_t> ends(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    ends[i] = static_cast<uint32_t>(size += text_of(i).size());
  if (size > std::numeric_limits<uint32_t>::max()) {
    Fail(ErrorCode::kLimit, "{} consecutive values of one column exceed 4 GiB", values.size());
  }
  block.width = std::bit_width(size);
  AppendPacked(out, ends, block.width);
  out.reserve(out.size() + size);
  for (size_t i = 0; i < values.size(); ++i) out += text_of(i);
}

class Encoder {
 public:
  explicit Encoder(size_t expected_bytes) {
    out_.reserve(expected_bytes);
    AdviseHugePages(out_.data(), out_.capacity());
  }

  void AddPlainColumn(const Vector& values) {
    ColumnHeader header{.physical = values.type().physical()};
    const Vector stored = Narrow(values, header);
    if (stored.type().physical() == Physical::kInt) SetIntegerBounds(stored, header);
    AddBlocks(header, stored.size(),
              [&](size_t begin, size_t count) { return PlainBlock(stored.Slice(begin, count)); });
  }

  // Row i holds distinct[codes[i]].
  void AddCodedColumn(const Vector& distinct, std::span<uint32_t> codes) {
    ColumnHeader header{.physical = distinct.type().physical()};
    const std::vector<uint32_t> stored_code = AddDictionary(Narrow(distinct, header), header);
    for (uint32_t& code : codes) code = stored_code[code];
    AddBlocks(header, codes.size(), [&](size_t begin, size_t count) {
      return CodedBlock(codes.subspan(begin, count), header.distinct);
    });
  }

  // For the column that was added last.
  void AddIndex(std::string_view index) {
    if (!index.empty()) headers_.back().index = AddRegion(index);
  }

  std::string Finish(size_t rows) && {
    const std::string_view headers = BytesOf<ColumnHeader>(headers_);
    out_ += headers;
    AppendRaw(out_, segment_format::Trailer{.checksum = Checksum(headers) + rows,
                                            .rows = static_cast<uint32_t>(rows),
                                            .columns = static_cast<uint32_t>(headers_.size())});
    return std::move(out_);
  }

 private:
  // A mirror's key and the column that shows it usually encode alike, and are then stored once.
  Region AddRegion(std::string_view bytes) {
    const Region region{.offset = out_.size(), .size = bytes.size(), .checksum = Checksum(bytes)};
    const auto [known, added] = regions_.try_emplace(region.checksum, region);
    if (!added &&
        std::string_view(out_).substr(known->second.offset, known->second.size) == bytes) {
      return known->second;
    }
    out_ += bytes;
    out_.resize(CeilDiv(out_.size(), segment_format::kAlignment) * segment_format::kAlignment);
    return region;
  }

  template <typename MakeBlock>
  void AddBlocks(ColumnHeader& header, size_t rows, const MakeBlock& make_block) {
    std::vector<Block> blocks;
    for (size_t begin = 0; begin < rows; begin += kBlockRows) {
      blocks.push_back(make_block(begin, std::min(kBlockRows, rows - begin)));
      header.has_nulls |= blocks.back().has_nulls;
    }
    header.blocks = AddRegion(BytesOf<Block>(blocks));
    headers_.push_back(header);
  }

  Block PlainBlock(const Vector& values) {
    Block block;
    std::string bytes;
    AppendNullBitmap(bytes, values, block);
    WithPhysical(values.type().physical(), [&]<typename T>(T) {
      if constexpr (std::is_same_v<T, int64_t>) {
        AppendIntegers(bytes, values, block);
      } else if constexpr (std::is_same_v<T, std::string_view>) {
        AppendStrings(bytes, values, block);
      } else {
        bytes += BytesOf(std::span(values.values<T>(), values.size()));
      }
    });
    block.region = AddRegion(bytes);
    return block;
  }

  Block CodedBlock(std::span<uint32_t> codes, uint32_t null_code) {
    const auto [lowest, highest, value_end] = Vectorised([=] {
      uint32_t low = null_code;
      uint32_t high = 0;
      uint32_t end = 0;
      for (const uint32_t code : codes) {
        low = std::min(low, code);
        high = std::max(high, code);
        end = std::max(end, (code + 1) & -uint32_t{code != null_code});
      }
      for (uint32_t& code : codes) code -= low;
      return std::array{low, high, end};
    });
    Block block{.min = lowest,
                .max = int64_t{value_end} - 1,
                .base = lowest,
                .width = static_cast<uint8_t>(std::bit_width(highest - lowest)),
                .has_nulls = static_cast<uint8_t>(highest == null_code)};
    std::string bytes;
    AppendPacked(bytes, codes, block.width);
    block.region = AddRegion(bytes);
    return block;
  }

  // Returns the code to store for each of `distinct`.
  std::vector<uint32_t> AddDictionary(const Vector& distinct, ColumnHeader& header) {
    if (distinct.type().physical() == Physical::kInt) {
      SetIntegerBounds(distinct, header);
      if (Distance(header.min, header.max) < kMaxRangePerValue * distinct.size() &&
          header.min <= header.max) {
        header.encoding = Encoding::kRange;
        header.distinct = static_cast<uint32_t>(header.max - header.min + 1);
        std::vector<uint32_t> codes(distinct.size(), header.distinct);
        for (size_t i = 0; i < codes.size(); ++i) {
          if (!distinct.IsNull(i)) codes[i] = distinct.values<int64_t>()[i] - header.min;
        }
        return codes;
      }
    }
    const std::vector<uint32_t> order = AscendingPlaces(distinct);
    header.encoding = Encoding::kDictionary;
    header.distinct = static_cast<uint32_t>(order.size());
    header.dictionary = PlainBlock(distinct.Take(order));
    std::vector<uint32_t> codes(distinct.size(), header.distinct);
    for (uint32_t code = 0; code < order.size(); ++code) codes[order[code]] = code;
    return codes;
  }

  std::string out_;
  std::vector<ColumnHeader> headers_;
  std::unordered_map<uint64_t, Region> regions_;  // By checksum.
};

}  // namespace

void SegmentWriter::PendingColumn::Append(const Vector& values) {
  if (!distinct) {
    plain.AppendAll(values);
    plain_bytes += values.ByteSize();
    return;
  }
  // A column this long will probably fill its segment, and growing by steps would copy it.
  if (codes.size() >= kTrialRows && codes.capacity() < kMaxSegmentRows)
    codes.reserve(kMaxSegmentRows);
  codes.resize(codes.size() + values.size());
  distinct->Intern(values, codes.data() + codes.size() - values.size());
  const bool nearly_unique = codes.size() >= kTrialRows && distinct->size() > codes.size() / 10 * 9;
  if (nearly_unique || distinct->size() * kMinRowsPerValue > kMaxSegmentRows) GiveUpCodes();
}

void SegmentWriter::PendingColumn::GiveUpCodes() {
  const Vector values = distinct->values().Take(codes);
  distinct.reset();
  codes = std::vector<uint32_t>();
  Append(values);
}

SegmentWriter::SegmentWriter(std::span<const Type> types, std::optional<size_t> unique_column,
                             std::span<const size_t> indexed_columns) {
  for (size_t i = 0; i < types.size(); ++i) {
    columns_.push_back({.plain = VectorBuilder(types[i])});
    if (i != unique_column) columns_.back().distinct.emplace(types[i]);
  }
  for (const size_t i : indexed_columns) columns_[i].indexed = true;
}

void SegmentWriter::Append(const Batch& batch) {
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].Append(batch.columns[i]);
  rows_ += batch.rows;
}

size_t SegmentWriter::bytes() const {
  size_t total = 0;
  for (const PendingColumn& column : columns_) {
    total += column.plain_bytes + column.codes.size() * sizeof(uint32_t);
    if (column.distinct) total += column.distinct->bytes();
  }
  return total;
}

std::string SegmentWriter::Finish() && {
  Encoder encoder(bytes());
  for (PendingColumn& pending : columns_) {
    PendingColumn column = std::move(pending);  // Freed as soon as it is encoded.
    if (column.distinct && column.distinct->size() * kMinRowsPerValue > rows_) column.GiveUpCodes();
    const Vector values = column.distinct ? column.distinct->values() : column.plain.Finish();
    const std::string index = column.indexed ? BuildBitmapIndex(values, column.codes) : "";
    if (column.distinct) {
      encoder.AddCodedColumn(values, column.codes);
    } else {
      encoder.AddPlainColumn(values);
    }
    encoder.AddIndex(index);
  }
  return std::move(encoder).Finish(rows_);
}

}  // namespace colonnade
