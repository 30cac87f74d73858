#include "mongo/latch.h"

#include <algorithm>
#include <thread>

#include "base/cancel.h"
#include "mongo/layout.h"

namespace colonnade::mongo {
namespace {

constexpr std::chrono::milliseconds kLongestPause(20);

// For polling MongoDB, more slowly as time passes.
class Pauses {
 public:
  // Returns true now and then, when it is worth asking whether the holder is dead.
  bool Wait() {
    constexpr int kPausesForALook = 16;
    std::this_thread::sleep_for(std::min(kLongestPause, std::chrono::milliseconds(++count_)));
    return count_ % kPausesForALook == 0;
  }

 private:
  int count_ = 0;
};

}  // namespace

class MongoLatch::SharedHold final : public Hold {
 public:
  SharedHold(std::shared_ptr<MongoLatch> latch, Session session)
      : latch_(std::move(latch)), session_(session) {}
  ~SharedHold() override { latch_->EndUse(); }

  void Confirm() const override { latch_->all_.membership_.Confirm(session_); }

 private:
  const std::shared_ptr<MongoLatch> latch_;
  const Session session_;
};

class MongoLatch::SoleHold final : public Hold {
 public:
  SoleHold(std::shared_ptr<MongoLatch> latch, Session session)
      : latch_(std::move(latch)), session_(session), pin_(latch_->all_.timeline_.PinNow()) {}
  ~SoleHold() override {
    latch_->Unlock(session_);
    latch_->all_.timeline_.Unpin(pin_);
  }

  void Confirm() const override { latch_->all_.membership_.Confirm(session_); }

 private:
  const std::shared_ptr<MongoLatch> latch_;
  const Session session_;
  const Timeline::Pin pin_;
};

Bson MongoLatch::Leaving(Session session, const Timeline& timeline) {
  return {{"$pull", One("readers", session)}, {"$max", One("clock", timeline.latest())}};
}

Bson MongoLatch::Read() const {
  return Bson::CopyOf(all_.link_.Find(kLatches, One("_id", name_))["cursor"]["firstBatch"]["0"]);
}

void MongoLatch::FreeIfWriterIsDead() const {
  if (const Session writer = Read()["writer"].Number()) all_.TakeFromDead(name_, writer);
}

std::unique_ptr<Latch::Hold> MongoLatch::Lock(const CancelToken& cancel) {
  while (true) {
    const Session session = all_.membership_.Current();
    AwaitLocalTurn(cancel);
    auto hold = std::make_unique<SoleHold>(shared_from_this(), session);
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return users_ == 0; });
    }
    EnterAsWriter(session, cancel);
    if (all_.membership_.Current() == session) return hold;
  }
}

void MongoLatch::AwaitLocalTurn(const CancelToken& cancel) {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, kLongestPause, [&] { return !locked_; })) {
    cancel.ThrowIfCancelled();
  }
  locked_ = true;
  tenure_ = 0;
}

void MongoLatch::EnterAsWriter(Session session, const CancelToken& cancel) {
  const Bson unlocked{
      {"_id", name_},
      {"$or", Bson::List({One("writer", One("$exists", false)), One("writer", session)})}};
  for (Pauses pauses;;) {
    std::unique_lock asking(asking_);
    std::optional<Bson> latch = all_.link_.Modify(
        kLatches, unlocked, One("$set", One("writer", session)), Link::IfAbsent::kInsert);
    asking.unlock();
    if (latch) return AwaitReaders(session, *std::move(latch), cancel);
    cancel.ThrowIfCancelled();
    if (pauses.Wait()) FreeIfWriterIsDead();
  }
}

void MongoLatch::AwaitReaders(Session session, Bson latch, const CancelToken& cancel) {
  Pauses pauses;
  for (bool rung = false; latch["writer"].Number() == session || !rung; rung = true) {
    std::vector<Session> others;
    for (const Value& reader : latch["readers"].Items()) others.push_back(reader.Number());
    std::erase(others, session);
    if (others.empty()) break;
    if (!rung) all_.Ring(others);
    cancel.ThrowIfCancelled();
    if (pauses.Wait()) {
      for (const Session dead : all_.membership_.Dead(others)) {
        all_.link_.Modify(kLatches, One("_id", name_), Leaving(dead, all_.timeline_));
      }
    }
    // By a write, since a read may lag just after an election.
    latch = all_.link_
                .Modify(kLatches, One("_id", name_), One("$max", One("clock", int64_t{0})),
                        Link::IfAbsent::kInsert)
                .value();
  }
  all_.timeline_.Witness(latch["clock"].Number());
}

