#include "mongo/staging.h"

#include <algorithm>
#include <utility>

#include "base/cancel.h"
#include "mongo/change_stream.h"
#include "mongo/writes.h"
#include "store/own_records.h"

namespace colonnade::mongo {
namespace {

constexpr std::string_view kCommitPrefix = "commit";
constexpr std::string_view kAfterCommits = "commiu";
constexpr size_t kFullLotBytes = size_t{2} << 20;
constexpr size_t kFullLotWrites = 80 * kEntriesPerSample;
// Beyond this, the last transaction takes only the spaces that have very few writes. Those include
// the ones that other writers may use meanwhile.
constexpr size_t kMaxLastBytes = size_t{8} << 20;
constexpr size_t kVeryFewBytes = size_t{16} << 10;

std::string CommitKey(int64_t id) {
  return std::string(kCommitPrefix) + own_records::EncodeNumber(id);
}

// Writes to one space.
struct Lot {
  size_t bytes() const { return puts.bytes() + deletes.bytes(); }
  size_t writes() const { return puts.pushed() + deletes.pushed(); }
  bool is_full() const { return bytes() > kFullLotBytes || writes() >= kFullLotWrites; }
  Bson Document(SpaceId space) const {
    return {{"space", int64_t{space}}, {"puts", puts}, {"deletes", deletes}};
  }

  Bson puts = Bson::List();
  Bson deletes = Bson::List();
};

void MakeLot(Transaction& transaction, Value lot, bool is_all_new) {
  (is_all_new ? InsertEntries : PutEntries)(transaction, lot["puts"].Items());
  DeleteEntries(transaction, lot["deletes"].Items());
  NoteChanges(transaction, lot["notes"].Items());
}

void TakeAndMakeLot(Transaction& transaction, Value id, const std::set<SpaceId>& empty_spaces) {
  const Bson taken = transaction.Command(
      {{"findAndModify", kStaged}, {"query", One("_id", id)}, {"remove", true}});
  const Value lot = taken["value"];
  MakeLot(transaction, lot, empty_spaces.contains(static_cast<SpaceId>(lot["space"].Number())));
}

}  // namespace

class PendingCommits::Staging final : public StagedCommit {
 public:
  explicit Staging(PendingCommits& all)
      : all_(all),
        pin_(all.store_.peers()->Pin()),
        commit_{.id = all.store_.NewId(), .session = all.membership_.Current()} {}

  ~Staging() override {
    try {
      if (lots_ > 0 && !is_begun_) all_.link_.DeleteAll(kStaged, One("c", commit_.id));
    } catch (const Error&) {
      // They go with the session.
    }
  }

  void AddPart(const std::function<void(WriteSink&)>& fill) override {
    Part part(*this);
    fill(part);
    for (auto& [space, lot] : part.lots) Keep(space, lot);
  }

  void BreakLog(SpaceId log) override { notes_.Break(log); }

  void Commit() override {
    const std::vector<Bson> last = LastLots();
    if (commit_.spaces.empty()) {
      all_.link_.Transact([&](Transaction& transaction) {
        for (const Bson& lot : last) MakeLot(transaction, lot, /*is_all_new=*/false);
        all_.membership_.Confirm(commit_.session, transaction);
        return true;
      });
      return;
    }
    for (const Bson& lot : last) Save(Bson::CopyOf(lot), /*is_last=*/true);
    std::set<SpaceId> empty;
    for (const SpaceId space : commit_.spaces) {
      if (all_.store_.Scan(space)->Next() == nullptr) empty.insert(space);
    }
    is_begun_ = true;
    try {
      all_.Begin(commit_);
      all_.Finish(commit_.id, empty);
    } catch (const Error& error) {
      // Its latches must not be freed while it is half made.
      all_.membership_.Abandon();
      Fail(error.code(), "{}. The statement may yet take effect, as a whole", error.what());
    }
  }

 private:
  struct Part final : WriteSink {
    explicit Part(Staging& staging) : staging(staging) {}

    void Put(SpaceId space, std::string_view key, std::string_view value) override {
      Lot& lot = lots[space];
      lot.puts.Push(staging.all_.entries_.DocumentOf(space, key, value, lot.puts.pushed()));
      staging.SaveIfFull(space, lot);
    }
    void Delete(SpaceId space, std::string_view key) override {
      lots[space].deletes.Push(EntryId(space, key));
      staging.SaveIfFull(space, lots[space]);
    }
    void RecordChange(SpaceId log, std::string_view key) override {
      const std::scoped_lock lock(staging.mutex_);
      staging.notes_.Record(log, key);
    }

    Staging& staging;
    std::map<SpaceId, Lot> lots;
  };

  void Save(Bson lot, bool is_last) {
    lot.Add("_id", fmt::format("{} {:09}", commit_.id, lots_++)).Add("last", is_last);
    all_.link_.Upsert(kStaged, lot.Add("c", commit_.id).Add("o", commit_.session));
  }

  void SaveEarly(SpaceId space, Lot& lot) {
    Save(std::exchange(lot, {}).Document(space), /*is_last=*/false);
    const std::scoped_lock lock(mutex_);
    commit_.spaces.insert(space);
  }

  void SaveIfFull(SpaceId space, Lot& lot) {
    if (lot.is_full()) SaveEarly(space, lot);
  }

  // Gathers what is left of the parts.
  void Keep(SpaceId space, const Lot& rest) {
    std::unique_lock lock(mutex_);
    Lot& kept = kept_[space];
    for (const Value& document : Value(rest.puts).Items()) kept.puts.Push(document);
    for (const Value& id : Value(rest.deletes).Items()) kept.deletes.Push(id);
    if (!kept.is_full()) return;
    Lot full = std::exchange(kept, {});
    lock.unlock();
    SaveEarly(space, full);
  }

