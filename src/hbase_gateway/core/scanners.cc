#include "hbase_gateway/core/scanners.h"

#include <algorithm>
#include <limits>
#include <random>
#include <utility>

#include "base/sleep.h"
#include "hbase_gateway/core/faults.h"

namespace colonnade::hbase {
namespace {

constexpr auto kAbandonedAfter = std::chrono::hours(1);
constexpr auto kYieldsAfter = std::chrono::minutes(15);

}  // namespace

// Ids start at random, so that one from before a restart does not name another client's scan.
Scanners::Scanners(size_t limit)
    : limit_(limit),
      last_id_(std::random_device()()),
      closer_([this](const std::stop_token& stop) { CloseAbandoned(stop); }) {}

int32_t Scanners::Add(std::shared_ptr<Scan> scan, const std::string& user) {
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  if (entries_.size() >= limit_) {
    const auto spare = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.scan->has_ended() || now - entry.used > kYieldsAfter;
    });
    if (spare == entries_.end()) {
      Fail(ErrorCode::kLimit, "The server has its limit of {} scanners open. Close some", limit_);
    }
    Remove(spare);
  }
  int32_t id = 0;
  while (id == 0 || places_.contains(id)) {
    id = static_cast<int32_t>(++last_id_ & std::numeric_limits<int32_t>::max());
  }
  places_[id] = entries_.insert(entries_.end(), {id, user, std::move(scan), now});
  return id;
}

std::shared_ptr<Scan> Scanners::Find(int32_t id, const std::string& user) {
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  const auto place = Require(id, user);
  place->used = now;
  entries_.splice(entries_.end(), entries_, place);
  return place->scan;
}

void Scanners::Close(int32_t id, const std::string& user) {
  std::shared_ptr<Scan> closed;  // Destroyed outside the lock.
  const std::scoped_lock lock(mutex_);
  closed = Remove(Require(id, user));
}

size_t Scanners::count() {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

Scanners::Place Scanners::Require(int32_t id, const std::string& user) {
  const auto found = places_.find(id);
  if (found == places_.end() || found->second->user != user) {
    throw BadArgument("scanner ID is invalid");
  }
  return found->second;
}

std::shared_ptr<Scan> Scanners::Remove(Place place) {
  std::shared_ptr<Scan> scan = std::move(place->scan);
  places_.erase(place->id);
  entries_.erase(place);
  return scan;
}

void Scanners::CloseAbandoned(const std::stop_token& stop) {
  while (SleepUnlessStopped(stop, std::chrono::minutes(1))) {
    const std::scoped_lock lock(mutex_);
    while (!entries_.empty() && Clock::now() - entries_.front().used > kAbandonedAfter) {
      Remove(entries_.begin());
    }
  }
}

}  // namespace colonnade::hbase
