#include "store/confined_seeks.h"

#include <rocksdb/comparator.h>
#include <rocksdb/db.h>

#include <algorithm>
#include <vector>

#include "store/rocks_verify.h"

namespace colonnade {

std::unique_ptr<rocksdb::Iterator> ConfinedSeeks::Retry(const rocksdb::ReadOptions& options,
                                                        const std::string& start) {
  constexpr uint64_t kMaxBytes = uint64_t{16} << 20;
  const rocksdb::Range range(start, *options.iterate_upper_bound);
  // RocksDB checks no checksums in a prepared scan, so its files are checked beforehand.
  if (range.start.compare(range.limit) >= 0 ||
      database_.EstimateBytes(start, range.limit.ToStringView()) > kMaxBytes ||
      !HasSoundFiles(range)) {
    return nullptr;
  }
  std::unique_ptr<rocksdb::Iterator> iterator(database_.db().NewIterator(options));
  rocksdb::MultiScanArgs ranges(rocksdb::BytewiseComparator());
  ranges.insert(range.start, range.limit);
  iterator->Prepare(ranges);
  iterator->Seek(range.start);
  return iterator;
}

bool ConfinedSeeks::HasSoundFiles(const rocksdb::Range& range) {
  std::vector<rocksdb::LiveFileMetaData> files;
  database_.db().GetLiveFilesMetaData(&files);
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(files, [&](const rocksdb::LiveFileMetaData& file) {
    if (range.start.compare(file.largestkey) > 0 || range.limit.compare(file.smallestkey) <= 0) {
      return true;
    }
    const auto [known, is_new] = is_sound_.try_emplace(file.file_number);
    if (is_new) known->second = VerifyTableFile(database_, file).ok();
    return known->second;
  });
}

}  // namespace colonnade
