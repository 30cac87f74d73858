#include "mongo/membership.h"

#include <algorithm>
#include <thread>

#include "base/coding.h"
#include "base/random_bytes.h"
#include "mongo/layout.h"
#include "mongo/transaction.h"

namespace colonnade::mongo {
namespace {

constexpr std::chrono::milliseconds kLease(6000);
// For clocks that run at different rates, and for that of a new primary.
constexpr std::chrono::milliseconds kLeaseMargin(1000);
constexpr std::chrono::milliseconds kLeasePoll(20);

int64_t RandomPositive() {
  return static_cast<int64_t>(ByteReader(RandomBytes(sizeof(int64_t))).BigEndian() >> 1 | 1);
}

Bson ExpiryIs(const char* comparison) {
  return One("$expr", One(comparison, Bson::List({"$expires", "$$NOW"})));
}

[[noreturn]] void FailWithoutLease() {
  Fail(ErrorCode::kIo,
       "This node was out of touch with the cluster for too long. What it was doing may or may not "
       "have taken effect");
}

}  // namespace

Membership::Membership(const Link& link, Timeline& timeline) : link_(link), timeline_(timeline) {
  Renew();
}

Membership::~Membership() {
  try {
    link_.DeleteAll(kNodes, One("session", registered_));
  } catch (const Error&) {
    // It expires.
  }
}

Bson Membership::Renewal(Session session) const {
  const Bson fields{{"session", session},
                    {"expires", One("$add", Bson::List({"$$NOW", int64_t{kLease.count()}}))},
                    {"pin", timeline_.Horizon()},
                    {"app", link_.app_name()},
                    {"address", One("$literal", address_)}};
  return Bson::List({One("$set", fields)});
}

void Membership::Renew() {
  const std::scoped_lock lock(mutex_);
  const auto write = [&](Session session, int64_t slot, Link::IfAbsent if_absent) {
    const auto start = std::chrono::steady_clock::now();
    const Bson own{{"_id", slot}, {"session", session}};
    if (!link_.Modify(kNodes, own, Renewal(session), if_absent)) return false;
    const auto now = std::chrono::steady_clock::now();
    if (if_absent == Link::IfAbsent::kNothing && now > sure_until_.load())
      lenient_until_ = now + kLease;
    sure_until_ = start + kLease - kLeaseMargin;
    return true;
  };
  if (session_ != 0 && write(registered_, slot_, Link::IfAbsent::kNothing)) return;
  session_ = 0;
  if (registered_ != 0) link_.DeleteAll(kNodes, One("session", registered_));
  registered_ = RandomPositive();
  for (int64_t tried = 0; tried < kSlots; ++tried) {
    const int64_t slot = (registered_ / 2 + tried) % kSlots;
    if (write(registered_, slot, Link::IfAbsent::kInsert)) {
      slot_ = slot;
      session_ = registered_;
      return;
    }
    EndExpiredSessions();
  }
  Fail(ErrorCode::kLimit, "At most {} processes may have a cluster open", kSlots);
}

Session Membership::Current() const {
  for (auto waited = 0 * kLeasePoll; waited < kPatience; waited += kLeasePoll) {
    if (const Session session = session_; session != 0 && Holds(session)) return session;
    std::this_thread::sleep_for(kLeasePoll);
  }
  Fail(ErrorCode::kIo, "MongoDB has not answered this node for {} seconds", kPatience.count());
}

void Membership::Confirm(Session session) const {
  if (Current() != session) FailWithoutLease();
}

void Membership::Confirm(Session session, Transaction& transaction) const {
  const Bson touch{{"q", Bson{{"_id", slot()}, {"session", session}}},
                   {"u", One("$inc", One("commits", 1))}};
  const Value item = touch;
  if (transaction.WriteAll("update", kNodes, "updates", {&item, 1}) == 0) FailWithoutLease();
}

void Membership::EndExpiredSessions() const {
  const Bson expired = link_.Find(kNodes, ExpiryIs("$lt"));
  const auto now = std::chrono::steady_clock::now();
  if (now < lenient_until_.load() || (session_ != 0 && now > sure_until_.load())) return;
  for (const Value& node : Link::Found(expired)) {
    link_.AbortTransactionsOf(node["app"].Bytes());
    link_.DeleteAll(kNodes, ExpiryIs("$lt").Add("session", node["session"]));
  }
}

std::vector<Session> Membership::Dead(std::vector<Session> sessions) const {
  if (!sessions.empty()) EndExpiredSessions();
  const Bson live = link_.Find(kNodes, Bson(), One("session", 1));
  for (const Value& node : Link::Found(live)) std::erase(sessions, node["session"].Number());
  return sessions;
}

void Membership::Announce(const std::string& address) {
  {
    const std::scoped_lock lock(mutex_);
    address_ = address;
  }
  Renew();
}

std::vector<std::string> Membership::Addresses() const {
  std::vector<std::string> addresses;
  const Bson live = link_.Find(kNodes, ExpiryIs("$gte"));
  for (const Value& node : Link::Found(live)) addresses.emplace_back(node["address"].Bytes());
  std::erase(addresses, "");
  std::ranges::sort(addresses);
  // A node that was killed and started again is listed twice for a while.
  addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
  return addresses;
}

int64_t Membership::OldestPin() const {
  int64_t oldest = timeline_.Horizon();
  const Bson live = link_.Find(kNodes, Bson());
  for (const Value& node : Link::Found(live)) oldest = std::min(oldest, node["pin"].Number());
  return oldest;
}

}  // namespace colonnade::mongo
