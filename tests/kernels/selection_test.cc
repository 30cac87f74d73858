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

TEST(Selection, EachInstructionSetAgreesWithAModel) {
  std::mt19937 random(1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    // The baseline stands in for a set that is not compiled.
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    for (int round = 0; round < 50; ++round) CompareWithModel(random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace colonnade
