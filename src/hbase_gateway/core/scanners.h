#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "hbase_gateway/core/scan.h"

namespace colonnade::hbase {

// The open scanners of a server, by ids that are good on any connection, but only for the user who
// opened them. One that is left unused for an hour is closed. Thread-safe.
class Scanners {
 public:
  explicit Scanners(size_t limit);

  // At the limit, closes one that has ended or has been unused for 15 minutes, or throws kLimit.
  int32_t Add(std::shared_ptr<Scan> scan, const std::string& user);
  // Both throw BadArgument for an unknown id.
  std::shared_ptr<Scan> Find(int32_t id, const std::string& user);
  void Close(int32_t id, const std::string& user);

  size_t count();

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    int32_t id;
    std::string user;
    std::shared_ptr<Scan> scan;
    Clock::time_point used;
  };
  using Place = std::list<Entry>::iterator;

  // These require mutex_.
  Place Require(int32_t id, const std::string& user);
  std::shared_ptr<Scan> Remove(Place place);

  void CloseAbandoned(const std::stop_token& stop);

  const size_t limit_;
  std::mutex mutex_;
  std::list<Entry> entries_;                    // Least recently used first. Guarded by mutex_.
  absl::flat_hash_map<int32_t, Place> places_;  // Guarded by mutex_.
  uint32_t last_id_;                            // Guarded by mutex_.
  std::jthread closer_;                         // Last, so that it stops first.
};

}  // namespace colonnade::hbase
