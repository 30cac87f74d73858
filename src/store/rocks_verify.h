#pragma once

#include "base/cancel.h"
#include "store/rocks_database.h"

namespace rocksdb {
struct LiveFileMetaData;
}  // namespace rocksdb

namespace colonnade {

// Opens a table file anew and checks all its blocks.
rocksdb::Status VerifyTableFile(RocksDatabase& database, const rocksdb::LiveFileMetaData& file);

// Checks them all, beside writes and compactions. Throws kDamaged, naming the first file that is
// missing or fails.
void VerifyTableFiles(RocksDatabase& database, const CancelToken& cancel);

}  // namespace colonnade
