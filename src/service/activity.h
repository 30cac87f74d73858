#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/access.h"
#include "net/connection.h"
#include "service/log.h"
#include "service/workers.h"

namespace colonnade {

// The statements that a server is running, so that they can be listed and killed. Thread-safe.
class Activity {
 public:
  struct Summary {
    uint64_t id = 0;
    std::string protocol;
    std::string user;
    std::string text;  // Its start.
    // `waiting` for its turn, `running`, or `paused` until its client asks for more rows.
    std::string_view state;
    std::chrono::steady_clock::time_point began;
  };

  // A statement is listed for as long as this lives. For one thread at a time.
  class Statement {
   public:
    Statement(Activity& activity, Summary summary, std::function<void()> cancel);
    ~Statement();

    uint64_t id() const { return summary_.id; }

    // Does a heavy part of the statement, such as starting it or computing rows, and throws what
    // `work` throws. It runs on another thread, below the priority of puts and gets, and may first
    // wait for its turn. If `client` leaves meanwhile, the statement is cancelled.
    // `tick`, which must not throw, is called on this thread ten times a second while it works.
    void Run(const std::function<void()>& work, const net::Connection* client,
             const std::function<void()>& tick = {});

    // For work that is done without Run, and takes no turn.
    void ShowRunningSince(std::chrono::steady_clock::time_point began);

    // For `work` to call, on any thread. Others may take its turn during `wait`.
    void WaitForClient(const std::function<void()>& wait);

    // Cancels it, even if its work has not started. May be called from any thread.
    void Kill();

   private:
    friend class Activity;

    void AwaitTurn(const std::function<void()>& watch);
    void EndTurn();

    Activity& activity_;
    Summary summary_;  // Its state is guarded by the activity's mutex.
    const std::function<void()> cancel_;
    std::atomic<bool> killed_ = false;
    std::condition_variable turn_given_;
    std::chrono::nanoseconds worked_{0};
  };

  // At most `max_running` statements work at once.
  Activity(const Log& log, size_t max_running) : log_(log), free_turns_(max_running) {}

  // `cancel` may be called from any thread, more than once, until the statement is destroyed. It
  // must not wait, nor call this object.
  std::unique_ptr<Statement> Begin(std::string_view protocol, const Access& access,
                                   std::string_view text, std::function<void()> cancel);

  // A user sees and kills their own statements, and one with the admin right on all databases
  // everyone's. Kill throws kNotFound.
  std::vector<Summary> List(const Access& access) const;
  void Kill(uint64_t id, const Access& access);

  // Kills every statement, those that begin later too.
  void Close();

 private:
  void PassTurnOn();

  const Log& log_;
  Workers workers_;
  std::atomic<uint64_t> last_id_ = 0;

  mutable std::mutex mutex_;  // Guards what follows.
  std::map<uint64_t, Statement*> statements_;
  std::list<Statement*> queue_;
  ptrdiff_t free_turns_;  // Below 0 if statements have come back from waiting for clients.
  bool closed_ = false;
};

}  // namespace colonnade
