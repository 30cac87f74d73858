#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/cancel.h"
#include "service/activity.h"

namespace colonnade::tablespace {

// Makes slow queries known to the server's Activity, which can then list and kill them, and cancels
// those whose client has left. Listing every query would cost as much as answering it, so a thread
// looks for the slow ones instead. Thread-safe.
class QueryWatch {
  struct Lane;

 public:
  // A request is watched for as long as this lives. Its arguments must live as long.
  class Watched {
   public:
    Watched(QueryWatch& watch, const Access& access, std::string_view sql,
            const net::Connection& client, CancelToken& cancel,
            std::chrono::steady_clock::time_point began);
    ~Watched();
    Watched(const Watched&) = delete;
    Watched& operator=(const Watched&) = delete;

   private:
    friend class QueryWatch;

    Lane& lane_;
    const Access& access_;
    const std::string_view sql_;
    const net::Connection& client_;
    CancelToken& cancel_;
    const std::chrono::steady_clock::time_point began_;
    std::unique_ptr<Activity::Statement> listed_;  // Guarded by the lane's mutex.
  };

  explicit QueryWatch(Activity& activity);

 private:
  // Threads are spread over lanes, so that they seldom share a lock or a cache line.
  struct alignas(64) Lane {
    std::mutex mutex;
    std::vector<Watched*> queries;  // Guarded by mutex.
  };

  Lane& OwnLane();
  void Patrol(const std::stop_token& stop);
  void Inspect(Watched& query);

  std::array<Lane, 64> lanes_;
  Activity& activity_;
  std::jthread patrol_;
};

}  // namespace colonnade::tablespace
