#pragma once

#include <cstdint>
#include <string>

#include "base/clock.h"
#include "types/time_zone.h"

namespace colonnade {

// What a call may know of the statement that makes it. It is read when the call is made, never
// when it is evaluated.
struct CallContext {
  const TimeZone* zone = &TimeZone::OfProcess();
  std::string user;  // Empty for the owner of the process.
  std::string database = "default";
  int64_t now = SystemNanos();
};

// Gives its context to each call and cast that this thread makes while it lives. Casts are implied
// in too many places for each to be passed one.
class CallScope {
 public:
  explicit CallScope(CallContext context);
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

  // That of the innermost scope, or the defaults if there is none.
  static CallContext Current();

 private:
  CallContext context_;
  const CallScope* outer_;
};

}  // namespace colonnade
