#include "store/rocks_verify.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/table.h>

#include <memory>
#include <vector>

namespace colonnade {

void VerifyTableFiles(RocksDatabase& database, const CancelToken& cancel) {
  rocksdb::BlockBasedTableOptions uncached;
  uncached.no_block_cache = true;
  rocksdb::Options options = database.options();
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(uncached));

  Check(database.db().DisableFileDeletions());
  const auto resume = [](rocksdb::DB* db) { db->EnableFileDeletions().PermitUncheckedError(); };
  const std::unique_ptr<rocksdb::DB, decltype(resume)> keeps_files(&database.db(), resume);
  std::vector<rocksdb::LiveFileMetaData> files;
  database.db().GetLiveFilesMetaData(&files);
  for (const rocksdb::LiveFileMetaData& file : files) {
    cancel.ThrowIfCancelled();
    const std::string path = file.directory + "/" + file.relative_filename;
    const rocksdb::Status status = rocksdb::VerifySstFileChecksum(
        options, rocksdb::EnvOptions(options), rocksdb::ReadOptions(), path, file.largest_seqno);
    if (!status.ok()) Fail(ErrorCode::kDamaged, "{} is damaged: {}", path, status.ToString());
  }
}

}  // namespace colonnade
