#pragma once

#include <atomic>
#include <string>
#include <vector>

namespace rocksdb {
class DB;
}  // namespace rocksdb

namespace colonnade {

// The part of a table file that one space has, where a compaction would free about `bytes`.
struct Garbage {
  std::string file;
  std::string first_key;
  std::string last_key;
  double bytes = 0;
};

// Returns the parts of which at least `share` is overwritten, deleted, dropped or due for pruning,
// as the files' samples tell. It costs at most 64 lookups a file. Throws kIo or kDamaged.
std::vector<Garbage> FindGarbage(rocksdb::DB& db, double share, const std::atomic<bool>& stop);

}  // namespace colonnade
