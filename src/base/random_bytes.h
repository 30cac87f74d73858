#pragma once

#include <unistd.h>

#include <cstddef>
#include <string>

#include "base/error.h"

namespace colonnade {

// Up to 256, from the system's secure source.
inline std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  if (::getentropy(bytes.data(), count) != 0)
    Fail(ErrorCode::kIo, "The system gave no random bytes");
  return bytes;
}

}  // namespace colonnade
