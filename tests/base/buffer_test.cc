#include "base/buffer.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

namespace colonnade {
namespace {

constexpr size_t kMiB = size_t{1} << 20;

size_t ResidentBytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

TEST(BufferTest, AReusedBufferIsZeroedToo) {
  for (const size_t size : {size_t{8}, size_t{20'000}, 5 * kMiB}) {
    for (int round = 0; round < 3; ++round) {
      const auto buffer = Buffer<char>::Zeroed(size);
      ASSERT_EQ(std::count(buffer.data(), buffer.data() + size, 0), size);
      std::fill_n(buffer.data(), size, 'x');
    }
  }
}

// As a result's are: another thread made them, and it lives on but allocates no more.
TEST(BufferTest, FreedMemoryGoesBackToTheSystemUnasked) {
#ifndef NDEBUG
  GTEST_SKIP() << "Only a release build keeps buffers";
#endif
  const size_t before = ResidentBytes();
  std::vector<Buffer<char>> buffers;
  for (const size_t size : {size_t{16} << 10, kMiB, 32 * kMiB}) {
    for (size_t bytes = 0; bytes < 64 * kMiB; bytes += size) {
      buffers.push_back(Buffer<char>::Zeroed(size));
    }
  }
  ASSERT_GT(ResidentBytes(), before + 160 * kMiB);
  std::thread([&] { buffers.clear(); }).join();
  for (int wait = 0; wait < 600 && ResidentBytes() > before + 16 * kMiB; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_LT(ResidentBytes(), before + 16 * kMiB);
}

}  // namespace
}  // namespace colonnade
