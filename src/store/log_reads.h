#pragma once

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace colonnade {

// RocksDB's usual environment, but safe to read a damaged log or MANIFEST through.
//
// RocksDB looks at a record's type before its checksum. If damage has made that the type of a
// recycled log, it tries the record again without end. Here it is shown a type that fails the
// checksum. No file is changed.
rocksdb::Env* EnvForDamagedLogs();

}  // namespace colonnade
