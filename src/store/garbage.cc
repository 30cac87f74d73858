#include "store/garbage.h"

#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>

#include <map>
#include <memory>
#include <utility>

#include "base/checksum.h"
#include "store/entry_samples.h"
#include "store/rocks_calls.h"

namespace colonnade {
namespace {

// From 0 to 1.
double DeadShare(rocksdb::DB& db, const rocksdb::CompactionFilter& pruning,
                 const EntrySample& sample) {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  std::string value;
  const rocksdb::Status status = db.Get(options, sample.key, &value);
  if (status.IsNotFound()) return 1;
  Check(status);
  if (Checksum(value) != sample.value_checksum) return 1;
  std::string pruned;
  bool changed = false;
  if (pruning.Filter(0, sample.key, value, &pruned, &changed)) return 1;
  if (!changed) return 0;
  return 1 - static_cast<double>(sample.key.size() + pruned.size()) /
                 static_cast<double>(sample.key.size() + value.size());
}

}  // namespace

std::vector<Garbage> FindGarbage(rocksdb::DB& db, double share, const std::atomic<bool>& stop) {
  rocksdb::TablePropertiesCollection files;
  Check(db.GetPropertiesOfAllTables(&files));
  const auto pruning = db.GetOptions().compaction_filter_factory->CreateCompactionFilter({});
  struct Part {
    Garbage garbage;
    double bytes = 0;
  };
  std::vector<Garbage> found;
  for (const auto& [file, properties] : files) {
    if (stop) return {};
    std::map<std::string_view, Part> by_space;
    EntrySample last{};
    double dead = 0;
    for (const EntrySample& sample : SamplesOf(*properties)) {
      auto& [garbage, bytes] = by_space[sample.key.substr(0, sizeof(SpaceId))];
      bytes += static_cast<double>(sample.bytes);
      // A large entry is many samples, and is read once for them all.
      const bool repeats = sample.key == last.key && sample.value_checksum == last.value_checksum;
      if (!repeats) dead = DeadShare(db, *pruning, sample);
      last = sample;
      if (dead <= 0) continue;
      if (garbage.file.empty()) garbage = {.file = file, .first_key = std::string(sample.key)};
      garbage.last_key = sample.key;
      garbage.bytes += dead * static_cast<double>(sample.bytes);
    }
    for (auto& [space, part] : by_space) {
      if (part.garbage.bytes >= share * part.bytes) found.push_back(std::move(part.garbage));
    }
  }
  return found;
}

}  // namespace colonnade
