#pragma once

// Reads the names of types, as Type::ToString and Hive's DDL write them.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "types/type.h"

namespace colonnade {

// The tokens of a type's name, which may be part of a longer text.
class TypeTokens {
 public:
  virtual ~TypeTokens() = default;

  // The current word, number or symbol, with its quotes if it has any. Empty at the end.
  virtual std::string_view Peek() const = 0;
  virtual void Skip() = 0;
  // Throws kInvalid for the current token. `known` are the words that would have done.
  [[noreturn]] virtual void Reject(std::string_view wanted,
                                   std::span<const std::string> known) const = 0;
};

// Stops after the type's last token. Throws kInvalid, or kLimit if it is nested too deeply.
Type ParseType(TypeTokens& tokens);
// The same, for a text that holds nothing else.
Type ParseTypeName(std::string_view text);

// The type of that name, if it is one word and takes no sizes.
std::optional<Type> FindPlainType(std::string_view name);

}  // namespace colonnade
