#include "base/checksum.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace colonnade {
namespace {

// Files move between machines, so the CPU's choice of code must not show.
TEST(ChecksumTest, IsThePortableXxh3AtEveryLengthAndAlignment) {
  std::mt19937 random(1);
  std::string bytes(5000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  for (size_t size = 0; size < 4900; ++size) {
    const char* start = bytes.data() + size % 67;
    ASSERT_EQ(Checksum({start, size}), XXH3_64bits(start, size)) << size;
  }
}

}  // namespace
}  // namespace colonnade
