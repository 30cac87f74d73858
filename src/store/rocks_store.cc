// Beside the records of own_records.h it has "time": the greatest time given out before the latest
// write, rounded up.
//
// A position is a RocksDB sequence number.

#include "store/rocks_store.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <array>
#include <mutex>
#include <utility>

#include "store/change_logs.h"
#include "store/confined_seeks.h"
#include "store/own_records.h"
#include "store/rocks_database.h"
#include "store/rocks_staging.h"
#include "store/rocks_verify.h"
#include "store/snapshot_loans.h"
#include "store/split_keys.h"

namespace colonnade {
namespace {

constexpr size_t kRoomForRecords = 128;
constexpr std::string_view kTimeKey = "time";

class RocksSnapshot final : public Snapshot {
 public:
  // The time is pinned first, so that nothing is pruned that this view should show.
  explicit RocksSnapshot(RocksDatabase& database)
      : database_(database),
        now_(database.timeline().PinNow()),
        view_(database.db().GetSnapshot()) {}
  ~RocksSnapshot() override {
    database_.db().ReleaseSnapshot(view_);
    database_.timeline().Unpin(now_);
  }
  RocksSnapshot(const RocksSnapshot&) = delete;
  RocksSnapshot& operator=(const RocksSnapshot&) = delete;

  Position position() const override { return view_->GetSequenceNumber(); }
  int64_t now() const override { return *now_; }
  const rocksdb::Snapshot* view() const { return view_; }

 private:
  RocksDatabase& database_;
  const Timeline::Pin now_;
  const rocksdb::Snapshot* const view_;
};

rocksdb::ReadOptions ReadAt(const Snapshot* snapshot) {
  rocksdb::ReadOptions options;
  if (snapshot != nullptr) options.snapshot = static_cast<const RocksSnapshot*>(snapshot)->view();
  return options;
}

class RocksCursor final : public StoreCursor {
 public:
  RocksCursor(rocksdb::DB& db, ConfinedSeeks& confined, SpaceId space, const KeyRange& range,
              const Snapshot* snapshot, Store::ScanOptions scan)
      : confined_(confined),
        space_(space),
        forward_(scan.direction == Direction::kForward),
        begin_(SpaceKey(space, range.begin)),
        end_(range.end.empty() ? SpaceKey(space + 1)
                               : SpaceKey(space, std::max(range.begin, range.end))),
        bounds_(begin_, end_),
        options_(ReadAt(snapshot)) {
    options_.iterate_lower_bound = &bounds_.start;
    options_.iterate_upper_bound = &bounds_.limit;
    if (scan.one_pass) {
      options_.fill_cache = false;
      options_.readahead_size = size_t{256} << 10;
    }
    iterator_.reset(db.NewIterator(options_));
  }

  const KeyValue* Next() override {
    if (state_ == State::kOnEntry) [[likely]] {
      forward_ ? iterator_->Next() : iterator_->Prev();
    } else if (state_ == State::kFresh) {
      forward_ ? MoveTo(begin_) : iterator_->SeekToLast();
    }
    return Current();
  }

  const KeyValue* Seek(std::string_view key) override {
    MoveTo(SpaceKey(space_, key));
    return Current();
  }

 private:
  enum class State : uint8_t { kFresh, kOnEntry, kEnded };

  void MoveTo(std::string_view key) {
    iterator_->Seek(key);
    if (iterator_->Valid() || iterator_->status().ok()) return;
    auto start = std::make_unique<const std::string>(std::max<std::string_view>(key, begin_));
    if (auto retried = confined_.Retry(options_, *start)) {
      iterator_ = std::move(retried);
      confined_start_ = std::move(start);
    }
  }

  const KeyValue* Current() {
    if (!iterator_->Valid()) {
      state_ = State::kEnded;
      Check(iterator_->status());
      return nullptr;
    }
    state_ = State::kOnEntry;
    entry_ = {iterator_->key().ToStringView(), iterator_->value().ToStringView()};
    entry_.key.remove_prefix(sizeof(SpaceId));
    return &entry_;
  }

