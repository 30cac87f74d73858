#pragma once

#include <absl/strings/match.h>

#include <span>
#include <string>
#include <string_view>

namespace colonnade {

// Names and keywords ignore the case of ASCII letters.
inline bool SameName(std::string_view a, std::string_view b) {
  return a.size() == b.size() && absl::EqualsIgnoreCase(a, b);
}

std::string LowerName(std::string_view name);
std::string UpperName(std::string_view name);

// Returns ". Did you mean 'x'?" if one of `known` is a likely misspelling of `name`, or else "".
std::string DidYouMean(std::string_view name, std::span<const std::string> known);

}  // namespace colonnade
