#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace colonnade {

constexpr char LowerAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

// Names and keywords ignore the case of ASCII letters.
inline bool SameName(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), [](char x, char y) {
           return LowerAscii(x) == LowerAscii(y);
         });
}

std::string LowerName(std::string_view name);
std::string UpperName(std::string_view name);

// Returns ". Did you mean 'x'?" if one of `known` is a likely misspelling of `name`, or else "".
std::string DidYouMean(std::string_view name, std::span<const std::string> known);

}  // namespace colonnade
