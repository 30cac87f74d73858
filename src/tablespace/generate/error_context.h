#pragma once

#include <string_view>

#include "base/error.h"

namespace colonnade::tablespace::generate {

// Runs `work`, and puts `place` before the message of any Error that it throws.
template <typename Work>
decltype(auto) Within(std::string_view place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    Fail(error.code(), "{}: {}", place, error.what());
  }
}

}  // namespace colonnade::tablespace::generate
