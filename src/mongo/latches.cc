#include "mongo/latches.h"

#include <utility>

#include "base/sleep.h"
#include "mongo/latch.h"
#include "mongo/layout.h"

namespace colonnade::mongo {
namespace {

// A bell can be missed, as in an election, so the latches are looked at this often anyway.
constexpr std::chrono::milliseconds kListening(1000);
constexpr int64_t kIdleLatchNanos = 60'000'000'000;

}  // namespace

Latches::Latches(const Link& link, Timeline& timeline, Membership& membership,
                 std::function<void(const std::string&)> recover)
    : link_(link),
      timeline_(timeline),
      membership_(membership),
      recover_(std::move(recover)),
      housekeeper_(std::bind_front(&Latches::KeepHouse, this)),
      listener_(std::bind_front(&Latches::Listen, this)),
      reaper_(std::bind_front(&Latches::Reap, this)) {}

Latches::~Latches() {
  housekeeper_.request_stop();
  listener_.request_stop();
  try {
    const Session session = membership_.latest();
    Ring({session});
    link_.ModifyAll(kLatches, One("readers", session), MongoLatch::Leaving(session, timeline_));
  } catch (const Error&) {
    // The session's end frees them.
  }
}

std::shared_ptr<Latch> Latches::Of(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<MongoLatch>& latch = latches_[name];
  if (!latch) latch = std::make_shared<MongoLatch>(*this, name);
  return latch;
}

void Latches::Ring(const std::vector<Session>& sessions) const {
  Bson to = Bson::List();
  for (const Session session : sessions) to.Push(session);
  link_.Run({{"insert", kBells},
             {"documents", Bson::List({One("to", to)})},
             {"writeConcern", One("w", 1)}});
}

bool Latches::TakeFromDead(const std::string& name, Session writer) const {
  if (membership_.Dead({writer}).empty()) return false;
  recover_(name);
  link_.Modify(kLatches, Bson{{"_id", name}, {"writer", writer}}, One("$unset", One("writer", 1)));
  return true;
}

void Latches::Tidy() const {
  std::vector<Session> readers;
  const Bson all = link_.Find(kLatches, Bson());
  for (const Value& latch : Link::Found(all)) {
    if (latch["writer"].exists()) {
      TakeFromDead(std::string(latch["_id"].Bytes()), latch["writer"].Number());
    }
    for (const Value& reader : latch["readers"].Items()) readers.push_back(reader.Number());
  }
  Bson dead = Bson::List();
  for (const Session session : membership_.Dead(std::move(readers))) dead.Push(session);
  link_.ModifyAll(kLatches, One("readers", One("$in", dead)),
                  One("$pullAll", One("readers", dead)));
  link_.DeleteAll(kLatches, Bson{{"writer", One("$exists", false)},
                                 {"readers.0", One("$exists", false)},
                                 {"clock", One("$lt", timeline_.latest() - kIdleLatchNanos)}});
}

void Latches::Listen(const std::stop_token& stop) {
  const Bson options{
      {"tailable", true}, {"awaitData", true}, {"maxAwaitTimeMS", int64_t{kListening.count()}}};
  while (!stop.stop_requested()) {
    const Session session = membership_.latest();
    const Link::Client client(link_);
    const auto bells = client.Collection(kBells);
    const Owned<mongoc_cursor_t, mongoc_cursor_destroy> rung(mongoc_collection_find_with_opts(
        bells.get(), One("to", session).get(), options.get(), nullptr));
    const bson_t* bell = nullptr;
    do {
      mongoc_cursor_next(rung.get(), &bell);
      if (stop.stop_requested()) return;
      HeedWriters();
    } while (mongoc_cursor_more(rung.get()) && session == membership_.latest());
    std::this_thread::sleep_for(kListening / 20);
  }
}

void Latches::HeedWriters() try {
  const Session session = membership_.latest();
  const Bson filter{{"writer", Bson{{"$gt", 0}, {"$ne", session}}}, {"readers", session}};
  const Bson wanted = link_.Find(kLatches, filter, One("_id", 1));
  for (const Value& latch : Link::Found(wanted)) {
    std::static_pointer_cast<MongoLatch>(Of(std::string(latch["_id"].Bytes())))->Revoke();
  }
} catch (const Error&) {
  // If it goes on, the lease runs out too.
}

void Latches::ScheduleChores() {
  const std::scoped_lock lock(mutex_);
  chores_due_ = true;
  wake_.notify_all();
}

void Latches::KeepHouse(const std::stop_token& stop) {
  auto renewal = std::chrono::steady_clock::now() + Membership::kRenewal;
  while (true) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait_until(lock, stop, renewal, [&] { return std::exchange(chores_due_, false); });
    }
    if (stop.stop_requested()) return;
    try {
      if (const auto now = std::chrono::steady_clock::now(); now >= renewal) {
        renewal = now + Membership::kRenewal;
        membership_.Renew();
      }
      DoChores();
    } catch (const Error&) {
      // Those who need the lease report it.
    }
  }
}

void Latches::Reap(const std::stop_token& stop) {
  while (SleepUnlessStopped(stop, Membership::kRenewal)) {
    try {
      membership_.EndExpiredSessions();
    } catch (const Error&) {
      // Whoever waits for such a session reports it.
    }
  }
}

void Latches::DoChores() {
  constexpr size_t kMaxDropped = 50;  // So that the lease is renewed in between.
  std::vector<std::shared_ptr<MongoLatch>> unused;
  std::vector<std::shared_ptr<MongoLatch>> untidy;
  {
    const std::scoped_lock lock(mutex_);
    for (auto place = latches_.begin(); place != latches_.end();) {
      const std::shared_ptr<MongoLatch>& latch = place->second;
      if (latch.use_count() == 1 && latch->IsAbsent()) {
        place = latches_.erase(place);
        continue;
      }
      if (latch->has_chores()) {
        untidy.push_back(latch);
      } else if (latch.use_count() == 1 && unused.size() < kMaxDropped) {
        unused.push_back(latch);
      }
      ++place;
    }
  }
  for (const auto& latch : untidy) latch->DoChores();
  for (const auto& latch : unused) latch->Revoke();
}

}  // namespace colonnade::mongo
