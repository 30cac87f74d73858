// Queries reach only the widest instructions that this CPU has. These try each of the others too.

#include "scan/selection.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>
#include <vector>

namespace colonnade {
namespace {

constexpr uint32_t kCodes = 8;

void CompareWithModel(std::mt19937& random) {
  std::vector<uint32_t> codes(kBatchRows);
  for (uint32_t& code : codes) code = random() % kCodes;
  const uint32_t counted = random() % kCodes;
  const CodeRange range{counted / 2, counted};
  const size_t end = random() % (kBatchRows + 1);
  Selection rows = Selection::WhereWithin(codes.data(), {&range, 1});
  rows.Intersect(Selection::Between(0, end));

  std::vector<uint32_t> kept;
  std::vector<uint32_t> blended(kBatchRows, kCodes);
  CodeTotals expected{};
  for (size_t i = 0; i < end; ++i) {
    if (codes[i] < range.first || codes[i] > range.last) continue;
    kept.push_back(blended[i] = codes[i]);
    expected.sum += codes[i];
    expected.count += codes[i] == counted ? 1 : 0;
  }

  const CodeTotals totals = rows.Total(codes.data(), counted);
  EXPECT_EQ(totals.sum, expected.sum);
  EXPECT_EQ(totals.count, expected.count);
  CodeBuffer out;
  rows.Compress(codes.data(), out.data());
  EXPECT_EQ(std::vector(out.data(), out.data() + rows.Count()), kept);
  rows.ReplaceOthers(codes.data(), kCodes, codes.data());
  EXPECT_EQ(codes, blended);
}

bool Has(const Selection& rows, size_t row) {
  return (rows.words()[row / 64] >> row % 64 & 1) != 0;
}

void CompareBitsWithModel(std::mt19937& random) {
  const size_t capacity = 32 * RegisterTable::Capacity() - 1;
  const uint32_t first = random() % 100;
  const uint32_t last = first + (random() % 2 == 0 ? capacity - 1 : random() % capacity);
  std::vector<CodeRange> ranges;
  std::vector<bool> among(last + 100);
  for (uint32_t code = first; code <= last; ++code) {
    among[code] = code == first || code == last || random() % 2 == 0;
    if (among[code]) ranges.push_back({code, code});
  }
  std::vector<uint32_t> codes(kBatchRows);
  for (uint32_t& code : codes) code = random() % among.size();
  const Selection rows = Selection::WhereAmong(codes.data(), CodeBits::Of(ranges).value());
  for (size_t i = 0; i < kBatchRows; ++i) ASSERT_EQ(Has(rows, i), among[codes[i]]) << codes[i];
  ranges.back().last = first + capacity;
  EXPECT_FALSE(CodeBits::Of(ranges));
}

void CompareLimitsWithModel(std::mt19937& random) {
  const size_t group_count = 1 + random() % RegisterTable::Capacity();
  RegisterTable limits;
  for (uint32_t& limit : limits.entries) limit = random() % kCodes;
  std::vector<uint32_t> codes(kBatchRows);
  std::vector<uint32_t> groups(kBatchRows);
  for (uint32_t& code : codes) code = random() % kCodes;
  for (uint32_t& group : groups) group = random() % group_count;
  const Selection rows = Selection::WhereBelow(codes.data(), groups.data(), limits, group_count);
  for (size_t i = 0; i < kBatchRows; ++i) {
    ASSERT_EQ(Has(rows, i), codes[i] < limits.entries[groups[i]]) << groups[i];
  }
}

TEST(Selection, EachInstructionSetAgreesWithAModel) {
  std::mt19937 random(1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    // The baseline stands in for a set that is not compiled.
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    for (int round = 0; round < 50; ++round) {
      CompareWithModel(random);
      CompareBitsWithModel(random);
      CompareLimitsWithModel(random);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace colonnade
