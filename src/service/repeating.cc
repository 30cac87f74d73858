#include "service/repeating.h"

#include <utility>

#include "base/sleep.h"

namespace colonnade {

std::jthread Repeating(std::chrono::milliseconds pause, const Log& log, std::string event,
                       std::function<void()> work) {
  return std::jthread(
      [pause, &log, event = std::move(event), work = std::move(work)](const std::stop_token& stop) {
        std::string last_failure;
        while (SleepUnlessStopped(stop, pause)) {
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
