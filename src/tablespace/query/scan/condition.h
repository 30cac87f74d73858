#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "tablespace/format/datum.h"
#include "tablespace/format/schema.h"

namespace colonnade::tablespace {

enum class Test : uint8_t {
  // These hold for one stretch of a sorted column.
  kEqual,
  kNull,
  kNotNull,
  kAbove,
  kAtLeast,
  kBelow,
  kAtMost,
  kPrefix,
  // These do not.
  kIn,
  kNotEqual,
};

// A test of one column against constants, which are not NULL and need no conversion.
struct Condition {
  bool is_stretch() const { return test < Test::kIn; }
  bool fixes_value() const { return test <= Test::kNull; }
  // Whether an index on `part` can find the rows for which it holds.
  bool Narrows(const KeyColumn& part) const {
    return column == part.column && test != Test::kNotEqual &&
           (collation == part.collation || test == Test::kNull || test == Test::kNotNull);
  }

  // For a stretch: below zero if `given` sorts before it, zero within it, and above zero after it.
  int Side(const Datum& given) const {
    if (test == Test::kNull) return given.is_null() ? 0 : 1;
    if (given.is_null()) return -1;
    if (test == Test::kNotNull) return 0;
    if (test == Test::kPrefix && given.is_text()) {
      return CompareText(given.bytes().substr(0, value.bytes().size()), value.bytes(), collation);
    }
    const int order = Compare(given, value, collation);
    switch (test) {
      case Test::kAbove:
        return order > 0 ? 0 : -1;
      case Test::kAtLeast:
        return std::min(order, 0);
      case Test::kBelow:
        return order < 0 ? 0 : 1;
      case Test::kAtMost:
        return std::max(order, 0);
      default:
        return order;
    }
  }

  bool Holds(const Datum& given) const {
    if (is_stretch()) return Side(given) == 0;
    if (test == Test::kNotEqual) return !given.is_null() && Compare(given, value, collation) != 0;
    return std::ranges::binary_search(
        list, given, [&](const Datum& a, const Datum& b) { return Compare(a, b, collation) < 0; });
  }

  uint32_t column = 0;  // May be the rowid's.
  Test test = Test::kEqual;
  Collation collation = Collation::kBinary;
  Datum value;
  std::span<const Datum> list;  // For kIn. Strictly ascending.
};

// What all the texts that match a pattern of LIKE start with.
inline std::string_view LikePrefix(std::string_view pattern) {
  return pattern.substr(0, pattern.find_first_of(std::string_view("%_\0", 3)));
}

}  // namespace colonnade::tablespace
