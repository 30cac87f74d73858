#include "base/priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace colonnade {
namespace {

// The argument of sched_setattr(2), which older C libraries do not declare.
struct SchedulerAttributes {
  uint32_t size = sizeof(SchedulerAttributes);
  uint32_t policy = SCHED_OTHER;
  uint64_t flags = 0;
  int32_t nice = 0;
  uint32_t priority = 0;
  uint64_t slice_nanos = 0;
  uint64_t deadline_nanos = 0;
  uint64_t period_nanos = 0;
};

}  // namespace

void LowerPriority(pid_t thread) {
  constexpr int kNiceSteps = 10;
  constexpr int kNicest = 19;
  // Linux 6.12 and later let a thread that wakes take the core at once from one with a longer
  // slice. SCHED_IDLE would do that too, but leaves a query no share of a busy machine.
  const SchedulerAttributes attributes{
      .nice = std::min(::getpriority(PRIO_PROCESS, ::getpid()) + kNiceSteps, kNicest),
      .slice_nanos = 100'000'000};
  ::syscall(SYS_sched_setattr, thread, &attributes, 0);
}

}  // namespace colonnade
