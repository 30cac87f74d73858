#include "hiveserver2/sessions.h"

#include "base/error.h"
#include "base/random_bytes.h"

// Closing an operation waits for it to stop, so what is closed is destroyed after the lock has
// gone.
namespace colonnade::hive {
namespace {

constexpr size_t kMaxOperations = 256;
constexpr size_t kSecretBytes = 16;
// Nothing says when an HTTP client has gone.
constexpr std::chrono::minutes kHttpIdleTime = std::chrono::hours(24);
constexpr std::chrono::minutes kHttpIdleTimeWhenFull(15);

}  // namespace

void Session::MakeRoom() {
  decltype(operations_)::node_type closed;
  const std::scoped_lock lock(mutex_);
  if (operations_.size() < kMaxOperations) return;
  const auto spent =
      std::ranges::find_if(operations_, [](const auto& entry) { return entry.second->IsSpent(); });
  if (spent == operations_.end()) {
    Fail(ErrorCode::kLimit, "The session has {} unread results. Close some of them",
         kMaxOperations);
  }
  closed = operations_.extract(spent);
}

std::string Session::Add(std::shared_ptr<Operation> operation) {
  const std::scoped_lock lock(mutex_);
  std::string id = fmt::format("{:016x}", ++last_number_);
  operations_.emplace(id, std::move(operation));
  return id;
}

std::shared_ptr<Operation> Session::Find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = operations_.find(id);
  if (found == operations_.end()) {
    Fail(ErrorCode::kNotFound, "Invalid OperationHandle: the operation has been closed");
  }
  return found->second;
}

void Session::Close(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto closed = operations_.extract(id);
  lock.unlock();
  // Another thread may be waiting for its rows.
  if (closed) closed.mapped()->Cancel();
}

Sessions::Sessions(Service& service)
    : limit_(service.limits().sessions),
      rewind_budget_(static_cast<int64_t>(service.instance().resources().query_bytes() / 8)) {
  service.metrics().AddGauge("hive_sessions", "Open HiveServer2 sessions.", [this] {
    const std::scoped_lock lock(mutex_);
    return entries_.size();
  });
}

std::string Sessions::Add(std::shared_ptr<Session> session) {
  const auto now = std::chrono::steady_clock::now();
  CloseIf([&](const Entry& entry) {
    return entry.session->connection() == nullptr &&
           now - entry.last_used >
               (entries_.size() < limit_ ? kHttpIdleTime : kHttpIdleTimeWhenFull);
  });
  std::string secret = RandomBytes(kSecretBytes);
  const std::scoped_lock lock(mutex_);
  if (entries_.size() >= limit_) {
    Fail(ErrorCode::kLimit, "The server is at its limit of {} sessions. Close some", limit_);
  }
  entries_.emplace(secret, Entry{std::move(session), now});
  return secret;
}

std::shared_ptr<Session> Sessions::Find(const std::string& secret) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(secret);
  if (found == entries_.end()) {
    Fail(ErrorCode::kNotFound, "Invalid SessionHandle: the session has been closed");
  }
  found->second.last_used = std::chrono::steady_clock::now();
  return found->second.session;
}

void Sessions::Close(const std::string& secret) {
  decltype(entries_)::node_type closed;
  const std::scoped_lock lock(mutex_);
  closed = entries_.extract(secret);
}

void Sessions::CloseAllOf(const net::Connection& connection) {
  CloseIf([&](const Entry& entry) { return entry.session->connection() == &connection; });
}

void Sessions::CloseIf(const std::function<bool(const Entry&)>& is_over) {
  decltype(entries_) closed;
  const std::scoped_lock lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (is_over(entry->second)) closed.insert(entries_.extract(entry));
  }
}

}  // namespace colonnade::hive
