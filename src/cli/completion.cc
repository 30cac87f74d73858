#include "cli/completion.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "cells/wide_table.h"
#include "cli/terminal.h"
#include "tables/warehouse.h"

namespace colonnade {
namespace {

// No name runs across one of these, though it may hold `:`, `.`, `-` or `/`.
constexpr std::string_view kSeparators = " \t\r\n'\"`,;()[]{}=<>";

bool IsWordByte(char byte) {
  return absl::ascii_isalnum(byte) || byte == '_' || !absl::ascii_isascii(byte);
}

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

std::string Typed::PreviousWord() const {
  std::string_view text = before;
  text = absl::StripTrailingAsciiWhitespace(text.substr(0, text.find_last_of(" \t\n") + 1));
  return absl::AsciiStrToLower(text.substr(text.find_last_of(kSeparators) + 1));
}

bool Typed::Mentions(std::string_view name) const {
  const std::string text = absl::AsciiStrToLower(" " + before + after + " ");
  const std::string word = absl::AsciiStrToLower(name);
  for (size_t at = text.find(word, 1); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!IsWordByte(text[at - 1]) && !IsWordByte(text[at + word.size()])) return true;
  }
  return false;
}

void Vocabulary::AddKeywords(std::string_view words) {
  for (const std::string_view word : absl::StrSplit(words, ' ')) keywords.emplace_back(word);
}

void Vocabulary::AddColumnsOf(const WideTable& table) {
  constexpr int kSampledCells = 1000;
  for (const FamilySchema& family : table.schema().families) {
    if (!family.dropped) names.push_back(family.name);
  }
  if (!table.schema().enabled) return;
  const auto cursor = table.Scan({});
  for (int left = kSampledCells; const Cell* cell = left > 0 ? cursor->Next() : nullptr; --left) {
    if (!cell->qualifier.empty()) {
      names.push_back(fmt::format("{}:{}", cell->family, cell->qualifier));
    }
  }
}

void Vocabulary::AddWideTables(const Warehouse& warehouse, const std::string& database,
                               const Typed& typed) {
  for (const std::string& name : warehouse.ListWideTables(database)) {
    names.push_back(name);
    if (!typed.Mentions(name)) continue;
    if (const auto table = warehouse.FindWideTable({database, name})) AddColumnsOf(*table);
  }
}

Completion Complete(std::string_view before, const Vocabulary& vocabulary) {
  std::string_view begun = before.substr(before.find_last_of(kSeparators) + 1);
  Completion completion{.matches = MatchesOf(begun, vocabulary)};
  // What is not the start of a name, such as `t.col` or `a+b`, may end in one.
  while (completion.matches.empty()) {
    const auto* symbol = std::ranges::find_if_not(begun, IsWordByte);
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
