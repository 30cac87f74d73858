#pragma once

#include "base/cancel.h"
#include "store/rocks_database.h"

namespace colonnade {

// Opens each table file anew and checks all its blocks, beside writes and compactions. Throws
// kDamaged, naming the first file that is missing or fails.
void VerifyTableFiles(RocksDatabase& database, const CancelToken& cancel);

}  // namespace colonnade
