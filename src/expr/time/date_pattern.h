#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/time_zone.h"
#include "types/type.h"

namespace colonnade {

// One of the patterns of Java's DateTimeFormatter, such as `yyyy-MM-dd'T'HH:mm`, in US English.
class DatePattern {
 public:
  // One field, one literal byte (letter 0), or the start or end of an optional section.
  struct Part {
    char letter = 0;
    char literal = 0;
    uint8_t width = 1;
    uint8_t padding = 0;  // The width to which spaces fill it.
  };

  // Throws kInvalid, or kUnsupported for the long names of zones.
  explicit DatePattern(std::string_view pattern);

  // `instant_seconds` tells apart the two times at which the zone's clocks may show `local`.
  void Format(std::string& out, Int128 local, const TimeZone& zone,
              std::optional<int64_t> instant_seconds = std::nullopt) const;
  // Returns an instant, in `zone` unless the text names another. The text must give a whole date.
  // Without an hour it means midnight.
  std::optional<Int128> Parse(std::string_view text, const TimeZone& zone) const;

 private:
  std::vector<Part> parts_;
};

}  // namespace colonnade
