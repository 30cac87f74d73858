#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "base/cancel.h"
#include "base/resources.h"
#include "duck/engine.h"

namespace colonnade {

// What one load works with.
struct LoadContext {
  Resources& resources;
  DuckEngine& duck;
  const CancelToken& cancel;
  // Hears the current stage, and how much of it is done if that is known. It is called from any
  // thread, but never from two at once.
  std::function<void(std::string_view stage, std::optional<double> fraction)> progress =
      [](std::string_view, std::optional<double>) {};
};

// Takes tasks from `next`, one thread at a time, until it gives an empty one, and runs them on all
// threads. If several fail, the error is that of the earliest, so it names a file's first bad line.
using LoadTask = std::function<void()>;
void RunLoadTasks(const LoadContext& context, const std::function<LoadTask()>& next);

}  // namespace colonnade
