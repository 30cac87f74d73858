#include "cli/completion.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "cli/terminal.h"

namespace colonnade {
namespace {

// A name that matches in its own case wins over those that match in another.
std::vector<std::string> MatchesOf(std::string_view begun, const Vocabulary& vocabulary) {
  std::set<std::string> matches;
  for (const std::string& name : vocabulary.names) {
    if (name.starts_with(begun)) matches.insert(name);
  }
  const bool lower = std::ranges::any_of(begun, absl::ascii_islower);
  for (const std::string& keyword : vocabulary.keywords) {
    if (begun.empty() || !absl::StartsWithIgnoreCase(keyword, begun)) continue;
    matches.insert(lower ? absl::AsciiStrToLower(keyword) : absl::AsciiStrToUpper(keyword));
  }
  if (matches.empty()) {
    for (const std::string& name : vocabulary.names) {
      if (absl::StartsWithIgnoreCase(name, begun)) matches.insert(name);
    }
  }
  // Stored names may hold any bytes, and those must not reach the terminal.
  std::erase_if(matches, [](const std::string& match) { return VisibleText(match).text != match; });
  return {matches.begin(), matches.end()};
}

std::string_view CommonPrefix(std::string_view first, std::string_view last) {
  auto size = static_cast<size_t>(std::ranges::mismatch(first, last).in1 - first.begin());
  while (size > 0 && size < first.size() && ContinuesCharacter(first[size])) --size;
  return first.substr(0, size);
}

}  // namespace

Completion Complete(std::string_view before, const Vocabulary& vocabulary) {
  std::string_view begun = before.substr(before.find_last_of(kNameSeparators) + 1);
  Completion completion{.matches = MatchesOf(begun, vocabulary)};
  // What is not the start of a name, such as `t.col` or `a+b`, may end in one.
  while (completion.matches.empty()) {
    const auto* symbol = std::ranges::find_if_not(begun, IsNameByte);
    if (begun.end() - symbol < 2) return completion;
    begun = {symbol + 1, begun.end()};
    completion.matches = MatchesOf(begun, vocabulary);
  }
  const std::string_view common =
      CommonPrefix(completion.matches.front(), completion.matches.back());
  if (common.size() >= begun.size() && common != begun) {
    completion.replaced_bytes = begun.size();
    completion.text = common;
  }
  return completion;
}

}  // namespace colonnade
