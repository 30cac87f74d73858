// layout.h has the collections. Beside the records of own_records.h and staging.h, space 0 has
// "log" id while that log is started: the position up to which it is trimmed.

#include "mongo/mongo_store.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "mongo/change_stream.h"
#include "mongo/cluster_time.h"
#include "mongo/latches.h"
#include "mongo/sizes.h"
#include "mongo/staging.h"
#include "mongo/writes.h"
#include "store/amendments.h"
#include "store/own_records.h"
#include "store/snapshot_loans.h"

namespace colonnade {
namespace mongo {
namespace {

// How far the nodes' clocks may differ.
constexpr int64_t kMaxSkewNanos = 1'000'000'000;

std::string LogKey(SpaceId log) { return "log" + own_records::EncodeNumber(log); }

class TimePin {
 public:
  explicit TimePin(Timeline& timeline) : timeline_(timeline), pin_(timeline.PinNow()) {}
  ~TimePin() { timeline_.Unpin(pin_); }
  TimePin(const TimePin&) = delete;
  TimePin& operator=(const TimePin&) = delete;

  int64_t time() const { return *pin_; }

 private:
  Timeline& timeline_;
  const Timeline::Pin pin_;
};

class MongoSnapshot final : public Snapshot {
 public:
  MongoSnapshot(Timeline& timeline, ClusterTime& time)
      : pin_(timeline), now_(pin_.time()), position_(time.Advance()) {}
  // One that was taken earlier, perhaps by a peer.
  MongoSnapshot(Timeline& timeline, int64_t now, Position position)
      : pin_(timeline), now_(now), position_(position) {}

  Position position() const override { return position_; }
  int64_t now() const override { return now_; }

  View ViewOf(SpaceId space, PendingCommits& pending) const {
    if (space == own_records::kSpace) return View::At(position_);
    const std::scoped_lock lock(mutex_);
    if (!pending_) pending_ = pending.At(*this);
    return View::At(pending_->PositionFor(space).value_or(position_));
  }

 private:
  const TimePin pin_;
  const int64_t now_;
  const Position position_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const PendingCommits::List> pending_;  // Guarded by mutex_.
};

// Leases need none of this, but expiry and automatic timestamps do.
void RequireTrueClock(const Link& link) {
  const int64_t before = SystemNanos();
  const int64_t theirs = link.RunAsAdmin(One("hello", 1))["localTime"].Number() * 1'000'000;
  if (theirs < before - kMaxSkewNanos || theirs > SystemNanos() + kMaxSkewNanos) {
    Fail(ErrorCode::kInvalid, "This machine's clock is {:.1f} s from MongoDB's. Set both by NTP",
         static_cast<double>(std::abs(theirs - before)) / 1e9);
  }
}

Settings Join(Link& link, const std::function<std::string()>& storage) {
  RequireTrueClock(link);
  link.set_patient(true);
  return OpenLayout(link, storage);
}

class MongoStore final : public Store, public SnapshotLender, public Amender, private Peers {
 public:
  MongoStore(const std::string& url, const std::function<std::string()>& storage,
             Resources& resources)
      : link_(url),
        settings_(Join(link_, storage)),
        timeline_(resources.clock),
        pending_(*this, entries_, membership_, resources.pool) {
    timeline_.AdvanceTo(settings_.clock);
    if (!settings_.is_whole) {
      WriteBatch first;
      own_records::PutFormat(first);
      Write(first, Durability::kSynced);
      MarkWhole(link_);
    }
    own_records::RequireKnownFormat(*this,
                                    fmt::format("MongoDB's database `{}`", link_.database()));
    if (!pending_.Now()->commits.empty()) pending_.Recover();
  }

  ~MongoStore() override {
    link_.set_patient(false);
    try {
      SaveClock(link_, timeline_.latest());
    } catch (const Error&) {
      // Each entry has its own time.
    }
  }

  const std::string& storage() const { return settings_.storage; }
  Peers* peers() const override { return const_cast<MongoStore*>(this); }

  SpaceId CreateSpace() override {
    while (true) {
      std::optional<std::string> last =
          Get(own_records::kSpace, own_records::kLastSpaceKey, nullptr);
      WriteBatch records;
      const SpaceId space = own_records::PutSpaceAfter(
          last ? static_cast<SpaceId>(ByteReader(*last).BigEndian()) : kRootSpace, records);
      records.Expect(own_records::kSpace, std::string(own_records::kLastSpaceKey), std::move(last));
      if (Write(records, Durability::kSynced)) return space;
    }
  }

