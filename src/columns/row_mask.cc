#include "columns/row_mask.h"

#include <bit>
#include <utility>

#include "base/coding.h"

namespace colonnade {

RowMask RowMask::With(std::span<const uint32_t> rows) const {
  RowMask result = *this;
  std::array<BlockBits*, kMaxSegmentBlocks> copies{};
  for (const uint32_t row : rows) {
    const size_t block = row / kBlockRows;
    if (copies[block] == nullptr) {
      auto copy = std::make_shared<BlockBits>(blocks_[block] ? *blocks_[block] : BlockBits{});
      copies[block] = copy.get();
      result.blocks_[block] = std::move(copy);
    }
    uint64_t& word = (*copies[block])[row % kBlockRows / 64];
    const uint64_t bit = uint64_t{1} << (row % 64);
    result.count_ += (word & bit) == 0 ? 1 : 0;
    word |= bit;
  }
  return result;
}

bool RowMask::Contains(size_t row) const {
  const auto& bits = blocks_[row / kBlockRows];
  return bits && (((*bits)[row % kBlockRows / 64] >> (row % 64)) & 1) != 0;
}

const uint64_t* RowMask::BatchBits(size_t batch) const {
  const size_t row = batch * kBatchRows;
  const auto& bits = blocks_[row / kBlockRows];
  return bits ? bits->data() + row % kBlockRows / 64 : nullptr;
}

std::vector<uint32_t> RowMask::Since(const RowMask& earlier) const {
  std::vector<uint32_t> rows;
  for (size_t block = 0; block < blocks_.size(); ++block) {
    const auto& before = earlier.blocks_[block];
    if (!blocks_[block] || blocks_[block] == before) continue;
    for (size_t i = 0; i < blocks_[block]->size(); ++i) {
      uint64_t word = (*blocks_[block])[i] & ~(before ? (*before)[i] : 0);
      for (; word != 0; word &= word - 1) {
        rows.push_back(static_cast<uint32_t>(block * kBlockRows + i * 64 + std::countr_zero(word)));
      }
    }
  }
  return rows;
}

std::string RowMask::Encode() const {
  std::string bytes;
  uint32_t previous = 0;
  for (const uint32_t row : Since({})) AppendVarint(bytes, row - std::exchange(previous, row));
  return bytes;
}

RowMask RowMask::Decode(std::string_view bytes) {
  std::vector<uint32_t> rows;
  rows.reserve(bytes.size());
  uint64_t row = 0;
  for (ByteReader reader(bytes); !reader.done();) {
    row += reader.Varint();
    if (row >= kMaxSegmentRows) Fail(ErrorCode::kDamaged, "A segment's mask is damaged");
    rows.push_back(static_cast<uint32_t>(row));
  }
  return RowMask().With(rows);
}

}  // namespace colonnade
