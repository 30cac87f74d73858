#include "hql/parse/scanner.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "hql/parse/fault.h"

namespace colonnade::hql {
namespace {

bool IsWordByte(char byte) { return absl::ascii_isalnum(byte) || byte == '_'; }

bool IsDigit(char byte) { return absl::ascii_isdigit(byte); }

size_t LengthOfRun(std::string_view text, bool (*belongs)(char)) {
  return static_cast<size_t>(std::ranges::find_if_not(text, belongs) - text.begin());
}

// The place of the first `closer` from `from` on that no backslash precedes, or the size.
size_t FindCloser(std::string_view text, size_t from, char closer) {
  while (from < text.size() && text[from] != closer) from += text[from] == '\\' ? 2 : 1;
  return std::min(from, text.size());
}

}  // namespace

Scanner::Scanner(std::string_view text, TextPosition origin, Zone zone)
    : text_(text), rest_(absl::StripLeadingAsciiWhitespace(text)), origin_(origin), zone_(zone) {}

bool Scanner::Accept(std::string_view phrase) {
  std::string_view rest = rest_;
  for (const std::string_view word : absl::StrSplit(phrase, ' ')) {
    if (!absl::StartsWithIgnoreCase(rest, word)) return false;
    rest.remove_prefix(word.size());
    if (IsWordByte(word.back()) && !rest.empty() && IsWordByte(rest.front())) return false;
    rest = absl::StripLeadingAsciiWhitespace(rest);
  }
  rest_ = rest;
  return true;
}

void Scanner::Expect(std::string_view phrase) {
  if (!Accept(phrase)) Expected(fmt::format("`{}`", phrase));
}

bool Scanner::AtName() const { return AtString() || (!AtEnd() && absl::ascii_isalpha(rest_[0])); }

std::string Scanner::String(std::string_view what) {
  if (!AtString()) Expected(fmt::format("{} in quotes", what));
  return std::string(TakeDelimited());
}

std::string Scanner::Name(std::string_view what) {
  if (!AtName()) Expected(what);
  if (AtString()) return std::string(TakeDelimited());
  const size_t length = LengthOfRun(rest_, IsWordByte);
  if (rest_.substr(length, 1).find_first_of("-./") == 0) {
    Reject("a name with anything but letters, digits and `_` needs quotes");
  }
  return std::string(Take(length));
}

std::string Scanner::Qualifier() {
  if (AtString()) return std::string(TakeDelimited());
  const size_t length =
      LengthOfRun(rest_, [](char byte) { return IsWordByte(byte) || byte == '-' || byte == '.'; });
  if (length == 0) Expected("a qualifier");
  return std::string(Take(length));
}

std::string Scanner::Regexp() {
  // RE2 reads `\/` as a slash.
  return rest_.starts_with('/') ? std::string(TakeDelimited()) : String("a regular expression");
}

int64_t Scanner::Time() {
  const Scanner start = *this;
  const std::string text = String("a time");
  const std::optional<int64_t> time = ParseTime(text, zone_);
  if (!time) start.Reject(fmt::format("'{}' is not a time: {}", text, kTimeAdvice));
  return *time;
}

int64_t Scanner::Number(std::string_view what, int64_t most) {
  Accept("=");
  const size_t length = LengthOfRun(rest_, IsWordByte);
  int64_t number = 0;
  if (!absl::SimpleAtoi(rest_.substr(0, length), &number) || number > most) {
    Expected(fmt::format("a number from 0 to {} for {}", most, what));
  }
  Take(length);
  return number;
}

Billionths Scanner::Decimal(std::string_view what, int64_t most) {
  constexpr int64_t kOne = 1'000'000'000;
  Billionths number = Number(what, most) * kOne;
  if (!Accept(".")) return number;
  int64_t place = kOne;
  for (const char digit : Take(LengthOfRun(rest_, IsDigit)))
    number += (digit - '0') * (place /= 10);
  return number;
}

bool Scanner::Switch() {
  const bool is_required = Accept("=");
  if (Accept("FALSE") || Accept("0") || Accept("NO") || Accept("OFF")) return false;
  if (!(Accept("TRUE") || Accept("1") || Accept("YES") || Accept("ON")) && is_required) {
    Expected("true or false");
  }
  return true;
}

void Scanner::Expected(std::string_view what) const {
  if (AtEnd()) Reject(fmt::format("expected {}, but the statement ends", what));
  constexpr std::array<std::string_view, 4> kTypographic = {"‘", "’", "“", "”"};
  if (std::ranges::any_of(kTypographic, [&](auto quote) { return rest_.starts_with(quote); })) {
    Reject("this is a typographic quote, as web pages write them. Type ' or \" instead");
  }
  constexpr size_t kShownBytes = 30;
  size_t length = std::min({rest_.find_first_of("\r\n"), rest_.size(), kShownBytes});
  while (length < rest_.size() && (rest_[length] & 0xC0) == 0x80) ++length;
  Reject(fmt::format("expected {} at `{}`", what, rest_.substr(0, length)));
}

void Scanner::Reject(std::string_view cause) const {
  TextPosition position = origin_;
  const std::string_view before = text_.substr(0, text_.size() - rest_.size());
  for (const char byte : AtEnd() ? absl::StripTrailingAsciiWhitespace(before) : before) {
    position.Advance(byte);
  }
  Refuse(Fault::kParse, "line {}, column {}: {}", position.line, position.column, cause);
}

std::string_view Scanner::Take(size_t bytes) {
  const std::string_view taken = rest_.substr(0, bytes);
  rest_ = absl::StripLeadingAsciiWhitespace(rest_.substr(bytes));
  return taken;
}

std::string_view Scanner::TakeDelimited() {
  const size_t end = FindCloser(rest_, 1, rest_.front());
  if (end == rest_.size()) Reject(fmt::format("this {} is never closed", rest_.front()));
  return Take(end + 1).substr(1, end - 1);
}

std::string QuoteName(std::string_view name) {
  if (!name.empty() && absl::ascii_isalpha(name.front()) &&
      std::ranges::all_of(name, absl::ascii_isalnum)) {
    return std::string(name);
  }
  return fmt::format("{0}{1}{0}", FindCloser(name, 0, '\'') == name.size() ? '\'' : '"', name);
}

}  // namespace colonnade::hql
