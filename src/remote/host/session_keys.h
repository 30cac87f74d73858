#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "base/access.h"
#include "remote/wire/operations.h"
#include "service/activity.h"

namespace colonnade::remote {

// Lets a client cancel its session's statement from another connection. Thread-safe.
class SessionKeys {
 public:
  // A session's key is good for as long as this lives.
  class Entry {
   public:
    Entry(SessionKeys& keys, std::string user);
    ~Entry();
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    SessionKey key() const { return key_; }

    // Says that `statement` is about to work, and that `number` is the session's latest. Throws
    // kCancelled if a cancel of that has overtaken it.
    void Start(StatementNumber number, const Activity::Statement& statement);

   private:
    friend class SessionKeys;

    SessionKeys& keys_;
    const std::string user_;
    SessionKey key_ = 0;
    // These are guarded by keys_.mutex_.
    StatementNumber latest_ = 0;
    StatementNumber cancelled_ = 0;
    uint64_t activity_id_ = 0;
  };

  explicit SessionKeys(Activity& activity) : activity_(activity) {}

  // Does nothing if the session has ended, is another user's, or has gone on to a later statement.
  void Cancel(SessionKey key, StatementNumber number, const Access& access);

 private:
  Activity& activity_;
  std::mutex mutex_;
  std::map<SessionKey, Entry*> entries_;  // Guarded by mutex_.
};

}  // namespace colonnade::remote
