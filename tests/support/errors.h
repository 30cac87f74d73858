#pragma once

#include <functional>
#include <optional>

#include "base/error.h"

namespace colonnade {

// The code of the Error that `action` throws, if any.
inline std::optional<ErrorCode> ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

}  // namespace colonnade