  std::vector<Bson> LastLots() {
    std::vector<Bson> last;
    size_t bytes = 0;
    for (auto& [space, lot] : kept_) {
      if (lot.writes() == 0) continue;
      if (commit_.spaces.contains(space) ||
          (bytes + lot.bytes() > kMaxLastBytes && lot.bytes() > kVeryFewBytes)) {
        SaveEarly(space, lot);
      } else {
        bytes += lot.bytes();
        last.push_back(lot.Document(space));
      }
    }
    for (const Bson& note : notes_.Documents()) last.push_back(One("notes", Bson::List({note})));
    return last;
  }

  PendingCommits& all_;
  const std::shared_ptr<const void> pin_;
  std::atomic<int64_t> lots_ = 0;
  bool is_begun_ = false;
  std::mutex mutex_;  // Guards the rest, until Commit.
  PendingCommit commit_;
  std::map<SpaceId, Lot> kept_;
  ChangeNotes notes_;
};

std::optional<Position> PendingCommits::List::PositionFor(SpaceId space) const {
  for (const PendingCommit& commit : commits) {
    if (commit.spaces.contains(space)) return commit.before;
  }
  return std::nullopt;
}

PendingCommits::PendingCommits(Store& store, const Entries& entries, Membership& membership,
                               ThreadPool& pool)
    : store_(store),
      entries_(entries),
      link_(entries.link()),
      membership_(membership),
      pool_(pool),
      copy_(store, own_records::kSpace, "pending", [this](const Snapshot* at) {
        auto list = std::make_shared<const List>(Read(at));
        const std::scoped_lock lock(mutex_);
        list_ = std::move(list);
      }) {}

PendingCommits::List PendingCommits::Read(const Snapshot* at) const {
  List list{.true_from = at->position()};
  const auto records = store_.Scan(own_records::kSpace,
                                   {std::string(kCommitPrefix), std::string(kAfterCommits)}, at);
  while (const KeyValue* record = records->Next()) {
    ByteReader in(record->value);
    PendingCommit& commit = list.commits.emplace_back(
        static_cast<int64_t>(ByteReader(record->key.substr(kCommitPrefix.size())).BigEndian()));
    commit.session = static_cast<Session>(in.Varint());
    commit.before = in.Varint();
    while (!in.done()) commit.spaces.insert(static_cast<SpaceId>(in.Varint()));
  }
  return list;
}

std::shared_ptr<const PendingCommits::List> PendingCommits::Now() {
  copy_.Refresh();
  const std::scoped_lock lock(mutex_);
  return list_;
}

std::shared_ptr<const PendingCommits::List> PendingCommits::At(const Snapshot& snapshot) {
  std::shared_ptr<const List> list = Now();
  return list->true_from <= snapshot.position() ? list
                                                : std::make_shared<const List>(Read(&snapshot));
}

std::unique_ptr<StagedCommit> PendingCommits::Stage() { return std::make_unique<Staging>(*this); }

// The copy is not told of the change, and so reads it as it would a peer's.
void PendingCommits::ChangeList(WriteBatch batch, const std::function<void(Transaction&)>& more) {
  const KeptCopy::Turn turn(copy_, CancelToken());
  copy_.Stamp(batch);
  if (!ApplyBatch(entries_, batch, more)) Fail(ErrorCode::kIo, "This node has lost its lease");
}

void PendingCommits::Begin(PendingCommit commit) {
  commit.before = store_.TakeSnapshot()->position();
  std::string record;
  AppendVarint(record, commit.session);
  AppendVarint(record, commit.before);
  for (const SpaceId space : commit.spaces) AppendVarint(record, space);
  WriteBatch batch;
  batch.Put(own_records::kSpace, CommitKey(commit.id), record);
  ChangeList(std::move(batch),
             [&](Transaction& transaction) { membership_.Confirm(commit.session, transaction); });
}

void PendingCommits::Finish(int64_t id, const std::set<SpaceId>& empty_spaces) {
  const auto list = [&](bool last) {
    return link_.Find(kStaged, Bson{{"c", id}, {"last", last}}, One("_id", 1));
  };
  while (true) {
    const Bson listed = list(false);
    const std::vector<Value> lots = Link::Found(listed);
    if (lots.empty()) break;
    pool_.ForEach(lots.size(), [&](size_t i, size_t /*worker*/) {
      link_.Transact([&](Transaction& transaction) {
        TakeAndMakeLot(transaction, lots[i]["_id"], empty_spaces);
        return true;
      });
    });
  }
  const Bson last = list(true);
  WriteBatch batch;
  batch.Delete(own_records::kSpace, CommitKey(id));
  ChangeList(std::move(batch), [&](Transaction& transaction) {
    for (const Value& lot : Link::Found(last)) TakeAndMakeLot(transaction, lot["_id"], {});
  });
}

void PendingCommits::Recover() {
  for (const PendingCommit& commit : Read(store_.TakeSnapshot().get()).commits) {
    if (!membership_.Dead({commit.session}).empty()) Finish(commit.id, {});
  }
}

void PendingCommits::RemoveAbandoned() {
  const Bson reply = link_.Run({{"distinct", kStaged}, {"key", "o"}});
  std::vector<Session> owners;
  for (const Value& owner : reply["values"].Items()) owners.push_back(owner.Number());
  if (owners.empty()) return;
  // A dead session begins no commit, so in this order none is missed.
  const std::vector<Session> dead = membership_.Dead(std::move(owners));
  Recover();
  for (const Session session : dead) link_.DeleteAll(kStaged, One("o", session));
}

}  // namespace colonnade::mongo
