#include "store/reclaimer.h"

#include <rocksdb/db.h>
#include <rocksdb/listener.h>
#include <rocksdb/transaction_log.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "store/entry_samples.h"
#include "store/rocks_calls.h"

namespace colonnade {
namespace {

constexpr double kDeadShare = 1.0 / 4;
constexpr double kDeadShareAtClose = 2.0 / 3;
constexpr uint64_t kLeastWorthwhileBytes = uint64_t{256} << 10;
constexpr uint64_t kAlwaysWorthwhileBytes = uint64_t{32} << 20;
// So many entries, in one tick or one process, are more than a trickle.
constexpr uint64_t kManyEntries = 256;

constexpr std::chrono::seconds kTick(2);
constexpr std::chrono::minutes kWaitWhileBusy(5);
// With no writes only expiry makes garbage, and rounds slow down to this.
constexpr std::chrono::minutes kWaitWhileIdle(1);
// A round is followed by a rest this many times as long.
constexpr int kRestPerWork = 20;
constexpr int kRestPerWorkWhileIdle = 200;

}  // namespace

class Reclaimer::Events final : public rocksdb::EventListener {
 public:
  void OnTableFileCreated(const rocksdb::TableFileCreationInfo& file) override {
    const rocksdb::TableProperties& table = file.table_properties;
    if (file.reason == rocksdb::TableFileCreationReason::kFlush &&
        (table.num_range_deletions > 0 || table.num_entries >= kManyEntries ||
         table.data_size >= kLeastWorthwhileBytes)) {
      changed_much = true;
    }
  }

  void OnExternalFileIngested(rocksdb::DB* /*db*/,
                              const rocksdb::ExternalFileIngestionInfo& /*file*/) override {
    changed_much = true;
  }

  // A compaction that no write needs must not stop them all by meeting damage or a full disk.
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (compacting && reason == rocksdb::BackgroundErrorReason::kCompaction) {
      *error = rocksdb::Status::OK();
    }
  }

  std::atomic<bool> changed_much = false;
  std::atomic<bool> compacting = false;
};

Reclaimer::Reclaimer(rocksdb::Options& options) : events_(std::make_shared<Events>()) {
  options.listeners.push_back(events_);
  options.table_properties_collector_factories.push_back(NewEntrySampler());
}

Reclaimer::~Reclaimer() { Stop(); }

void Reclaimer::Start(rocksdb::DB& db) {
  db_ = &db;
  thread_ = std::thread([this] { Run(); });
}

void Reclaimer::Stop() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  thread_.join();
  stopping_ = false;
}

void Reclaimer::Finish() {
  try {
    if (events_->changed_much) Compact(FindWorthwhile(kDeadShareAtClose));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a later process finds the same garbage.
  }
}

bool Reclaimer::Sleep() {
  std::unique_lock lock(mutex_);
  return !wake_.wait_for(lock, kTick, [&] { return stopping_.load(); });
}

void Reclaimer::Run() {
  uint64_t at_last_tick = db_->GetLatestSequenceNumber();
  uint64_t at_last_round = 0;
  Duration waited{};
  Duration cost{};
  Duration idle_wait = kTick;
  while (Sleep()) {
    DeleteReplacedFiles();
    waited += kTick;
    const uint64_t sequence = db_->GetLatestSequenceNumber();
    const bool busy = sequence - std::exchange(at_last_tick, sequence) >= kManyEntries;
    const bool idle = sequence == at_last_round;
    if (waited < cost * kRestPerWork || (busy && waited < kWaitWhileBusy) ||
        (idle && waited < idle_wait)) {
      continue;
    }
    cost = Round();
    const auto longest = std::max<Duration>(kWaitWhileIdle, cost * kRestPerWorkWhileIdle);
    idle_wait = idle ? std::min(2 * idle_wait, longest) : kTick;
    at_last_round = sequence;
    waited = {};
  }
}

Reclaimer::Duration Reclaimer::Round() {
  auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return std::chrono::steady_clock::now() - start; };
  try {
    // The log has no samples, and keeps every overwritten value until it is flushed.
    std::unique_ptr<rocksdb::WalFile> log;
    Check(db_->GetCurrentWalFile(&log));
    if (log->SizeFileBytes() >= WorthwhileBytes()) Check(db_->Flush({}));

    start = std::chrono::steady_clock::now();
    const std::vector<Garbage> found = FindWorthwhile(kDeadShare);
    const Duration cost = elapsed();
    // A compaction would keep what the older snapshots still see.
    const uint64_t sequence = db_->GetLatestSequenceNumber();
    while (!found.empty()) {
      const uint64_t oldest = Property(rocksdb::DB::Properties::kOldestSnapshotSequence);
      if (oldest == 0 || oldest >= sequence) break;
      if (!Sleep()) return cost;
    }
    start = std::chrono::steady_clock::now();
    Compact(found);
    return cost;
  } catch (const Error&) {
    return elapsed();  // Whoever needs the failing file or disk reports it.
  }
}

// A compaction leaves the files that a get is reading as it ends, and no get deletes one. They
// would wait for the next flush. Allowing deletions anew is the one call that makes RocksDB look.
void Reclaimer::DeleteReplacedFiles() {
  if (Property(rocksdb::DB::Properties::kObsoleteSstFilesSize) == 0) return;
  if (db_->DisableFileDeletions().ok()) db_->EnableFileDeletions().PermitUncheckedError();
}

uint64_t Reclaimer::Property(const std::string& name) const {
  uint64_t value = 0;
  db_->GetIntProperty(name, &value);
  return value;
}

// A file in the top level spans many spaces, so compacting it may rewrite the whole level below.
uint64_t Reclaimer::WorthwhileBytes() const {
  return std::clamp(Property(rocksdb::DB::Properties::kLiveSstFilesSize) / 16,
                    kLeastWorthwhileBytes, kAlwaysWorthwhileBytes);
}

std::vector<Garbage> Reclaimer::FindWorthwhile(double share) const {
  std::vector<Garbage> found = FindGarbage(*db_, share, stopping_);
  double bytes = 0;
  for (const Garbage& garbage : found) bytes += garbage.bytes;
  if (bytes < static_cast<double>(WorthwhileBytes())) found.clear();
  return found;
}

void Reclaimer::Compact(const std::vector<Garbage>& found) {
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.canceled = &stopping_;
  options.allow_write_stall = true;
  for (const Garbage& garbage : found) {
    // An earlier compaction may have taken the file along.
    if (std::error_code ignored; !std::filesystem::exists(garbage.file, ignored)) continue;
    const rocksdb::Range keys(garbage.first_key, garbage.last_key);
    events_->compacting = true;
    const rocksdb::Status status = db_->CompactRange(options, &keys.start, &keys.limit);
    events_->compacting = false;
    Check(status);
  }
}

}  // namespace colonnade
