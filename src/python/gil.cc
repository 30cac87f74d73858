#include "python/gil.h"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace colonnade::python {
namespace {

using SteadyClock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kSignalInterval(20);

// A thread that works for the main one, and may hand tasks back to it.
class StandIn {
 public:
  // Neither the thread nor this object ends before the process.
  static StandIn* Start() {
    auto stand_in = std::make_unique<StandIn>();
    std::thread(&StandIn::Serve, stand_in.get()).detach();
    return stand_in.release();
  }

  void Give(const Task& work) { Post(work_, &work); }

  // Runs the tasks that are handed back, until the work is done or `deadline` has passed.
  bool Await(SteadyClock::time_point deadline) {
    std::unique_lock lock(mutex_);
    while (changed_.wait_until(lock, deadline, [&] { return !work_.task || errand_.task; })) {
      if (errand_.task == nullptr) return true;
      Perform(errand_, lock);
    }
    return false;
  }
  std::exception_ptr TakeFailure() { return std::exchange(work_.failure, nullptr); }

  void HandBack(const Task& task) {
    Post(errand_, &task);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return errand_.task == nullptr; });
    if (errand_.failure) std::rethrow_exception(std::exchange(errand_.failure, nullptr));
  }

  static inline thread_local StandIn* current = nullptr;
  // For work that a signal's handler or a task handed back asks for meanwhile.
  StandIn* next = nullptr;

 private:
  struct Slot {
    const Task* task = nullptr;
    std::exception_ptr failure;
  };

  void Post(Slot& slot, const Task* task) {
    {
      const std::scoped_lock lock(mutex_);
      slot.task = task;
    }
    changed_.notify_all();
  }

  void Perform(Slot& slot, std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    try {
      (*slot.task)();
    } catch (...) {
      slot.failure = std::current_exception();
    }
    Post(slot, nullptr);
    lock.lock();
  }

  [[noreturn]] void Serve() {
    current = this;
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return work_.task != nullptr; });
      Perform(work_, lock);
    }
  }

  std::mutex mutex_;  // Guards the slots' tasks.
  std::condition_variable changed_;
  Slot work_;
  Slot errand_;
};

pthread_t main_thread;
uint32_t fork_depth = 0;
// Only the main thread uses these two.
StandIn* idle_stand_ins = nullptr;
SteadyClock::time_point signals_due;

std::exception_ptr HandleSignals() {
  signals_due = SteadyClock::now() + kSignalInterval;
  const nb::gil_scoped_acquire held;
  return PyErr_CheckSignals() == 0 ? nullptr : std::make_exception_ptr(nb::python_error());
}

}  // namespace

GilReleased::GilReleased()
    : state_(Py_IsInitialized() != 0 && PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr) {}

GilReleased::~GilReleased() {
  try {
    if (state_ != nullptr) PyEval_RestoreThread(state_);
  } catch (...) {
    // Python is exiting, and ends a daemon thread by unwinding its stack, which would abort.
    for (;;) pause();
  }
}

void RunInterruptibly(const Task& work, const Task& stop) {
  const GilReleased released;
  if (pthread_equal(pthread_self(), main_thread) == 0 || Py_IsInitialized() == 0) return work();

  // Another library that reads a result makes many short calls, and may handle no signals itself.
  std::exception_ptr interruption = SteadyClock::now() >= signals_due ? HandleSignals() : nullptr;
  if (interruption) std::rethrow_exception(interruption);

  StandIn* stand_in = idle_stand_ins != nullptr ? idle_stand_ins : StandIn::Start();
  idle_stand_ins = stand_in->next;
  stand_in->Give(work);
  while (!stand_in->Await(SteadyClock::now() + kSignalInterval)) {
    if (!interruption) interruption = HandleSignals();
    if (interruption) stop();
  }
  const std::exception_ptr failure = stand_in->TakeFailure();
  stand_in->next = std::exchange(idle_stand_ins, stand_in);
  if (interruption || failure) std::rethrow_exception(interruption ? interruption : failure);
}

void RunOnCaller(const Task& task) {
  if (StandIn::current == nullptr) return task();
  StandIn::current->HandBack(task);
}

void WatchProcess() {
  main_thread =
      nb::cast<pthread_t>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] {
    ++fork_depth;
    main_thread = pthread_self();
    idle_stand_ins = nullptr;
  });
}

uint32_t ForkDepth() { return fork_depth; }

}  // namespace colonnade::python
