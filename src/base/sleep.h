#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace colonnade {

// Returns true after `pause`, or false as soon as a stop is requested.
inline bool SleepUnlessStopped(const std::stop_token& stop, std::chrono::milliseconds pause) {
  std::mutex unshared;
  std::unique_lock asleep(unshared);
  std::condition_variable_any sleeper;
  return !sleeper.wait_for(asleep, stop, pause, [&stop] { return stop.stop_requested(); });
}

}  // namespace colonnade