void MongoLatch::Unlock(Session session) {
  const std::scoped_lock asking(asking_);
  std::unique_lock lock(mutex_);
  const bool stays = is_ever_shared_;
  lock.unlock();
  bool was_writer = false;
  try {
    Bson update{{"$unset", One("writer", 1)}, {"$max", One("clock", all_.timeline_.latest())}};
    if (stays) update.Add("$addToSet", One("readers", session));
    // The latch of a session that has ended is left for whoever finishes its commits.
    was_writer = session == all_.membership_.latest() &&
                 all_.link_.Modify(kLatches, Bson{{"_id", name_}, {"writer", session}}, update);
  } catch (const Error&) {
    // The chores try again.
  }
  lock.lock();
  locked_ = false;
  has_chores_ = !was_writer;
  if (was_writer && stays) StartTenure(session);
  changed_.notify_all();
}

void MongoLatch::StartTenure(Session session) {
  tenant_ = session;
  tenure_ = ++tenures_;
}

std::unique_ptr<Latch::Hold> MongoLatch::Share() {
  for (Pauses pauses;;) {
    const Session session = all_.membership_.Current();
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !locked_; });
      if (tenure_ != 0 && tenant_ == session) {
        ++users_;
        return std::make_unique<SharedHold>(shared_from_this(), session);
      }
    }
    std::unique_lock asking(asking_);
    if (TryToJoin(session)) continue;
    asking.unlock();
    if (pauses.Wait()) FreeIfWriterIsDead();
  }
}

uint64_t MongoLatch::Tenure() {
  const auto held = [&] {
    const uint64_t tenure = tenure_;
    return all_.membership_.Holds(tenant_) && tenure == tenure_ ? tenure : 0;
  };
  if (const uint64_t tenure = held()) return tenure;
  const Session session = all_.membership_.latest();
  const std::unique_lock asking(asking_, std::try_to_lock);
  const auto now = std::chrono::steady_clock::now();
  if (!asking || now < next_try_ || !all_.membership_.Holds(session)) return 0;
  if (!TryToJoin(session)) next_try_ = now + kLongestPause;
  return held();
}

bool MongoLatch::TryToJoin(Session session) {
  std::unique_lock lock(mutex_);
  is_ever_shared_ = true;
  if (locked_) return false;
  if (tenure_ != 0 && tenant_ == session) return true;
  // Until it is known whether this took effect.
  const bool had_chores = has_chores_.exchange(true);
  lock.unlock();
  const std::optional<Bson> latch =
      all_.link_.Modify(kLatches, Bson{{"_id", name_}, {"writer", One("$exists", false)}},
                        One("$addToSet", One("readers", session)), Link::IfAbsent::kInsert);
  if (latch) all_.timeline_.Witness((*latch)["clock"].Number());
  lock.lock();
  has_chores_ = had_chores && !latch;
  if (latch && !locked_) StartTenure(session);
  return latch.has_value();
}

void MongoLatch::EndUse() {
  std::unique_lock lock(mutex_);
  if (--users_ > 0) return;
  if (locked_) changed_.notify_all();
  lock.unlock();
  if (has_chores_) all_.ScheduleChores();
}

void MongoLatch::Revoke() {
  const std::scoped_lock asking(asking_);
  {
    const std::scoped_lock lock(mutex_);
    tenure_ = 0;
    has_chores_ = true;
  }
  Leave();
}

void MongoLatch::DoChores() {
  const std::scoped_lock asking(asking_);
  if (has_chores_) Leave();
}

void MongoLatch::Leave() {
  std::unique_lock lock(mutex_);
  if (users_ > 0) return;
  tenure_ = 0;
  const bool is_locked = locked_;
  lock.unlock();
  const Session session = all_.membership_.latest();
  const std::optional<Bson> latch =
      all_.link_.Modify(kLatches, One("_id", name_), Leaving(session, all_.timeline_));
  if (latch && !is_locked && (*latch)["writer"].Number() == session) {
    all_.link_.Modify(kLatches, Bson{{"_id", name_}, {"writer", session}},
                      One("$unset", One("writer", 1)));
  }
  lock.lock();
  tenant_ = 0;
  has_chores_ = false;
}

bool MongoLatch::IsAbsent() {
  const std::scoped_lock lock(mutex_);
  return tenant_ == 0 && !has_chores_;
}

}  // namespace colonnade::mongo
