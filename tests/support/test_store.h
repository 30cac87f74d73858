#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/resources.h"
#include "mongo/mongo_store.h"
#include "store/rocks_store.h"
#include "support/temp_dir.h"
#include "support/test_cluster.h"

namespace colonnade {

// A store in a temporary folder or on the test cluster, with a clock that moves only when `now` is
// changed.
struct TestStore {
  explicit TestStore(size_t memory_bytes = size_t{64} << 20)
      : resources(2, memory_bytes, scratch.path(), [this] { return now.load(); }) {
    Reopen();
  }

  void Reopen() {
    store.reset();
    store = Open();
  }

  std::unique_ptr<Store> Open() {
    const std::optional<std::string> url = TestClusterUrl(folder);
    if (!url) return OpenRocksStore(folder.path(), resources);
    return OpenMongoStore(url->substr(0, url->find('?')), [] { return "unused"; }, resources).store;
  }

  TempDir folder;
  TempDir scratch;
  std::atomic<int64_t> now = 1'700'000'000'000'000'000;
  Resources resources;
  std::unique_ptr<Store> store;
};

}  // namespace colonnade
