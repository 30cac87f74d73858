#include "store/log_check.h"

#include <rocksdb/db.h>
#include <rocksdb/listener.h>
#include <rocksdb/wal_filter.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/coding.h"
#include "base/error.h"
#include "store/rocks_calls.h"

namespace colonnade {
namespace {

uint64_t FirstSequence(const rocksdb::WriteBatch& batch) {
  return ByteReader(batch.Data()).Raw<uint64_t>();
}

std::set<std::string> NamesEndingIn(const std::filesystem::path& folder, std::string_view suffix) {
  std::set<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; file != end;
       file.increment(error)) {
    if (file->path().native().ends_with(suffix)) names.insert(file->path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    Fail(ErrorCode::kIo, "Cannot list {}: {}", folder.string(), error.message());
  }
  return names;
}

// Notes which writes the logs hold, and replays none.
class LoggedWrites final : public rocksdb::WalFilter {
 public:
  const char* Name() const override { return "ColonnadeLoggedWrites"; }

  WalProcessingOption LogRecordFound(unsigned long long /*log*/, const std::string& /*path*/,
                                     const rocksdb::WriteBatch& batch,
                                     rocksdb::WriteBatch* /*changed*/,
                                     bool* /*was_changed*/) override {
    const uint64_t before = FirstSequence(batch) - 1;
    if (runs_.empty() || runs_.back().last != before) runs_.push_back({before, before});
    runs_.back().last += batch.Count();
    return WalProcessingOption::kIgnoreCurrentRecord;
  }

  // The last write that follows on from `sequence` with none missing.
  uint64_t Reach(uint64_t sequence) const {
    for (const Run& run : runs_) {
      if (run.before > sequence) break;
      sequence = std::max(sequence, run.last);
    }
    return sequence;
  }

  uint64_t last() const { return runs_.empty() ? 0 : runs_.back().last; }

 private:
  struct Run {
    uint64_t before;
    uint64_t last;
  };

  std::vector<Run> runs_;
};

// What the files hold, read without changing any.
struct StoreSurvey {
  StoreSurvey(const std::filesystem::path& folder, rocksdb::Options options) {
    LoggedWrites logged;
    options.wal_filter = &logged;
    options.create_if_missing = false;
    options.listeners.clear();
    options.memtable_prefix_bloom_size_ratio = 0;  // Clearing that filter would take a millisecond.
    std::unique_ptr<rocksdb::DB> db;
    status = rocksdb::DB::OpenForReadOnly(options, folder.string(), &db);
    if (!status.ok()) return;
    reach = logged.Reach(db->GetLatestSequenceNumber());
    has_gap = logged.last() > reach;
    db->GetLiveFilesMetaData(&tables);
  }

  rocksdb::Status status;
  uint64_t reach = 0;
  bool has_gap = false;
  std::vector<rocksdb::LiveFileMetaData> tables;
};

// What an open store needs of the check. RocksDB holds it for as long as it is open.
class CheckedLogs final : public rocksdb::EventListener, public rocksdb::WalFilter {
 public:
  CheckedLogs(std::shared_ptr<Watermark> mark, uint64_t reach)
      : mark_(std::move(mark)), reach_(reach) {}

  const char* Name() const override { return "ColonnadeCheckedLogs"; }

  WalProcessingOption LogRecordFound(unsigned long long /*log*/, const std::string& /*path*/,
                                     const rocksdb::WriteBatch& batch,
                                     rocksdb::WriteBatch* /*changed*/,
                                     bool* /*was_changed*/) override {
    return FirstSequence(batch) > reach_ + 1 ? WalProcessingOption::kStopReplay
                                             : WalProcessingOption::kContinueProcessing;
  }

  void OnFlushCompleted(rocksdb::DB* /*db*/, const rocksdb::FlushJobInfo& flush) override {
    mark_->Raise(flush.largest_seqno);
  }

  void OnExternalFileIngested(rocksdb::DB* /*db*/,
                              const rocksdb::ExternalFileIngestionInfo& file) override {
    mark_->Raise(file.global_seqno);
  }

  // A table file that does not open fails the reads that need it, and need not stop all writes.
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (reason == rocksdb::BackgroundErrorReason::kAsyncFileOpen) *error = rocksdb::Status::OK();
  }

