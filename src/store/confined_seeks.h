#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "store/rocks_database.h"

namespace rocksdb {
class Iterator;
struct Range;
struct ReadOptions;
}  // namespace rocksdb

namespace colonnade {

// For a seek that failed. A seek opens the next file in each level, even one that lies past the
// upper bound, so it may have met the damage of another table. Thread-safe.
class ConfinedSeeks {
 public:
  explicit ConfinedSeeks(RocksDatabase& database) : database_(database) {}

  // Returns an iterator at `start` that touches no file outside the range up to the upper bound,
  // and cannot seek again. `start` must outlive it. It reads that range at once, so this returns
  // nullptr for a long one, as it does for one that is damaged itself.
  std::unique_ptr<rocksdb::Iterator> Retry(const rocksdb::ReadOptions& options,
                                           const std::string& start);

 private:
  bool HasSoundFiles(const rocksdb::Range& range);

  RocksDatabase& database_;
  std::mutex mutex_;
  std::map<uint64_t, bool> is_sound_;  // By file number. Guarded by mutex_.
};

}  // namespace colonnade
