#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "mongo/link.h"
#include "store/timeline.h"

namespace colonnade::mongo {

// Names one stretch of a node's life. It is live for as long as its document is in `nodes`, which
// anyone may delete once it has expired. MongoDB's clock decides that, and a node only measures
// how long ago it renewed.
using Session = int64_t;

// This node's lease. Thread-safe.
class Membership {
 public:
  static constexpr std::chrono::seconds kRenewal{1};
  // No two live nodes have one slot.
  static constexpr int64_t kSlots = 4096;

  Membership(const Link& link, Timeline& timeline);
  ~Membership();

  // Call it every kRenewal. Starts a new session if the last has ended.
  void Renew();
  // Ends the session, so that others finish what it began.
  void Abandon() { session_ = 0; }

  int64_t slot() const { return slot_; }
  // Whether `session` is this node's, and is sure to be live now.
  bool Holds(Session session) const {
    return std::chrono::steady_clock::now() < sure_until_.load() && session == session_;
  }
  // Perhaps ended, and 0 if that is known.
  Session latest() const { return session_; }
  // Waits until the node is sure of one. Throws kIo.
  Session Current() const;
  // Throws kIo if it is not the current one.
  void Confirm(Session session) const;
  // Makes a transaction depend on the session being live. Throws kIo.
  void Confirm(Session session, Transaction& transaction) const;

  void EndExpiredSessions() const;
  // Does that, and returns those of `sessions` that are not live.
  std::vector<Session> Dead(std::vector<Session> sessions) const;

  void Announce(const std::string& address);
  std::vector<std::string> Addresses() const;
  int64_t OldestPin() const;

 private:
  Bson Renewal(Session session) const;  // Requires mutex_.

  const Link& link_;
  Timeline& timeline_;
  std::atomic<Session> session_ = 0;
  std::atomic<int64_t> slot_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> sure_until_;
  // After MongoDB was away, all leases have expired. The others get time to renew theirs.
  std::atomic<std::chrono::steady_clock::time_point> lenient_until_;
  std::mutex mutex_;  // Held while renewing. Guards the two that follow.
  Session registered_ = 0;
  std::string address_;
};

}  // namespace colonnade::mongo
