#pragma once

// Counting characters in UTF-8. In other bytes, a character is any byte with the continuation
// bytes that follow it, so nothing is lost or read out of bounds.

#include <cstddef>
#include <string_view>

namespace colonnade {

// The size in bytes of the first `chars` characters, or of all if there are fewer.
inline size_t BytesOfChars(std::string_view text, size_t chars) {
  if (chars >= text.size()) return text.size();
  size_t end = 0;
  for (; chars > 0 && end < text.size(); --chars) {
    ++end;
    while (end < text.size() && (text[end] & 0xc0) == 0x80) ++end;
  }
  return end;
}

inline std::string_view FirstChars(std::string_view text, size_t chars) {
  return text.substr(0, BytesOfChars(text, chars));
}

// Removes and returns the first character.
inline std::string_view TakeChar(std::string_view& text) {
  const std::string_view first = FirstChars(text, 1);
  text.remove_prefix(first.size());
  return first;
}

inline size_t CountChars(std::string_view text) {
  size_t count = text.empty() ? 0 : 1;
  for (size_t i = 1; i < text.size(); ++i) count += (text[i] & 0xc0) != 0x80 ? 1 : 0;
  return count;
}

}  // namespace colonnade
