#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

#include "service/log.h"

namespace colonnade {

// A thread that does `work` after each pause, until it is destroyed. A failure is logged as
// `event`, unless it is the same as the last. `log` must outlive it.
std::jthread Repeating(std::chrono::milliseconds pause, const Log& log, std::string event,
                       std::function<void()> work);

}  // namespace colonnade
