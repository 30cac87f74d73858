#include "store/shared_syncs.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace colonnade {
namespace {

TEST(SharedSyncsTest, NoWriterReturnsBeforeASyncThatBeganAfterItsWrite) {
  std::atomic<int> written = 0;
  std::atomic<int> durable = 0;
  std::atomic<int> running = 0;
  SharedSyncs syncs([&] {
    EXPECT_EQ(++running, 1);
    const int covered = written;
    std::this_thread::yield();
    durable = covered;
    --running;
  });
  std::vector<std::jthread> writers;
  for (int i = 0; i < 16; ++i) {
    writers.emplace_back([&] {
      for (int step = 0; step < 200; ++step) {
        const int mine = ++written;
        syncs.CountWrite();
        syncs.Await();
        ASSERT_GE(durable, mine);
      }
    });
  }
}

TEST(SharedSyncsTest, AFailedSyncIsTriedAgainAndAGoodOneIsNot) {
  int calls = 0;
  SharedSyncs syncs([&] {
    if (++calls == 1) throw std::runtime_error("No space");
  });
  syncs.CountWrite();
  EXPECT_THROW(syncs.Await(), std::runtime_error);
  syncs.Await();
  syncs.Await();
  EXPECT_EQ(calls, 2);
}

}  // namespace
}  // namespace colonnade
