#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace colonnade {

inline constexpr std::array<std::string_view, 7> kDayNames = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

// One of Java's patterns for dates and times, such as `yyyy-MM-dd'T'HH:mm`, in English.
class DatePattern {
 public:
  // Throws kUnsupported for a letter other than y u M d D Q E a H h m s S.
  explicit DatePattern(std::string_view pattern);

  std::string Format(Int128 timestamp) const;
  // Fields that the pattern lacks are those of 1970-01-01 00:00:00.
  std::optional<Int128> Parse(std::string_view text) const;

 private:
  struct Part {
    char letter = 0;  // 0 for one literal byte.
    size_t width = 1;
    char literal = 0;
  };

  std::vector<Part> parts_;
};

}  // namespace colonnade
