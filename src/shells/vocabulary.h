#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

// No name runs across one of these, though it may hold `:`, `.`, `-` or `/`.
inline constexpr std::string_view kNameSeparators = " \t\r\n'\"`,;()[]{}=<>";

bool IsNameByte(char byte);

// The command in hand when Tab is pressed.
struct Typed {
  // The whole word before the one at the cursor, in lower case.
  std::string PreviousWord() const;
  // Whether `name` stands anywhere in the command as a whole word, in any case.
  bool Mentions(std::string_view name) const;

  std::string before;  // Up to the cursor, with the command's earlier lines.
  std::string after;
};

// What may be written at the cursor. The editor picks out those that continue what is typed.
struct Vocabulary {
  // Adds words that are separated by spaces.
  void AddKeywords(std::string_view words);

  std::vector<std::string> keywords;  // Written in the case in which they were begun.
  std::vector<std::string> names;     // Written as they are here.
};

}  // namespace colonnade
