#include "load/load_context.h"

#include <cstdint>
#include <exception>
#include <mutex>

namespace colonnade {

void RunLoadTasks(const LoadContext& context, const std::function<LoadTask()>& next) {
  std::mutex mutex;  // Guards `next` and the variables below.
  bool stopped = false;
  uint64_t started = 0;
  uint64_t failed = 0;
  std::exception_ptr failure;

  ThreadPool& pool = context.resources.pool;
  pool.ForEach(pool.threads(), [&](size_t, size_t) {
    std::unique_lock lock(mutex);
    while (!stopped) {
      const uint64_t number = started++;
      try {
        context.cancel.ThrowIfCancelled();
        const LoadTask task = next();
        if (!task) break;
        lock.unlock();
        task();
        lock.lock();
      } catch (...) {
        if (!lock) lock.lock();
        if (!failure || number < failed) {
          failure = std::current_exception();
          failed = number;
        }
        break;
      }
    }
    stopped = true;
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace colonnade