  void DropSpace(SpaceId space) override {
    WriteBatch records;
    own_records::DeleteSpace(space, records);
    records.Delete(own_records::kSpace, LogKey(space));
    entries_.DeleteSpace(space);
    Write(records, Durability::kSynced);
  }

  std::vector<SpaceId> ListSpaces() const override { return own_records::ListSpaces(*this); }

  int64_t ReserveTime(int64_t count) override { return timeline_.Reserve(count); }

  int64_t NewId() override {
    constexpr int64_t kSlots = Membership::kSlots;
    const int64_t now = TimePin(timeline_).time();
    const std::scoped_lock lock(mutex_);
    last_id_step_ = std::max(last_id_step_, now / kSlots) + 1;
    return last_id_step_ * kSlots + membership_.slot();
  }

  std::shared_ptr<const Snapshot> TakeSnapshot() override { return NewSnapshot(); }

  // MongoDB keeps its history for a set time whoever reads it, so nothing is held.
  std::string Lend(Deadline /*deadline*/) override {
    const auto snapshot = NewSnapshot();
    return own_records::EncodeNumber(snapshot->now()) +
           own_records::EncodeNumber(snapshot->position());
  }

  std::shared_ptr<const Snapshot> Borrow(std::string_view ticket) override {
    // This node's router may not have heard of so late a time.
    time_.Advance();
    ByteReader numbers(ticket);
    const auto now = static_cast<int64_t>(numbers.BigEndian());
    return std::make_shared<MongoSnapshot>(timeline_, now, numbers.BigEndian());
  }

  std::optional<std::string> Get(SpaceId space, std::string_view key,
                                 const Snapshot* snapshot) const override {
    if (snapshot != nullptr) return entries_.Get(space, key, ViewOf(space, snapshot));
    const auto pending = [&] { return space == own_records::kSpace ? nullptr : pending_.Now(); };
    const auto before = pending();
    if (time_.PrimariesStand() && !(before && before->PositionFor(space))) {
      std::optional<std::string> value = entries_.Get(space, key, View::Committed());
      if (time_.PrimariesStand() && pending() == before) return value;
    }
    return Get(space, key, NewSnapshot().get());
  }

  void MultiGet(SpaceId space, std::span<const std::string_view> keys, const Snapshot* snapshot,
                const Found& found) const override {
    entries_.MultiGet(space, keys, ViewOf(space, snapshot), found);
  }

  std::unique_ptr<StoreCursor> Scan(SpaceId space, const KeyRange& range, const Snapshot* snapshot,
                                    ScanOptions options) const override {
    return entries_.Scan(space, range, ViewOf(space, snapshot), options);
  }

  bool Write(const WriteBatch& batch, Durability /*durability*/) override {
    if (batch.write_bytes() > 0) {
      const TimePin for_pieces(timeline_);
      return ApplyBatch(entries_, batch);
    }
    const auto snapshot = batch.conditions().size() > 1 ? NewSnapshot() : nullptr;
    return std::ranges::all_of(batch.conditions(), [&](const WriteBatch::Condition& condition) {
      return Get(condition.space, condition.key, snapshot.get()) == condition.value;
    });
  }

  bool Amend(SpaceId space, std::string_view key, std::string_view amendment, int64_t time,
             SpaceId log) override {
    return AmendEntry(entries_, space, key, amendment, time, log);
  }

  void Sync() override {}
  std::unique_ptr<StagedCommit> Stage() override { return pending_.Stage(); }

  void StartLog(SpaceId log) override {
    if (const std::scoped_lock lock(mutex_); started_logs_.contains(log)) return;
    if (!FloorOf(log)) SetFloor(log, std::nullopt, time_.Advance());
    const std::scoped_lock lock(mutex_);
    started_logs_.insert(log);
  }

  void StopLog(SpaceId log) override {
    WriteBatch records;
    records.Delete(own_records::kSpace, LogKey(log));
    Write(records, Durability::kSynced);
    const std::scoped_lock lock(mutex_);
    started_logs_.erase(log);
  }

  std::unique_ptr<ChangeCursor> Changes(SpaceId log, Position from,
                                        const Snapshot& to) const override {
    // First, since a shard that is behind the snapshot would otherwise write a note of its own.
    time_.Advance();
    const std::optional<Position> floor = FloorOf(log, &to);
    if (!floor || from < *floor || from > to.position()) return nullptr;
    for (const auto deadline = std::chrono::steady_clock::now() + kPatience;; time_.Advance()) {
      try {
        return ReadChanges(link_, log, from, to.position());
      } catch (const ServerError& error) {
        if (!error.is_passing() || std::chrono::steady_clock::now() > deadline) throw;
      }
    }
  }

