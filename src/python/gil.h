#pragma once

// Leaves the interpreter to other threads, and to signals, while the engine works.

#include <nanobind/nanobind.h>

#include <cstdint>
#include <functional>

namespace colonnade::python {

namespace nb = nanobind;

// While it lives, this thread does not hold the GIL, whether or not it did before.
class GilReleased {
 public:
  GilReleased();
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased();

 private:
  PyThreadState* state_;
};

using Task = std::function<void()>;

// Runs `work` without the GIL, and throws what it throws. Python handles signals only on its main
// thread, so that thread hands the work to another and watches for them. If a handler raises, as on
// Ctrl-C, `stop` is called until the work has ended, and that exception is thrown.
void RunInterruptibly(const Task& work, const Task& stop);

// From within such work, runs `task` on the thread that asked for the work, without the GIL.
void RunOnCaller(const Task& task);

// To be called once, with the GIL, before the rest is used.
void WatchProcess();
// Differs between a process and those that it forks.
uint32_t ForkDepth();

}  // namespace colonnade::python
