#include "columns/bit_packing.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>
#include <vector>

namespace colonnade {
namespace {

TEST(BitPacking, EachWidthUnpacksWithEachInstructionSet) {
  constexpr uint32_t kBase = 7;
  std::mt19937_64 random(1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (unsigned width = 0; width <= 32; ++width) {
      std::vector<uint32_t> values(2 * kBatchRows);
      for (uint32_t& value : values) value = static_cast<uint32_t>(random() >> 32 >> (32 - width));
      std::string bytes;
      AppendPacked(bytes, values, width);
      std::vector<uint32_t> unpacked(values.size());
      for (const size_t pack : {0, 1}) {
        PackedInts(bytes.data(), width).Unpack(pack, kBase, &unpacked[pack * kBatchRows]);
      }
      for (uint32_t& value : values) value += kBase;
      EXPECT_EQ(unpacked, values) << width << " bits with " << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace colonnade
