#pragma once

#include <filesystem>
#include <memory>

#include "store/watermark.h"

namespace rocksdb {
class DB;
struct Options;
}  // namespace rocksdb

namespace colonnade {

// Opens or creates the RocksDB database in `folder`, which the caller has locked.
//
// Left alone, RocksDB takes a damaged log or a short MANIFEST for the work of a crash: it drops
// what follows, and deletes the files. So they are first read without changing anything, and this
// throws kDamaged unless the writes run unbroken up to the watermark. A break above the mark is a
// crash's, and the store opens with the writes before it.
//
// That needs every write after the newest table file to be in the log, so the write buffer must be
// flushed before files are ingested. Flushes and ingestions raise `mark`; syncs are the caller's.
std::unique_ptr<rocksdb::DB> OpenCheckingLogs(const std::filesystem::path& folder,
                                              rocksdb::Options options,
                                              const std::shared_ptr<Watermark>& mark);

// Whether that would refuse the store for missing writes. Throws for other damage.
bool LacksWrites(const std::filesystem::path& folder, rocksdb::Options options);

// Whether `folder` holds a store, or what is left of one.
bool HasStoreFiles(const std::filesystem::path& folder);

}  // namespace colonnade
