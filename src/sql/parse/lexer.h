#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sql/parse/names.h"

namespace colonnade {

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kQuotedName, kString, kNumber, kSymbol };

  // Whether this is that keyword or symbol. The quotes of other tokens are part of their text.
  bool Is(std::string_view spelling) const { return SameName(text, spelling); }
  size_t end() const { return offset + text.size(); }

  Kind kind = Kind::kEnd;
  size_t offset = 0;
  std::string_view text;
};

// Returns the first token at or after `offset`, passing over spaces, comments and hints.
Token Lex(std::string_view text, size_t offset);

}  // namespace colonnade
