#include "store/rocks_calls.h"

#include <rocksdb/db.h>

#include "base/error.h"

namespace colonnade {

rocksdb::Status FlushAtOnce(rocksdb::DB& db) {
  rocksdb::FlushOptions flush;
  flush.allow_write_stall = true;
  return db.Flush(flush);
}

void Check(const rocksdb::Status& status) {
  if (status.ok()) return;
  const std::string text = status.ToString();
  if (status.IsCorruption() || (status.IsPathNotFound() && text.find(".sst") != text.npos)) {
    Fail(ErrorCode::kDamaged,
         "The store is damaged: {}. `colonnade check` tells which tables are affected. Restore "
         "the database from a backup",
         text);
  }
  Fail(ErrorCode::kIo, "The store failed: {}", text);
}

}  // namespace colonnade
