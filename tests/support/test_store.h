#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <cstdlib>

#include "base/resources.h"
#include "store/rocks_store.h"
#include "support/temp_dir.h"
#include "base/checksum.h"
#include "mongo/mongo_store.h"

namespace colonnade {

// A store in a temporary folder, with a clock that moves only when `now` is changed. It is in a new
// database of MongoDB's instead if $COLONNADE_TEST_MONGODB has a router's address.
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
    if (Router() == nullptr) return OpenRocksStore(folder.path(), resources);
    const std::string url = fmt::format("mongodb://{}/test_{:x}", Router(), Checksum(folder.path().native()));
    return OpenMongoStore(url, [] { return "s3://unused"; }, resources).store;
  }

  static const char* Router() { return std::getenv("COLONNADE_TEST_MONGODB"); }

  TempDir folder;
  TempDir scratch;
  std::atomic<int64_t> now = 1'700'000'000'000'000'000;
  Resources resources;
  std::unique_ptr<Store> store;
};

}  // namespace colonnade
