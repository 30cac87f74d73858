#include "shells/vocabulary.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace colonnade {

bool IsNameByte(char byte) {
  return absl::ascii_isalnum(byte) || byte == '_' || !absl::ascii_isascii(byte);
}

std::string Typed::PreviousWord() const {
  std::string_view text = before;
  text = absl::StripTrailingAsciiWhitespace(text.substr(0, text.find_last_of(" \t\n") + 1));
  return absl::AsciiStrToLower(text.substr(text.find_last_of(kNameSeparators) + 1));
}

bool Typed::Mentions(std::string_view name) const {
  const std::string text = absl::AsciiStrToLower(" " + before + after + " ");
  const std::string word = absl::AsciiStrToLower(name);
  for (size_t at = text.find(word, 1); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!IsNameByte(text[at - 1]) && !IsNameByte(text[at + word.size()])) return true;
  }
  return false;
}

void Vocabulary::AddKeywords(std::string_view words) {
  for (const std::string_view word : absl::StrSplit(words, ' ')) keywords.emplace_back(word);
}

}  // namespace colonnade
