#pragma once

#include <cstdint>

namespace colonnade {

// A place in a script. Both count from 1, and columns count characters.
struct TextPosition {
  bool operator==(const TextPosition&) const = default;

  // Moves past one byte of UTF-8.
  void Advance(char byte) {
    if (byte == '\n') {
      ++line;
      column = 1;
    } else if ((byte & 0xC0) != 0x80) {
      ++column;
    }
  }

  uint64_t line = 1;
  uint64_t column = 1;
};

}  // namespace colonnade