  void TrimLog(SpaceId log, Position position) override {
    if (const auto floor = FloorOf(log); floor && *floor < position) SetFloor(log, floor, position);
  }

  void SetPruner(SpaceId space, Pruner pruner) override {
    const std::scoped_lock lock(mutex_);
    pruners_[space] = std::move(pruner);
    if (!pruners_[space]) pruners_.erase(space);
  }

  // An entry that is written meanwhile is left for the next time, with its neighbours.
  void Compact(SpaceId space) override {
    constexpr size_t kEntriesAtOnce = 256;
    std::unique_lock lock(mutex_);
    const Pruner prune = pruners_.contains(space) ? pruners_[space] : nullptr;
    lock.unlock();
    if (!prune) return;
    const int64_t time = timeline_.Horizon();
    WriteBatch batch;
    const auto entries = entries_.Scan(space, {}, View::Committed(), {.one_pass = true});
    while (const KeyValue* entry = entries->Next()) {
      const std::optional<std::string> pruned = prune(entry->value, time);
      if (!pruned) continue;
      batch.Expect(space, std::string(entry->key), std::string(entry->value));
      pruned->empty() ? batch.Delete(space, entry->key) : batch.Put(space, entry->key, *pruned);
      if (batch.conditions().size() == kEntriesAtOnce) {
        Write(std::exchange(batch, {}), Durability::kSynced);
      }
    }
    Write(batch, Durability::kSynced);
  }

  // MongoDB checks its own pages whenever it reads them.
  void Verify(const CancelToken& /*cancel*/) override {}

  SizeEstimate EstimateSize(SpaceId space) const override { return EstimateSpace(link_, space); }
  std::vector<std::string> SplitKeys(SpaceId space, size_t parts) const override {
    return CutSpace(link_, space, parts);
  }

 private:
  const std::string& identity() const override { return settings_.identity; }
  const std::string& secret() const override { return settings_.secret; }
  std::shared_ptr<Latch> LatchOf(const std::string& name) override { return latches_.Of(name); }
  void Announce(const std::string& address) override { membership_.Announce(address); }
  std::vector<std::string> Addresses() const override { return membership_.Addresses(); }
  std::shared_ptr<const void> Pin() override { return std::make_shared<TimePin>(timeline_); }
  int64_t OldestPin() const override { return membership_.OldestPin() - 2 * kMaxSkewNanos; }

  void Tidy() override {
    pending_.RemoveAbandoned();
    latches_.Tidy();
    entries_.RemoveLoosePieces(OldestPin());
  }

  std::shared_ptr<const Snapshot> NewSnapshot() const {
    return std::make_shared<MongoSnapshot>(timeline_, time_);
  }

  View ViewOf(SpaceId space, const Snapshot* snapshot) const {
    if (snapshot == nullptr) return View::Latest();
    return static_cast<const MongoSnapshot*>(snapshot)->ViewOf(space, pending_);
  }

  std::optional<Position> FloorOf(SpaceId log, const Snapshot* at = nullptr) const {
    const std::optional<std::string> bytes = Get(own_records::kSpace, LogKey(log), at);
    return bytes ? std::optional(ByteReader(*bytes).BigEndian()) : std::nullopt;
  }

  void SetFloor(SpaceId log, std::optional<Position> from, Position to) {
    WriteBatch records;
    records.Expect(own_records::kSpace, LogKey(log),
                   from ? std::optional(own_records::EncodeNumber(*from)) : std::nullopt);
    records.Put(own_records::kSpace, LogKey(log), own_records::EncodeNumber(to));
    Write(records, Durability::kSynced);
  }

  Link link_;
  const Settings settings_;
  mutable Timeline timeline_;
  mutable ClusterTime time_{link_};
  const Entries entries_{link_, timeline_, *this};
  Membership membership_{link_, timeline_};
  Latches latches_{link_, timeline_, membership_,
                   [this](const std::string& latch) { pending_.RecoverFor(latch); }};
  mutable PendingCommits pending_;
  std::mutex mutex_;  // Guards the rest.
  int64_t last_id_step_ = 0;
  std::set<SpaceId> started_logs_;
  std::map<SpaceId, Pruner> pruners_;
};

}  // namespace
}  // namespace mongo

OpenedMongoStore OpenMongoStore(const std::string& url, const std::function<std::string()>& storage,
                                Resources& resources) {
  auto store = std::make_unique<mongo::MongoStore>(url, storage, resources);
  std::string kept = store->storage();
  return {std::move(store), std::move(kept)};
}

}  // namespace colonnade
