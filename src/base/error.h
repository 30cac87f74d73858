#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace colonnade {

// What went wrong, for front ends that must answer with their own error classes.
enum class ErrorCode : uint8_t {
  kInvalid,  // The request or its input is wrong.
  kNotFound,
  kAlreadyExists,
  kUnsupported,
  kLimit,     // A stated limit of size or memory was passed.
  kConflict,  // Another writer or process got there first.
  kCancelled,
  kDamaged,  // Stored bytes failed a check.
  kIo,
};

// Ends the current request. The message is for the user: what, where, and how to mend it.
// Expected outcomes are return values instead, and assertions mean bugs.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <typename... Args>
[[noreturn]] void Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace colonnade
