#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "hql/statements/context.h"
#include "sql/parse/position.h"

namespace colonnade::hql {

// Runs HQL for one client, with its own current namespace. For one thread at a time, except for
// Cancel.
class Session {
 public:
  enum class Outcome : uint8_t { kDone, kShutdownAsked };

  // `instance` and `host` must outlive the session.
  Session(Instance& instance, Host& host, Access access, Zone zone)
      : context_{instance, host, std::move(access), zone} {}

  // Runs one statement: hql/parse/splitter.h cuts a script into them. One that fails changes
  // nothing. DescribeError words what it throws.
  Outcome Execute(std::string_view text, TextPosition origin = {});

  // As USE does.
  void UseNamespace(std::string_view path);
  // Makes DISPLAY_TIMESTAMPS print integers.
  void PrintTimesAsNanoseconds() { context_.times_as_nanoseconds = true; }
  const std::string& current_database() const { return context_.database; }

  // Makes the running statement throw kCancelled. May be called from a signal handler.
  void Cancel() { context_.cancel.Cancel(); }

 private:
  Context context_;
};

}  // namespace colonnade::hql
