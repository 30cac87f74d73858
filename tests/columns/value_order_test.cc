#include "columns/value_order.h"

#include <gtest/gtest.h>

#include <numeric>

namespace colonnade {
namespace {

// The sort pads its input with the greatest key, which all of these values have too.
TEST(AscendingPlacesTest, KeepsEveryValueBeyond64Bits) {
  for (uint32_t count = 2; count < 300; ++count) {
    Vector values(Type::Decimal(38, 0), count);
    for (uint32_t row = 0; row < count; ++row) {
      values.mutable_values<Int128>()[row] = row + 1 == count ? 0 : (Int128{1} << 70) - row;
    }
    std::vector<uint32_t> expected(count);
    std::iota(expected.rbegin(), expected.rend(), 0);
    ASSERT_EQ(AscendingPlaces(values), expected);
  }
}

}  // namespace
}  // namespace colonnade
