#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

#include "types/utf8.h"

namespace colonnade {

// Each byte that is no part of a character becomes U+FFFD.
inline std::string MendUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const size_t length = std::max(1, std::countl_one(static_cast<uint8_t>(text.front())));
    const std::string_view character = text.substr(0, length);
    const std::optional<uint32_t> point = CodePointOf(character);
    const size_t start = valid.size();
    if (point && *point <= 0x10ffff && *point >> 11 != 0xd800 >> 11) AppendCodePoint(valid, *point);
    // Only the proper spelling of a code point comes back as it was.
    const bool proper = std::string_view(valid).substr(start) == character;
    if (!proper) valid.replace(start, std::string::npos, "\uFFFD");
    text.remove_prefix(proper ? length : 1);
  }
  return valid;
}

}  // namespace colonnade
