#include "base/priority.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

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
  // Whatever share of a core the thread keeps, it takes a whole tick at a time, and gets wait. So
  // the share is the least that niceness gives. The long slice lets a thread that wakes take the
  // core at once, on Linux 6.12 and later.
  const SchedulerAttributes attributes{.nice = 19, .slice_nanos = 100'000'000};
  ::syscall(SYS_sched_setattr, thread, &attributes, 0);
}

}  // namespace colonnade
