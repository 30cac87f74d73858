#include "columns/segment.h"

#include <algorithm>
#include <array>

#include "base/checksum.h"
#include "base/coding.h"
#include "base/file.h"
#include "columns/narrowing.h"
#include "columns/segment_shape.h"
#include "types/map.h"

namespace colonnade {
namespace {

using segment_format::Block;
using segment_format::ColumnHeader;
using segment_format::Encoding;
using segment_format::Trailer;

constexpr size_t kBlockBatches = kBlockRows / kBatchRows;
constexpr size_t kMinRowsPerCodeOfRange = 8;

// Calls `visit(block, begin, end)` for each stretch of `rows` that lies in one block.
template <typename Visit>
void ForEachBlock(std::span<const uint32_t> rows, const Visit& visit) {
  for (size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    const size_t block = rows[begin] / kBlockRows;
    while (end < rows.size() && rows[end] / kBlockRows == block) ++end;
    visit(block, begin, end);
  }
}

size_t RowsOfBlock(size_t block, size_t rows) {
  return std::min(kBlockRows, rows - block * kBlockRows);
}

// Where the regions end. A column's blocks precede the region that lists them.
uint64_t EndOfRegions(std::span<const ColumnHeader> headers) {
  uint64_t end = 0;
  for (const ColumnHeader& header : headers) {
    for (const auto& region : {header.blocks, header.dictionary.region, header.index}) {
      end = std::max(end, region.offset + region.size);
    }
  }
  return CeilDiv(end, segment_format::kAlignment) * segment_format::kAlignment;
}

// A table's schema and its segments are stored apart, and so may disagree.
bool CanRead(const Column& column, const Type& type) {
  return type.physical() == column.header().physical ||
         (type.physical() == Physical::kInt && column.stores_integers());
}

}  // namespace

std::shared_ptr<const Segment> Segment::Open(const std::filesystem::path& path) {
  const auto file = std::make_shared<const MappedFile>(path);
  return std::make_shared<const Segment>(file, file->bytes(), path.string());
}

std::shared_ptr<const Segment> Segment::InMemory(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return std::make_shared<const Segment>(owner, *owner, "in memory");
}

Segment::Segment(std::shared_ptr<const void> owner, std::string_view bytes, std::string name)
    : owner_(std::move(owner)), bytes_(bytes), name_(std::move(name)) {
  if (bytes.size() < sizeof(Trailer)) FailDamaged();
  const size_t body = bytes.size() - sizeof(Trailer);
  const auto trailer = ByteReader(bytes.substr(body)).Raw<Trailer>();
  if (trailer.magic != segment_format::kMagic) FailDamaged();
  if (trailer.version != segment_format::kVersion) {
    Fail(ErrorCode::kUnsupported,
         "Segment {} has format version {}. Use a newer Colonnade, or if it is damaged, restore a "
         "backup",
         name_, trailer.version);
  }
  rows_ = trailer.rows;
  column_count_ = trailer.columns;
  const size_t header_bytes = column_count_ * sizeof(ColumnHeader);
  if (rows_ > kMaxSegmentRows || body % alignof(ColumnHeader) != 0 ||
      reinterpret_cast<uintptr_t>(bytes.data()) % alignof(Int128) != 0) {
    FailDamaged();
  }
  Check(
      {.offset = body - header_bytes, .size = header_bytes, .checksum = trailer.checksum - rows_});
  const auto* headers = reinterpret_cast<const ColumnHeader*>(bytes.data() + body - header_bytes);
  // A file that is cut short after an index ends in that index's headers and trailer.
  if (EndOfRegions({headers, column_count_}) != body - header_bytes) FailDamaged();
  columns_ = std::make_unique<Column[]>(column_count_);
  for (size_t i = 0; i < column_count_; ++i) {
    if (!IsSoundHeader(headers[i], rows_)) FailDamaged();
    columns_[i].segment_ = this;
    columns_[i].header_ = headers + i;
    columns_[i].coded_ =
        headers[i].encoding == Encoding::kRange
            ? headers[i].distinct <= std::max(kBlockRows, rows_ / kMinRowsPerCodeOfRange)
            : headers[i].encoding == Encoding::kDictionary;
  }
}

void Segment::Check(const segment_format::Region& region) const {
  if (region.offset > bytes_.size() || region.size > bytes_.size() - region.offset ||
      Checksum(bytes_.substr(region.offset, region.size)) != region.checksum) {
    FailDamaged();
  }
}

void Segment::FailDamaged() const {
  damaged_ = true;
  Fail(ErrorCode::kDamaged,
       "Segment {} is damaged. If it is a mapped table's, run the statement again. Otherwise "
       "restore a backup",
       name_);
}

Physical Column::StoredPhysical() const {
  return header_->narrowing == segment_format::Narrowing::kNone ? header_->physical
                                                                : Physical::kInt;
}

const Block& Column::BlockEntry(size_t block) const {
  const auto entries = [this] {
    return reinterpret_cast<const Block*>(segment_->bytes_.data() + header_->blocks.offset);
  };
  if (!entries_checked_.load(std::memory_order_relaxed)) {
    segment_->Check(header_->blocks);
    for (size_t i = 0; i < segment_->blocks(); ++i) {
      if (!IsSoundEntry(*header_, entries()[i], RowsOfBlock(i, segment_->rows_))) {
        segment_->FailDamaged();
      }
    }
    entries_checked_.store(true, std::memory_order_relaxed);
  }
  return entries()[block];
}

const char* Column::BlockBytes(size_t block) const {
  const Block& entry = BlockEntry(block);
  const uint64_t bit = uint64_t{1} << block;
  if ((blocks_checked_.load(std::memory_order_relaxed) & bit) == 0) {
    segment_->Check(entry.region);
    if (!IsSoundBlock(*header_, entry, segment_->bytes_.data() + entry.region.offset,
                      RowsOfBlock(block, segment_->rows_))) {
      segment_->FailDamaged();
    }
    blocks_checked_.fetch_or(bit, std::memory_order_relaxed);
  }
  return segment_->bytes_.data() + entry.region.offset;
}

PlainBlock Column::plain_block(size_t block) const {
  return {BlockEntry(block), BlockBytes(block), RowsOfBlock(block, segment_->rows_)};
}

PlainBlock Column::dictionary_block() const {
  return {header_->dictionary, DictionaryBytes().data(), header_->distinct};
}

Zone Column::zone(size_t block) const {
  const Block& entry = BlockEntry(block);
  const bool from_codes =
      !coded_ && header_->encoding == Encoding::kRange && entry.min <= entry.max;
  const int64_t base = from_codes ? header_->min : 0;
  return {base + entry.min, base + entry.max, entry.has_nulls != 0};
}

std::string_view Column::DictionaryBytes() const {
  const segment_format::Region& region = header_->dictionary.region;
  if (header_->encoding != Encoding::kDictionary) return {};
  if (!dictionary_checked_.load(std::memory_order_relaxed)) {
    segment_->Check(region);
    if (!IsSoundDictionary(*header_, segment_->bytes_.data() + region.offset)) {
      segment_->FailDamaged();
    }
    dictionary_checked_.store(true, std::memory_order_relaxed);
  }
  return segment_->bytes_.substr(region.offset, region.size);
}

bool Column::HasDictionaryOf(const Column& other) const {
  const auto meaning = [](const ColumnHeader& header) {
    return std::tuple(header.encoding, header.narrowing, header.unit, header.min, header.distinct,
                      header.has_nulls, header.dictionary.width, header.dictionary.region.checksum);
  };
  return coded() && meaning(*header_) == meaning(*other.header_) &&
         DictionaryBytes() == other.DictionaryBytes();
}

Vector Column::Dictionary(const Type& type) const {
  if (!CanRead(*this, type)) segment_->FailDamaged();
  const size_t distinct = header_->distinct;
  Vector stored(stores_integers() ? TypeId::kBigInt : type, code_count());
  if (header_->encoding == Encoding::kRange) {
    Fill(stored.mutable_values<int64_t>(), distinct,
         [min = header_->min](size_t i) { return min + static_cast<int64_t>(i); });
  } else {
    const PlainBlock block = dictionary_block();
    for (size_t row = 0; row < distinct; row += kBatchRows) {
      block.Read(row / kBatchRows, std::min(kBatchRows, distinct - row), stored, row);
    }
    if (StoredPhysical() == Physical::kBytes) stored.BorrowFrom(segment_->owner_);
  }
  if (header_->has_nulls != 0) {
    WithPhysical(StoredPhysical(),
                 [&]<typename T>(T zero) { stored.mutable_values<T>()[distinct] = zero; });
    stored.mutable_nulls()[distinct] = 1;
  }
  return Widen(stored, *header_, type);
}

void Column::ReadCodes(size_t batch, uint32_t* out) const {
  const size_t block = batch / kBlockBatches;
  const Block& entry = BlockEntry(block);
  PackedInts(BlockBytes(block), entry.width)
      .Unpack(batch % kBlockBatches, static_cast<uint32_t>(entry.base), out);
}

void Column::PickCodes(size_t batch, std::span<const uint32_t> rows, uint32_t* out) const {
  const size_t block = batch / kBlockBatches;
  const Block& entry = BlockEntry(block);
  const PackedInts packed(BlockBytes(block), entry.width);
  const size_t first = batch % kBlockBatches * kBatchRows;
  const auto base = static_cast<uint32_t>(entry.base);
  // The next batch will probably want as many rows, and they would each wait for memory.
  if (rows.size() > entry.width / 2U) packed.Prefetch(batch % kBlockBatches + 1);
  for (size_t i = 0; i < rows.size(); ++i) out[i] = base + packed[first + rows[i]];
}

void Column::ReadRange(size_t batch, std::optional<std::span<const uint32_t>> rows,
                       Vector& out) const {
  alignas(32) std::array<uint32_t, kBatchRows> buffer;
  rows ? PickCodes(batch, *rows, buffer.data()) : ReadCodes(batch, buffer.data());
  const uint32_t* codes = buffer.data();
  // Unsigned, since NULL's code may lie past the largest integer.
  Fill(out.mutable_values<uint64_t>(), out.size(),
       [codes, min = static_cast<uint64_t>(header_->min)](size_t i) { return min + codes[i]; });
  if (header_->has_nulls == 0) return;
  Fill(out.mutable_nulls(), out.size(),
       [codes, null = header_->distinct](size_t i) { return codes[i] == null; });
}

Vector Column::ReadPlain(size_t batch, std::optional<std::span<const uint32_t>> rows,
                         const Type& type) const {
  if (!CanRead(*this, type)) segment_->FailDamaged();
  const size_t batch_rows = std::min(kBatchRows, segment_->rows_ - batch * kBatchRows);
  // Decoding a whole batch costs about as much as picking a quarter of it.
  const bool pick = rows && rows->size() < batch_rows / 4;
  Vector stored(stores_integers() ? TypeId::kBigInt : type, pick ? rows->size() : batch_rows);
  if (header_->encoding == Encoding::kRange) {
    ReadRange(batch, pick ? rows : std::nullopt, stored);
  } else if (pick) {
    plain_block(batch / kBlockBatches).Pick(batch % kBlockBatches, *rows, stored);
  } else {
    plain_block(batch / kBlockBatches).Read(batch % kBlockBatches, batch_rows, stored, 0);
  }
  if (rows && !pick) stored = stored.Take(*rows);
  if (StoredPhysical() == Physical::kBytes) stored.BorrowFrom(segment_->owner_);
  return Widen(stored, *header_, type);
}

std::vector<uint32_t> Column::TakeCodes(std::span<const uint32_t> rows) const {
  std::vector<uint32_t> codes(rows.size());
  ForEachBlock(rows, [&](size_t block, size_t begin, size_t end) {
    const Block& entry = BlockEntry(block);
    const PackedInts packed(BlockBytes(block), entry.width);
    const auto base = static_cast<uint32_t>(entry.base);
    for (size_t i = begin; i < end; ++i) codes[i] = base + packed[rows[i] % kBlockRows];
  });
  return codes;
}

// Fetches the strings ahead of their reader, since they lie scattered.
Vector Column::Gathered(Vector stored, const Type& type) const {
  if (StoredPhysical() == Physical::kBytes) {
    stored.BorrowFrom(segment_->owner_);
    for (const auto text : std::span(stored.values<std::string_view>(), stored.size())) {
      __builtin_prefetch(text.data());
    }
  }
  return Widen(stored, *header_, type);
}

Vector Column::Decode(std::span<const uint32_t> codes, const Type& type) const {
  if (!CanRead(*this, type)) segment_->FailDamaged();
  Vector stored(stores_integers() ? TypeId::kBigInt : type, codes.size());
  uint8_t* nulls = header_->has_nulls != 0 ? stored.mutable_nulls() : nullptr;
  const PlainBlock dictionary = dictionary_block();
  WithPhysical(StoredPhysical(), [&]<typename T>(T zero) {
    T* values = stored.mutable_values<T>();
    for (size_t i = 0; i < codes.size(); ++i) {
      if (nulls != nullptr && codes[i] == header_->distinct) {
        values[i] = zero;
        nulls[i] = 1;
      } else if (header_->encoding == Encoding::kDictionary) {
        values[i] = dictionary.At<T>(codes[i]);
      } else if constexpr (std::is_same_v<T, int64_t>) {
        values[i] = header_->min + codes[i];
      }
    }
  });
  return Gathered(std::move(stored), type);
}

Vector Column::Take(std::span<const uint32_t> rows, const Type& type) const {
  if (!CanRead(*this, type)) segment_->FailDamaged();
  if (header_->encoding == Encoding::kDictionary && code_count() < rows.size() / 2) {
    const Vector dictionary = Dictionary(type);
    return code_count() == 1 ? Vector::Repeat(type, dictionary.Get(0), rows.size())
                             : dictionary.Take(TakeCodes(rows));
  }
  if (header_->encoding != Encoding::kPlain) return Decode(TakeCodes(rows), type);
  Vector stored(stores_integers() ? TypeId::kBigInt : type, rows.size());
  uint8_t* nulls = header_->has_nulls != 0 ? stored.mutable_nulls() : nullptr;
  WithPhysical(StoredPhysical(), [&]<typename T>(T) {
    T* values = stored.mutable_values<T>();
    ForEachBlock(rows, [&](size_t index, size_t begin, size_t end) {
      const PlainBlock block = plain_block(index);
      for (size_t i = begin; i < end; ++i) values[i] = block.At<T>(rows[i] % kBlockRows);
      if (BlockEntry(index).has_nulls == 0) return;
      for (size_t i = begin; i < end; ++i) nulls[i] = block.IsNull(rows[i] % kBlockRows);
    });
  });
  return Gathered(std::move(stored), type);
}

const Segment* Column::index() const {
  const segment_format::Region& region = header_->index;
  if (region.size == 0) return nullptr;
  if (region.offset > segment_->bytes_.size()) segment_->FailDamaged();
  std::call_once(index_opened_, [&] {
    index_ = std::make_shared<const Segment>(
        segment_->owner_, segment_->bytes_.substr(region.offset, region.size), segment_->name_);
  });
  return index_.get();
}

}  // namespace colonnade
