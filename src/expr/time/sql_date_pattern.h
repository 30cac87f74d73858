#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace colonnade {

// One of the SQL:2016 patterns of CAST ... FORMAT, such as `YYYY-MM-DD HH24:MI`.
class SqlDatePattern {
 public:
  enum class Field : uint8_t {
    kYear,
    kMonth,
    kDay,
    kDayOfYear,
    kHour12,
    kHour,
    kMinute,
    kSecond,
    kSecondOfDay,
    kFraction,
    kHalf,
    kIsoYear,
    kIsoWeek,
    kIsoDay,
    kZoneHour,
    kZoneMinute,
    // These cannot be parsed.
    kWeekday,
    kQuarter,
    kWeekOfYear,
    kWeekOfMonth,
    // These are no fields.
    kSeparator,
    kText,
  };

  struct Token {
    Field field;
    std::string text;  // As written, or the literal.
    int width = 0;     // 0 for a name.
    bool unpadded = false;
  };

  // Throws kInvalid if it cannot serve in that direction.
  SqlDatePattern(std::string_view pattern, bool for_parsing);

  void Format(std::string& out, Int128 timestamp) const;
  // A year's missing first digits are those of `today`.
  std::optional<Int128> Parse(std::string_view text, int64_t today) const;

 private:
  // Reads the token or modifier that `rest` starts with.
  bool ReadToken(std::string_view& rest, bool& unpadded);
  // Says what is wrong, if anything.
  std::string_view FindFault(bool for_parsing) const;

  std::vector<Token> tokens_;
  bool exact_ = false;
};

}  // namespace colonnade