 private:
  const std::shared_ptr<Watermark> mark_;
  const uint64_t reach_;
};

// A MANIFEST that has lost a compaction lists its inputs, which are gone, and not its outputs,
// which RocksDB would delete.
void RequireCurrentManifest(const std::filesystem::path& folder, const StoreSurvey& survey) {
  std::set<std::string> unlisted = NamesEndingIn(folder, ".sst");
  std::string missing;
  for (const rocksdb::LiveFileMetaData& table : survey.tables) {
    if (unlisted.erase(table.relative_filename) == 0) missing = table.relative_filename;
  }
  if (missing.empty() || unlisted.empty()) return;
  Fail(ErrorCode::kDamaged,
       "The store {} is damaged: its MANIFEST lists {}, which is missing, and not {}. Nothing was "
       "changed. Restore the database from a backup",
       folder.string(), missing, *unlisted.begin());
}

// Returns the last write that the store will hold once it is opened with `options`, which this
// completes, or nothing if that would lose acknowledged writes.
std::optional<uint64_t> CheckFiles(const std::filesystem::path& folder, rocksdb::Options& options) {
  const std::optional<uint64_t> mark = Watermark::Read(folder);
  options.create_if_missing = !HasStoreFiles(folder) && mark.value_or(0) == 0;
  if (options.create_if_missing) return 0;

  StoreSurvey survey(folder, options);
  if (!survey.status.ok()) {
    // If a table file is at fault, the others can still be used.
    options.open_files_async = true;
    survey = StoreSurvey(folder, options);
  }
  if (survey.status.IsIOError() && !survey.status.IsPathNotFound()) Check(survey.status);
  if (!survey.status.ok()) {
    Fail(ErrorCode::kDamaged,
         "The store {} is damaged: {}. Nothing was changed. If the file CURRENT does not hold the "
         "name of the newest MANIFEST and a line break, write that to it. Otherwise restore the "
         "database from a backup",
         folder.string(), survey.status.ToString());
  }
  RequireCurrentManifest(folder, survey);

  // With no mark to go by, only a log that simply ends early is put down to a crash.
  rocksdb::Options strict = options;
  strict.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  const bool lost = mark ? survey.reach < *mark
                         : survey.has_gap || StoreSurvey(folder, strict).status.IsCorruption();
  return lost ? std::nullopt : std::optional(survey.reach);
}

}  // namespace

bool HasStoreFiles(const std::filesystem::path& folder) {
  // A crash while a store is being made leaves none of these.
  return std::ranges::any_of(NamesEndingIn(folder, ""), [](const std::string& name) {
    return name == "CURRENT" || name.ends_with(".log") || name.ends_with(".sst");
  });
}

bool LacksWrites(const std::filesystem::path& folder, rocksdb::Options options) {
  return !CheckFiles(folder, options);
}

std::unique_ptr<rocksdb::DB> OpenCheckingLogs(const std::filesystem::path& folder,
                                              rocksdb::Options options,
                                              const std::shared_ptr<Watermark>& mark) {
  const std::optional<uint64_t> reach = CheckFiles(folder, options);
  if (!reach) {
    Fail(ErrorCode::kDamaged,
         "The store {} is damaged: acknowledged writes are missing from its .log files or its "
         "MANIFEST. Nothing was changed. Restore the database from a backup, or run `colonnade "
         "check --accept-loss` to go on from the last write before the damage",
         folder.string());
  }
  if (!Watermark::Read(folder)) Watermark::Reset(folder);

  const auto checked = std::make_shared<CheckedLogs>(mark, *reach);
  options.wal_filter = checked.get();
  options.listeners.push_back(checked);
  std::unique_ptr<rocksdb::DB> db;
  const auto open = [&] { return rocksdb::DB::Open(options, folder.string(), &db); };
  const rocksdb::Status status = open();
  // RocksDB first probes a file, and blames our options for any I/O error there.
  Check(status.IsInvalidArgument() ? open() : status);
  // Opening has flushed all that the logs held.
  mark->Raise(db->GetLatestSequenceNumber());
  return db;
}

}  // namespace colonnade
