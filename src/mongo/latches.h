#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "mongo/membership.h"
#include "store/peers.h"

namespace colonnade::mongo {

class MongoLatch;

// A node's latches, and the threads that renew its lease and give up its shares. Thread-safe.
//
// A latch's document lists the sessions that have a share, and none joins while it has a writer. A
// writer enters itself, rings those sessions' bell, and waits until each has left or is dead. All
// who leave raise the document's clock to their own, and all who enter adopt it.
class Latches {
 public:
  // `recover` is given the name of a latch before that is taken from a dead session.
  Latches(const Link& link, Timeline& timeline, Membership& membership,
          std::function<void(const std::string&)> recover);
  ~Latches();

  std::shared_ptr<Latch> Of(const std::string& name);
  // Frees the latches of dead sessions, and removes those that nobody has.
  void Tidy() const;

 private:
  friend class MongoLatch;

  void Ring(const std::vector<Session>& sessions) const;
  // Returns whether `writer` was dead, and so has the latch no more.
  bool TakeFromDead(const std::string& name, Session writer) const;
  void ScheduleChores();

  void Listen(const std::stop_token& stop);
  void HeedWriters();
  void KeepHouse(const std::stop_token& stop);
  void DoChores();
  void Reap(const std::stop_token& stop);

  const Link& link_;
  Timeline& timeline_;
  Membership& membership_;
  const std::function<void(const std::string&)> recover_;
  std::mutex mutex_;  // Guards the two that follow.
  std::map<std::string, std::shared_ptr<MongoLatch>, std::less<>> latches_;
  bool chores_due_ = false;
  std::condition_variable_any wake_;
  std::jthread housekeeper_;
  std::jthread listener_;
  std::jthread reaper_;  // Its own, since a shard that is away holds it up.
};

}  // namespace colonnade::mongo
