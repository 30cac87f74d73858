#include "service/repeating.h"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace colonnade {

std::jthread Repeating(std::chrono::milliseconds pause, const Log& log, std::string event,
                       std::function<void()> work) {
  return std::jthread(
      [pause, &log, event = std::move(event), work = std::move(work)](const std::stop_token& stop) {
        std::mutex unshared;
        std::unique_lock asleep(unshared);
        std::condition_variable_any sleeper;
        std::string last_failure;
        while (!sleeper.wait_for(asleep, stop, pause, [&] { return stop.stop_requested(); })) {
          try {
            work();
            last_failure.clear();
          } catch (const std::exception& error) {
            if (std::exchange(last_failure, error.what()) == error.what()) continue;
            log.Write(Log::Level::kWarning, event, {{"error", last_failure}});
          }
        }
      });
}

}  // namespace colonnade
