#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "types/vector.h"

namespace colonnade {

// A batch of codes or row numbers, with room for a vector store to run past the last.
struct alignas(64) CodeBuffer {
  static constexpr size_t kSize = kBatchRows + 16;

  uint32_t* data() { return values.data(); }

  std::array<uint32_t, kSize> values;
};

// A table that is looked up in vector registers, with no load for a row.
struct alignas(64) RegisterTable {
  // How many of the entries this CPU can use.
  static size_t Capacity();

  std::array<uint32_t, 128> entries{};
};

struct CodeRange {
  uint32_t first;
  uint32_t last;
};

// A set of codes that lie so near each other that vector registers hold a bit for each.
struct CodeBits {
  static std::optional<CodeBits> Of(std::span<const CodeRange> ranges);

  uint32_t first;
  uint32_t count;  // The bit after these is clear, and stands for all other codes.
  RegisterTable words;
};

struct CodeTotals {
  uint32_t sum;
  uint32_t count;  // Of one code.
};

// A set of the rows of one batch. Arrays passed in hold kBatchRows values.
class Selection {
 public:
  static constexpr size_t kWords = kBatchRows / 64;
  // Comparing with this many takes about as long as one look-up.
  static constexpr size_t kMaxRanges = 5;

  Selection() = default;
  // The rows from `begin` up to but without `end`.
  static Selection Between(size_t begin, size_t end);
  static Selection WhereWithin(const uint32_t* codes, std::span<const CodeRange> ranges);
  static Selection WhereAmong(const uint32_t* codes, const CodeBits& bits);
  // The rows whose code is below the limit of their group, of which there are `group_count`.
  static Selection WhereBelow(const uint32_t* codes, const uint32_t* groups,
                              const RegisterTable& limits, size_t group_count);
  static Selection WhereNonZero(const uint8_t* flags);

  const uint64_t* words() const { return words_.data(); }
  size_t Count() const;
  void Add(size_t row) { words_[row / 64] |= uint64_t{1} << (row % 64); }
  void Add(const Selection& other);
  void Intersect(const Selection& other);
  void Remove(const Selection& other) { Remove(other.words_.data()); }
  void Remove(const uint64_t* words);

  // Copies the selected values, in order. `out` is as long as a CodeBuffer.
  void Compress(const uint32_t* values, uint32_t* out) const;
  // Copies all values, with `filler` in place of those not selected. `out` may be `values`.
  void ReplaceOthers(const uint32_t* values, uint32_t filler, uint32_t* out) const;
  // Requires that the selected codes sum within 32 bits.
  CodeTotals Total(const uint32_t* codes, uint32_t counted) const;
  void ListRows(CodeBuffer& out) const;

 private:
  std::array<uint64_t, kWords> words_{};
};

}  // namespace colonnade
