#include "columns/sorted_keys.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <ranges>

#include "base/error.h"
#include "columns/narrowing.h"

namespace colonnade {
namespace {

// A number that orders as the integer's text does, found without writing the text.
UInt128 TextRank(int64_t value) {
  static constexpr auto kPowers = [] {
    std::array<uint64_t, 20> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  const auto magnitude =
      value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
  // 1233 / 4096 is just above log10(2).
  const unsigned estimate = std::bit_width(magnitude | 1) * 1233 >> 12;
  const unsigned digits = estimate + ((magnitude | 1) >= kPowers[estimate] ? 1 : 0);
  const uint64_t left_aligned = magnitude * kPowers[18 - std::min(digits, 18U)];
  return UInt128{left_aligned | uint64_t{value >= 0} << 63} << 64 | digits;
}

// Runs a binary search for each key in step, so that their cache misses overlap. `key_at` reads a
// row of a block as a Key.
template <typename Key, typename KeyAt>
std::vector<uint32_t> FindAll(const Column& column, size_t rows, std::span<const Key> keys,
                              const KeyAt& key_at) {
  constexpr size_t kTogether = 32;
  std::array<std::optional<PlainBlock>, kMaxSegmentBlocks> blocks;
  const auto read = [&](size_t row) {
    std::optional<PlainBlock>& block = blocks[row / kBlockRows];
    if (!block) block.emplace(column.plain_block(row / kBlockRows));
    return key_at(*block, row % kBlockRows);
  };
  std::vector<uint32_t> found;
  for (size_t first = 0; first < keys.size(); first += kTogether) {
    const auto group = keys.subspan(first, std::min(kTogether, keys.size() - first));
    // For each key, the last row that is not after it, or else row 0.
    std::array<uint32_t, kTogether> floor{};
    for (auto length = static_cast<uint32_t>(rows); length > 1; length -= length / 2) {
      for (size_t i = 0; i < group.size(); ++i) {
        floor[i] += length / 2 * static_cast<uint32_t>(read(floor[i] + length / 2) <= group[i]);
      }
    }
    for (size_t i = 0; i < group.size(); ++i) {
      if (read(floor[i]) == group[i]) found.push_back(floor[i]);
    }
  }
  return found;
}

}  // namespace

SortedKeys::SortedKeys(const Segment& segment, size_t column)
    : column_(segment.column(column)), rows_(segment.rows()) {
  if (column_.header().encoding != segment_format::Encoding::kPlain ||
      column_.header().physical != Physical::kBytes) {
    Fail(ErrorCode::kDamaged, "A segment's keys are damaged");
  }
}

std::string SortedKeys::At(size_t row) const {
  const PlainBlock block = column_.plain_block(row / kBlockRows);
  return all_integers() ? std::to_string(block.At<int64_t>(row % kBlockRows))
                        : std::string(block.At<std::string_view>(row % kBlockRows));
}

size_t SortedKeys::LowerBound(std::string_view key) const {
  const auto rows = std::views::iota(uint32_t{0}, static_cast<uint32_t>(rows_));
  return std::ranges::partition_point(rows, [&](size_t row) { return At(row) < key; }) -
         rows.begin();
}

std::vector<uint32_t> SortedKeys::Find(std::span<const std::string_view> keys) const {
  const auto begin = std::ranges::lower_bound(keys, At(0));
  keys = {begin, std::upper_bound(begin, keys.end(), At(rows_ - 1))};
  if (keys.empty()) return {};
  if (!all_integers()) {
    return FindAll(column_, rows_, keys, [](const PlainBlock& block, size_t row) {
      return block.At<std::string_view>(row);
    });
  }
  std::vector<UInt128> ranks;
  for (const std::string_view key : keys) {
    if (const auto integer = ParseCanonicalInteger(key)) ranks.push_back(TextRank(*integer));
  }
  return FindAll<UInt128>(column_, rows_, ranks, [](const PlainBlock& block, size_t row) {
    return TextRank(block.At<int64_t>(row));
  });
}

}  // namespace colonnade
