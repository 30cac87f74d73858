#pragma once

// Characters in UTF-8. In other bytes, a character is any byte with the continuation
// bytes that follow it, so nothing is lost or read out of bounds.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace colonnade {

// Whether each byte is a character of its own, so that positions need no counting.
inline bool IsAscii(std::string_view text) {
  uint64_t any = 0;
  if (text.size() < sizeof(any)) {
    for (const char byte : text) any |= static_cast<uint8_t>(byte);
  } else {
    for (size_t at = 0; at < text.size(); at += sizeof(any)) {
      uint64_t word = 0;
      std::memcpy(&word, text.data() + std::min(at, text.size() - sizeof(word)), sizeof(word));
      any |= word;
    }
  }
  return (any & 0x8080808080808080) == 0;
}

// The size in bytes of the first `chars` characters, or of all if there are fewer.
inline size_t BytesOfChars(std::string_view text, size_t chars) {
  if (chars >= text.size()) return text.size();
  if (chars > 1 && IsAscii({text.data(), chars + 1})) return chars;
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
  if (IsAscii(text)) return text.size();
  size_t count = 1;
  for (size_t i = 1; i < text.size(); ++i) count += (text[i] & 0xc0) != 0x80 ? 1 : 0;
  return count;
}

// Of one character. Returns nothing if it is not UTF-8.
inline std::optional<uint32_t> CodePointOf(std::string_view character) {
  const auto lead = static_cast<uint8_t>(character.front());
  if (lead < 0x80 && character.size() == 1) return lead;
  if (lead < 0xc2 || lead > 0xf4 || std::countl_one(lead) != std::ssize(character))
    return std::nullopt;
  uint32_t point = lead & (0x7f >> character.size());
  for (const char next : character.substr(1)) point = point << 6 | (next & 0x3f);
  return point;
}

inline void AppendCodePoint(std::string& out, uint32_t point) {
  int rest = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  out += static_cast<char>(rest == 0 ? point : (0xff80U >> rest) | point >> (6 * rest));
  while (rest-- > 0) out += static_cast<char>(0x80 | (point >> (6 * rest) & 0x3f));
}

}  // namespace colonnade
