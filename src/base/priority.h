#pragma once

#include <sys/types.h>

#include <cstdint>
#include <future>

namespace colonnade {

// Makes a thread of this process, and any that it starts later, give way to all the others. Without
// privileges that cannot be undone. 0 is the calling thread.
void LowerPriority(pid_t thread = 0);

enum class Priority : uint8_t { kInherited, kLow };

// Returns `work()`, called on a thread of that priority, which the threads that it starts inherit.
template <typename Work>
auto AtPriority(Priority priority, const Work& work) {
  if (priority == Priority::kInherited) return work();
  return std::async(std::launch::async,
                    [&] {
                      LowerPriority();
                      return work();
                    })
      .get();
}

}  // namespace colonnade
