#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <string_view>

namespace colonnade::tablespace {

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kQuotedName, kString, kNumber, kParameter, kSymbol };

  Kind kind = Kind::kEnd;
  std::string_view text;  // As it is written, with any quotes.
};

using Tokens = absl::InlinedVector<Token, 64>;

// Cuts `sql` where SQLite does, and ends the list with kEnd. Returns false if there is anything
// that simple queries lack, such as a comment, an exponent or an unknown operator.
bool Tokenize(std::string_view sql, Tokens& tokens);

}  // namespace colonnade::tablespace
