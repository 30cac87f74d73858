#pragma once

// What every caller of RocksDB needs.

#include <string>
#include <string_view>

#include "base/coding.h"
#include "store/store.h"

namespace rocksdb {
class DB;
class Status;
}  // namespace rocksdb

namespace colonnade {

// All spaces share one column family, each key after its space's id, so that opening costs the
// same however many tables there are, and a crash always leaves a prefix of the writes.
inline std::string SpaceKey(SpaceId space, std::string_view key = {}) {
  std::string full;
  AppendBigEndian(full, space, sizeof(SpaceId));
  return full.append(key);
}

// Throws kDamaged or kIo unless `status` is a success.
void Check(const rocksdb::Status& status);

// Does not wait for compactions to make room.
rocksdb::Status FlushAtOnce(rocksdb::DB& db);

}  // namespace colonnade
