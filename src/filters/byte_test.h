#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "colonnade/read.h"

namespace re2 {
class RE2;
}

namespace colonnade {

// Read as: the stored bytes, the operator, the operand.
enum class Compare : uint8_t { kLess, kLessOrEqual, kEqual, kNotEqual, kGreaterOrEqual, kGreater };

struct RegexOptions {
  // Otherwise each byte is a character.
  bool utf8 = false;
  bool ignore_case = false;
  bool dot_matches_newline = false;
  // Makes the test hold where the pattern is not found.
  bool negated = false;
};

// A test of a row key, a name or a value. Immutable. By default it holds for all bytes.
class ByteTest {
 public:
  ByteTest() = default;

  // Compares as unsigned bytes.
  static ByteTest Binary(Compare compare, std::string operand);
  static ByteTest Equal(std::string operand);
  // The same, with the stored bytes cut to the operand's length.
  static ByteTest Prefix(std::string operand, Compare compare = Compare::kEqual);
  // RE2's syntax, unanchored. Throws kInvalid, quoting the pattern.
  static ByteTest Regex(std::string_view pattern, RegexOptions options = {});
  // Containment in UTF-8, ignoring case.
  static ByteTest Substring(std::string_view operand, bool negated = false);

  bool Matches(std::string_view bytes) const;
  bool matches_all() const {
    return !regex_ && compare_ == Compare::kGreaterOrEqual && operand_.empty();
  }
  // All that matches lies in this range.
  const KeyRange& bounds() const { return bounds_; }

 private:
  ByteTest(Compare compare, std::string operand, bool prefix);

  Compare compare_ = Compare::kGreaterOrEqual;
  bool prefix_ = false;
  std::string operand_;
  std::shared_ptr<const re2::RE2> regex_;
  KeyRange bounds_;
};

// The keys that start with `prefix`.
KeyRange KeysWithPrefix(std::string_view prefix);

// The least key above `key`.
inline std::string KeyAfter(std::string_view key) { return std::string(key) + '\0'; }

}  // namespace colonnade
