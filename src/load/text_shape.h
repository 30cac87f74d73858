#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace colonnade {

// What a field looks like. A number has a kind only if it is written as programs print numbers:
// `007`, `+1` and `1,000` are text, since reading them as numbers would lose something.
struct TextShape {
  enum Kind : uint8_t {
    kBoolean,
    kInteger,     // Fits a BIGINT.
    kFraction,    // Digits around a point.
    kScientific,  // With an exponent, or NaN or Infinity.
    kDate,
    kTimestamp,
    kInstant,  // A time with its offset from UTC.
    kText,
  };

  Kind kind = kText;
  // Of a number: its digits before and after the point.
  size_t whole_digits = 0;
  size_t scale = 0;
};

TextShape ShapeOf(std::string_view text);

// A quick test for the commonest kInteger: one of at most 8 bytes. It reads 8 bytes of a text
// that is not empty, however short.
inline bool IsShortInteger(std::string_view text) {
  if (text.size() - 1 >= 8) return false;
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t word = 0;
  std::memcpy(&word, text.data(), sizeof(word));
  const size_t sign = (word & 0xFF) == '-' ? 1 : 0;
  const size_t length = text.size() - sign;
  const uint64_t digits = (word >> (8 * sign)) ^ ('0' * kEachByte);
  const uint64_t above_nine = ((digits + 0x76 * kEachByte) | digits) & (0x80 * kEachByte);
  // Bitwise, because signs and lengths vary too much to be predicted.
  return ((above_nine << ((64 - 8 * length) % 64)) == 0) & (length > 0) &
         (((digits & 0xFF) != 0) | (text.size() == 1));
}

// Whether the number `text`, read as a double, prints as the same number again.
bool SurvivesDouble(std::string_view text, const TextShape& shape);

// How many places after the point the number `text` needs, not counting trailing zeros.
int64_t ScaleNeeded(std::string_view text);

}  // namespace colonnade
