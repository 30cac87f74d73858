#include "remote/host/session_keys.h"

#include <algorithm>
#include <random>
#include <utility>

#include "base/error.h"

namespace colonnade::remote {

SessionKeys::Entry::Entry(SessionKeys& keys, std::string user)
    : keys_(keys), user_(std::move(user)) {
  std::random_device device;
  const std::scoped_lock lock(keys_.mutex_);
  do {
    key_ = std::uniform_int_distribution<SessionKey>()(device);
  } while (!keys_.entries_.emplace(key_, this).second);
}

SessionKeys::Entry::~Entry() {
  const std::scoped_lock lock(keys_.mutex_);
  keys_.entries_.erase(key_);
}

void SessionKeys::Entry::Start(StatementNumber number, const Activity::Statement& statement) {
  const std::scoped_lock lock(keys_.mutex_);
  if (number <= cancelled_) Fail(ErrorCode::kCancelled, "Cancelled");
  latest_ = number;
  activity_id_ = statement.id();
}

void SessionKeys::Cancel(SessionKey key, StatementNumber number, const Access& access) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end() || found->second->user_ != access.user) return;
  Entry& entry = *found->second;
  entry.cancelled_ = std::max(entry.cancelled_, number);
  if (number != entry.latest_) return;
  try {
    activity_.Kill(entry.activity_id_, access);
  } catch (const Error&) {
    // It has finished.
  }
}

}  // namespace colonnade::remote
