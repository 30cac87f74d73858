#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/resources.h"
#include "store/rocks_store.h"
#include "support/temp_dir.h"

namespace colonnade {

// A store in a temporary folder, with a clock that moves only when `now` is changed.
struct TestStore {
  explicit TestStore(size_t memory_bytes = size_t{64} << 20)
      : resources(2, memory_bytes, scratch.path(), [this] { return now.load(); }) {
    Reopen();
  }

  void Reopen() {
    store.reset();
    store = OpenRocksStore(folder.path(), resources);
  }

  TempDir folder;
  TempDir scratch;
  std::atomic<int64_t> now = 1'700'000'000'000'000'000;
  Resources resources;
  std::unique_ptr<Store> store;
};

}  // namespace colonnade
