#include "tablespace/rest/query_watch.h"

#include <atomic>

#include "base/sleep.h"

namespace colonnade::tablespace {
namespace {

constexpr std::chrono::milliseconds kPatrolPeriod(100);

}  // namespace

QueryWatch::Watched::Watched(QueryWatch& watch, const Access& access, std::string_view sql,
                             const net::Connection& client, CancelToken& cancel,
                             std::chrono::steady_clock::time_point began)
    : lane_(watch.OwnLane()),
      access_(access),
      sql_(sql),
      client_(client),
      cancel_(cancel),
      began_(began) {
  const std::scoped_lock lock(lane_.mutex);
  lane_.queries.push_back(this);
}

QueryWatch::Watched::~Watched() {
  const std::scoped_lock lock(lane_.mutex);
  std::erase(lane_.queries, this);
}

QueryWatch::QueryWatch(Activity& activity)
    : activity_(activity), patrol_([this](const std::stop_token& stop) { Patrol(stop); }) {}

QueryWatch::Lane& QueryWatch::OwnLane() {
  static std::atomic<size_t> threads = 0;
  thread_local const size_t thread = threads++;
  return lanes_[thread % lanes_.size()];
}

void QueryWatch::Patrol(const std::stop_token& stop) {
  while (SleepUnlessStopped(stop, kPatrolPeriod)) {
    const auto long_ago = std::chrono::steady_clock::now() - kPatrolPeriod;
    for (Lane& lane : lanes_) {
      const std::scoped_lock lock(lane.mutex);
      for (Watched* query : lane.queries) {
        if (query->began_ < long_ago) Inspect(*query);
      }
    }
  }
}

void QueryWatch::Inspect(Watched& query) {
  if (!query.listed_) {
    query.listed_ = activity_.Begin("tablespace", query.access_, query.sql_,
                                    [&cancel = query.cancel_] { cancel.Cancel(); });
    query.listed_->ShowRunningSince(query.began_);
  }
  if (query.client_.PeerHasLeft()) query.listed_->Kill();
}

}  // namespace colonnade::tablespace
