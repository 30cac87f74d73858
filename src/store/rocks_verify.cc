#include "store/rocks_verify.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/table.h>

#include <memory>
#include <vector>

namespace colonnade {

rocksdb::Status VerifyTableFile(RocksDatabase& database, const rocksdb::LiveFileMetaData& file) {
  rocksdb::BlockBasedTableOptions uncached;
  uncached.no_block_cache = true;
  rocksdb::Options options = database.options();
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(uncached));
  return rocksdb::VerifySstFileChecksum(
      options, rocksdb::EnvOptions(options), rocksdb::ReadOptions(),
      file.directory + "/" + file.relative_filename, file.largest_seqno);
}

void VerifyTableFiles(RocksDatabase& database, const CancelToken& cancel) {
  Check(database.db().DisableFileDeletions());
  const auto resume = [](rocksdb::DB* db) { db->EnableFileDeletions().PermitUncheckedError(); };
  const std::unique_ptr<rocksdb::DB, decltype(resume)> keeps_files(&database.db(), resume);
  std::vector<rocksdb::LiveFileMetaData> files;
  database.db().GetLiveFilesMetaData(&files);
  for (const rocksdb::LiveFileMetaData& file : files) {
    cancel.ThrowIfCancelled();
    if (const rocksdb::Status status = VerifyTableFile(database, file); !status.ok()) {
      Fail(ErrorCode::kDamaged, "{}/{} is damaged: {}", file.directory, file.relative_filename,
           status.ToString());
    }
  }
}

}  // namespace colonnade
