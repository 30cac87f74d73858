#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "load/input_file.h"

namespace colonnade::tablespace::generate {

// What an input held that its table does not.
struct Losses {
  struct Tally {
    // `describe` is called only for what is the first so far.
    template <typename Describe>
    void Add(const FileLine& place, const Describe& describe) {
      if (count++ > 0 && place.number >= line) return;
      line = place.number;
      first = place.ToString() + describe();
    }

    uint64_t count = 0;
    uint64_t line = 0;
    std::string first;  // Where it was, and what.
  };

  enum class Origin : uint8_t { kSameFile, kLaterFile };

  void Merge(const Losses& other, Origin origin) {
    for (const auto kind : {&Losses::nulls, &Losses::long_lines, &Losses::not_utf8}) {
      Tally& own = this->*kind;
      const Tally& added = other.*kind;
      const uint64_t count = own.count + added.count;
      const bool is_earlier = origin == Origin::kSameFile && added.line < own.line;
      if (added.count > 0 && (own.count == 0 || is_earlier)) own = added;
      own.count = count;
    }
  }

  Tally nulls;       // Fields that were missing or did not fit their type.
  Tally long_lines;  // Lines with more fields than the schema.
  Tally not_utf8;    // Lines or values in which bytes became U+FFFD.
};

}  // namespace colonnade::tablespace::generate
