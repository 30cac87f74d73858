#pragma once

// HQL's times: nanoseconds since 1970, written in the user's time zone.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"

namespace colonnade::hql {

// Nothing stands for this process's zone, for which TZ may give a POSIX rule in place of a name.
using Zone = std::optional<absl::TimeZone>;

inline constexpr std::string_view kTimeAdvice =
    "write YYYY-MM-DD[ HH:MM[:SS[.fraction]]], in the years 1678 to 2261";

// `YYYY-MM-DD[ HH:MM[:SS[.fraction|:nanos]]]`, where `T` may replace the space. Thread-safe.
std::optional<int64_t> ParseTime(std::string_view text, Zone zone);

// Prints `2006-01-01 23:59:59.000000000`, quickly if times come close together.
class TimePrinter {
 public:
  explicit TimePrinter(Zone zone) : zone_(zone) {}

  // The view lasts until the next call.
  std::string_view Print(int64_t nanos);

 private:
  Zone zone_;
  int64_t second_ = std::numeric_limits<int64_t>::max();
  std::string text_;
};

}  // namespace colonnade::hql
