#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace colonnade {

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
  kDenied,  // The user lacks a right, or could not log in.
};

// Ends the current request. The message is for the user: what, where, and how to mend it.
// Expected outcomes, such as a missing row, are return values instead.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace colonnade