  ConfinedSeeks& confined_;
  const SpaceId space_;
  const bool forward_;
  const std::string begin_;
  const std::string end_;
  const rocksdb::Range bounds_;
  rocksdb::ReadOptions options_;
  std::unique_ptr<const std::string> confined_start_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  State state_ = State::kFresh;
  KeyValue entry_;
};

// Adds `writes` to a batch in RocksDB's form.
void Translate(const WriteBatch& writes, rocksdb::WriteBatch& batch) {
  writes.ForEachWrite(
      [&](SpaceId space, std::string_view key, std::optional<std::string_view> value) {
        const std::string prefix = SpaceKey(space);
        const std::array<rocksdb::Slice, 2> parts = {prefix, key};
        const rocksdb::SliceParts full_key(parts.data(), parts.size());
        const rocksdb::Slice bytes = value.value_or(std::string_view());
        Check(value ? batch.Put(full_key, {&bytes, 1}) : batch.Delete(full_key));
      });
}

class RocksStore final : public Store, public SnapshotLender {
 public:
  RocksStore(const std::filesystem::path& folder, Resources& resources)
      : temp_dir_(resources.temp_dir),
        database_(folder, resources),
        db_(database_.db()),
        logs_(*this, db_.GetLatestSequenceNumber()) {
    if (db_.GetLatestSequenceNumber() == 0) {
      WriteBatch records;
      own_records::PutFormat(records);
      Apply(std::move(records));
    }
    own_records::RequireKnownFormat(*this, folder.native());
    last_space_ = static_cast<SpaceId>(
        own_records::ReadNumber(*this, own_records::kLastSpaceKey).value_or(kRootSpace));
    saved_time_ = static_cast<int64_t>(own_records::ReadNumber(*this, kTimeKey).value_or(0));
    database_.timeline().AdvanceTo(saved_time_);
  }

  SpaceId CreateSpace() override {
    const std::unique_lock turn = TakeTurn();
    WriteBatch records;
    last_space_ = own_records::PutSpaceAfter(last_space_, records);
    Apply(std::move(records));
    return last_space_;
  }

  void DropSpace(SpaceId space) override {
    WriteBatch records;
    own_records::DeleteSpace(space, records);
    const std::string begin = SpaceKey(space);
    const std::string end = SpaceKey(space + 1);
    const rocksdb::Range range(begin, end);
    // Files go first: after a crash in between, the space is still listed, to be dropped again.
    Mend();
    Check(rocksdb::DeleteFilesInRange(&db_, db_.DefaultColumnFamily(), &range.start, &range.limit,
                                      /*include_end=*/false));
    rocksdb::WriteBatch batch;
    Check(batch.DeleteRange(begin, end));
    const std::unique_lock turn = TakeTurn();
    Apply(std::move(records), std::move(batch));
    logs_.Forget(space);
  }

  std::vector<SpaceId> ListSpaces() const override { return own_records::ListSpaces(*this); }

  int64_t ReserveTime(int64_t count) override { return database_.timeline().Reserve(count); }

  std::string Lend(Deadline deadline) override { return lent_.Hold(TakeSnapshot(), deadline); }
  std::shared_ptr<const Snapshot> Borrow(std::string_view ticket) override {
    return lent_.Find(ticket);
  }

  std::shared_ptr<const Snapshot> TakeSnapshot() override {
    return std::make_shared<RocksSnapshot>(database_);
  }

  std::optional<std::string> Get(SpaceId space, std::string_view key,
                                 const Snapshot* snapshot) const override {
    thread_local std::string full_key;  // Spares an allocation.
    full_key.assign(SpaceKey(space)).append(key);
    std::string value;
    const rocksdb::Status status = db_.Get(ReadAt(snapshot), full_key, &value);
    if (status.IsNotFound()) return std::nullopt;
    Check(status);
    return value;
  }

  void MultiGet(SpaceId space, std::span<const std::string_view> keys, const Snapshot* snapshot,
                const Found& found) const override {
    if (keys.size() == 1) {
      if (const auto value = Get(space, keys[0], snapshot)) found(0, *value);
      return;
    }
    ReadKeys(ReadAt(snapshot), space, keys, found);
  }

  void MultiGetOnce(SpaceId space, std::span<const std::string_view> keys,
                    const Found& found) const override {
    rocksdb::ReadOptions options;
    options.fill_cache = false;
    ReadKeys(options, space, keys, found);
  }

  std::unique_ptr<StoreCursor> Scan(SpaceId space, const KeyRange& range, const Snapshot* snapshot,
                                    ScanOptions options) const override {
    return std::make_unique<RocksCursor>(db_, confined_, space, range, snapshot, options);
  }

  bool Write(const WriteBatch& writes, Durability durability) override {
    rocksdb::WriteBatch batch(writes.write_bytes() * 5 / 4 + kRoomForRecords);
    Translate(writes, batch);
    // Other commits wait for this one's sync, which should have little left to do.
    if (durability == Durability::kSynced) Sync();
    const std::unique_lock turn = TakeTurn();
    for (const WriteBatch::Condition& condition : writes.conditions()) {
      if (Get(condition.space, condition.key, nullptr) != condition.value) return false;
    }
    WriteBatch records;
    uint32_t piece = 0;
    for (const auto& [log, keys] : writes.changes()) {
      logs_.Append(log, NextPosition(), piece++, keys, records);
    }
    Apply(std::move(records), std::move(batch), durability);
    return true;
  }

  void Sync() override {
    Mend();
    database_.Sync();
  }

  std::unique_ptr<StagedCommit> Stage() override {
    return StageInFiles(database_, logs_, temp_dir_, [this](const auto& ingest) {
      Mend();
      database_.Flush();  // Other commits wait for the next, which should have little left to do.
      const std::unique_lock turn = TakeTurn();
      Apply({});  // Saves the time, which the staged values may hold.
      database_.Flush();
      ingest(NextPosition());
    });
  }

