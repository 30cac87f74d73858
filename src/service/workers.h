#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace colonnade {

// The threads that statements run on. A thread cannot take back the priority that it has given up,
// so a connection's own cannot be used. Thread-safe.
class Workers {
 public:
  struct Job {
    const std::function<void()>& work;
    // How long it runs at normal priority. A short query is then as quick as a get on a busy
    // server, and no long one delays gets.
    std::chrono::nanoseconds grace;
    // Called on the caller's thread, ten times a second, until the work ends. It must not throw.
    const std::function<void()>& watch;
  };

  Workers();
  // No job may be running.
  ~Workers();

  // Starts the job at once, waits for it, and throws what it throws.
  void Run(const Job& job);

 private:
  class Worker;
  using List = std::list<Worker>;

  std::mutex mutex_;
  List normal_;   // Idle. Guarded by mutex_.
  List lowered_;  // Idle. Guarded by mutex_.
};

}  // namespace colonnade
