#include <fmt/format.h>
#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <thread>

#include "store/rocks_store.h"
#include "support/temp_dir.h"

namespace colonnade {
namespace {

size_t TableBytes(const std::filesystem::path& folder) {
  size_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    std::error_code deleted;
    const size_t size = file.file_size(deleted);
    if (!deleted && file.path().extension() == ".sst") bytes += size;
  }
  return bytes;
}

TEST(ReclaimerTest, AFileGoesThoughAGetHeldItAsItsCompactionEnded) {
  const TempDir folder;
  const TempDir scratch;
  Resources resources(2, size_t{64} << 20, scratch.path());
  const auto store = OpenRocksStore(folder.path(), resources);
  const SpaceId space = store->CreateSpace();
  std::vector<std::string> keys(20'000);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = fmt::format("key{:06}", i);
  const auto staged = store->Stage();
  staged->AddPart([&](WriteSink& part) {
    for (const std::string& key : keys) part.Put(space, key, std::string(100, 'x'));
  });
  staged->Commit();
  ASSERT_GT(TableBytes(folder.path()), 2'000'000);

  store->SetPruner(space, [](std::string_view, int64_t) { return std::string(); });
  {
    const std::vector<std::string_view> asked(keys.begin(), keys.end());
    const auto read = [&](const std::stop_token& stop) {
      while (!stop.stop_requested()) store->MultiGetOnce(space, asked, [](auto...) {});
    };
    const std::jthread readers[] = {std::jthread(read), std::jthread(read), std::jthread(read)};
    store->Compact(space);
  }
  for (int wait = 0; wait < 600 && TableBytes(folder.path()) > 100'000; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_LT(TableBytes(folder.path()), 100'000);
}

}  // namespace
}  // namespace colonnade