  void StartLog(SpaceId log) override {
    if (logs_.IsStarted(log)) return;
    const std::lock_guard lock(switch_mutex_);
    const std::unique_lock turn = TakeTurn();
    logs_.Start(log, NextPosition(), [&](WriteBatch records) { Apply(std::move(records)); });
  }

  void StopLog(SpaceId log) override {
    const std::lock_guard lock(switch_mutex_);
    logs_.Stop(log);
  }

  std::unique_ptr<ChangeCursor> Changes(SpaceId log, Position from,
                                        const Snapshot& to) const override {
    return logs_.Changes(log, from, to);
  }

  void TrimLog(SpaceId log, Position position) override { logs_.Trim(log, position); }

  void SetPruner(SpaceId space, Pruner pruner) override {
    database_.SetPruner(space, std::move(pruner));
  }

  void Compact(SpaceId space) override {
    const std::string begin = SpaceKey(space);
    const std::string end = SpaceKey(space + 1);
    const rocksdb::Range range(begin, end);
    rocksdb::CompactRangeOptions options;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    Mend();
    database_.CheckChange(db_.CompactRange(options, &range.start, &range.limit));
  }

  void Verify(const CancelToken& cancel) override { VerifyTableFiles(database_, cancel); }

  SizeEstimate EstimateSize(SpaceId space) const override { return database_.EstimateSize(space); }

  std::vector<std::string> SplitKeys(SpaceId space, size_t parts) const override try {
    const auto forward = Scan(space, {}, nullptr, {});
    const auto reverse = Scan(space, {}, nullptr, {.direction = Direction::kReverse});
    const KeyValue* first = forward->Next();
    const KeyValue* last = reverse->Next();
    if (first == nullptr || last == nullptr || first->key >= last->key) return {};
    return BisectKeys(first->key, last->key, parts, [&](std::string_view key) {
      return database_.EstimateBytes(SpaceKey(space), SpaceKey(space, key));
    });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDamaged) throw;
    return {};  // It may be a neighbour's. If not, the scan meets it too.
  }

 private:
  void ReadKeys(const rocksdb::ReadOptions& options, SpaceId space,
                std::span<const std::string_view> keys, const Found& found) const {
    std::vector<std::string> full_keys;
    full_keys.reserve(keys.size());
    for (const std::string_view key : keys) full_keys.push_back(SpaceKey(space, key));
    const std::vector<rocksdb::Slice> slices(full_keys.begin(), full_keys.end());
    std::vector<rocksdb::PinnableSlice> values(keys.size());
    std::vector<rocksdb::Status> statuses(keys.size());
    db_.MultiGet(options, db_.DefaultColumnFamily(), keys.size(), slices.data(), values.data(),
                 statuses.data(), /*sorted_input=*/true);
    for (size_t i = 0; i < keys.size(); ++i) {
      if (statuses[i].IsNotFound()) continue;
      Check(statuses[i]);
      found(i, values[i].ToStringView());
    }
  }

  std::unique_lock<std::mutex> TakeTurn() {
    std::unique_lock turn(commit_mutex_);
    if (database_.needs_mending()) database_.Mend();
    return turn;
  }

  void Mend() {
    if (database_.needs_mending()) TakeTurn();
  }

  // Both require commit_mutex_.
  Position NextPosition() const { return db_.GetLatestSequenceNumber() + 1; }

  void Apply(WriteBatch records, rocksdb::WriteBatch batch = rocksdb::WriteBatch(),
             Durability durability = Durability::kRelaxed) {
    // Rounded up, so that most of a stream of small commits need not save it.
    constexpr int64_t kStep = 250'000;
    const int64_t time = database_.timeline().latest() / kStep * kStep + kStep - 1;
    if (time > saved_time_) {
      records.Put(own_records::kSpace, kTimeKey, own_records::EncodeNumber(time));
    }
    Translate(records, batch);
    if (batch.Count() > 0) database_.Write(batch, durability);
    saved_time_ = time;
  }

  const std::filesystem::path temp_dir_;
  RocksDatabase database_;
  rocksdb::DB& db_;
  mutable ConfinedSeeks confined_{database_};
  ChangeLogs logs_;
  // Keeps a log from starting while it is being stopped.
  std::mutex switch_mutex_;
  // Orders commits, so that each knows its position beforehand. Not held for a shared sync.
  std::mutex commit_mutex_;
  SpaceId last_space_ = kRootSpace;  // Guarded by commit_mutex_.
  int64_t saved_time_ = 0;           // Guarded by commit_mutex_.
  HeldSnapshots lent_;
};

}  // namespace

std::unique_ptr<Store> OpenRocksStore(const std::filesystem::path& folder, Resources& resources) {
  return std::make_unique<RocksStore>(folder, resources);
}

}  // namespace colonnade
