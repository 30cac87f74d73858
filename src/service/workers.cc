#include "service/workers.h"

#include <unistd.h>

#include <exception>
#include <future>
#include <thread>
#include <utility>

#include "base/priority.h"

namespace colonnade {

class Workers::Worker {
 public:
  ~Worker() {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
  }

  bool lowered() const { return lowered_; }

  std::exception_ptr Run(const Job& job) {
    constexpr std::chrono::milliseconds kWatchPeriod(100);
    std::unique_lock lock(mutex_);
    work_ = &job.work;
    lock.unlock();
    changed_.notify_one();
    lock.lock();
    const auto done = [this] { return work_ == nullptr; };
    if (!lowered_ && !changed_.wait_for(lock, job.grace, done)) {
      LowerPriority(id_.get());
      lowered_ = true;
    }
    while (!changed_.wait_for(lock, kWatchPeriod, done)) job.watch();
    return std::exchange(failure_, nullptr);
  }

 private:
  void Serve() {
    started_.set_value(::gettid());
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return stopping_ || work_ != nullptr; });
      if (stopping_) return;
      lock.unlock();
      try {
        (*work_)();
      } catch (...) {
        failure_ = std::current_exception();
      }
      lock.lock();
      work_ = nullptr;
      lock.unlock();
      changed_.notify_one();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;  // Guarded by mutex_.
  bool stopping_ = false;                        // Guarded by mutex_.
  std::exception_ptr failure_;
  bool lowered_ = false;
  std::promise<pid_t> started_;
  std::future<pid_t> id_ = started_.get_future();
  std::jthread thread_{[this] { Serve(); }};
};

Workers::Workers() = default;

Workers::~Workers() = default;

void Workers::Run(const Job& job) {
  constexpr size_t kMaxIdle = 16;
  List taken;
  {
    const std::scoped_lock lock(mutex_);
    List& idle = job.grace.count() > 0 ? normal_ : lowered_;
    if (!idle.empty()) taken.splice(taken.end(), idle, idle.begin());
  }
  Worker& worker = taken.empty() ? taken.emplace_back() : taken.front();
  const std::exception_ptr failure = worker.Run(job);
  {
    const std::scoped_lock lock(mutex_);
    List& idle = worker.lowered() ? lowered_ : normal_;
    if (idle.size() < kMaxIdle) idle.splice(idle.begin(), taken);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace colonnade
