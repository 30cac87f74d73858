#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "store/garbage.h"

namespace rocksdb {
class DB;
struct Options;
}  // namespace rocksdb

namespace colonnade {

// Gives back the disk that drops, deletes, overwrites and expiry leave dead. RocksDB compacts only
// when writes fill a level, which in a quiet store is never.
//
// A thread waits for a pause in the writes, and then compacts the files that are a quarter dead.
class Reclaimer {
 public:
  // Adds what it needs to the options that the store will be opened with.
  explicit Reclaimer(rocksdb::Options& options);
  ~Reclaimer();

  void Start(rocksdb::DB& db);
  // Abandons the work in hand. It must be called before `db` closes.
  void Stop();
  // For a process too short for the thread, once it has stopped and flushed. If it has changed
  // much, this compacts what is mostly dead, which costs less than writing that did.
  void Finish();

 private:
  class Events;
  using Duration = std::chrono::steady_clock::duration;

  void Run();
  // Returns how long it spent on anything but useful compactions.
  Duration Round();
  // Returns false once stopped.
  bool Sleep();
  void DeleteReplacedFiles();
  uint64_t Property(const std::string& name) const;
  uint64_t WorthwhileBytes() const;
  std::vector<Garbage> FindWorthwhile(double share) const;
  void Compact(const std::vector<Garbage>& found);

  const std::shared_ptr<Events> events_;
  rocksdb::DB* db_ = nullptr;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace colonnade
