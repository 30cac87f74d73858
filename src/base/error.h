#pragma once

#include <fmt/format.h>

#include <utility>

#include "colonnade/error.h"

namespace colonnade {

// For what a user or the machine can cause. Assertions mean bugs.
template <typename... Args>
[[noreturn]] void Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace colonnade
