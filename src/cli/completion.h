#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "shells/vocabulary.h"

namespace colonnade {

struct Completion {
  // The text that takes the place of so many bytes before the cursor.
  size_t replaced_bytes = 0;
  std::string text;
  // Every match, sorted.
  std::vector<std::string> matches;
};

// Extends the end of `before` as far as all its matches agree.
Completion Complete(std::string_view before, const Vocabulary& vocabulary);

}  // namespace colonnade
