#include "expr/text/regex.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "base/error.h"
#include "expr/text/find.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

std::optional<std::string> LiteralOfRegex(std::string_view pattern) {
  std::string literal;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\' && i + 1 < pattern.size() && absl::ascii_ispunct(pattern[i + 1])) {
      ++i;
    } else if (absl::StrContains("\\.^$|?*+()[{", pattern[i])) {
      return std::nullopt;
    }
    literal += pattern[i];
  }
  return literal.empty() ? std::nullopt : std::optional(literal);
}

size_t ThreadNumber() {
  static std::atomic<size_t> next = 0;
  thread_local const size_t number = next++;
  return number;
}

// Rewrites what the two dialects spell differently.
class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  std::string Translate() {
    while (!rest_.empty()) {
      if (Take("\\")) {
        TranslateEscape();
      } else if (class_depth_ > 0) {
        TranslateInClass();
      } else {
        TranslateOutsideClass();
      }
    }
    return out_;
  }

 private:
  bool Take(std::string_view prefix) { return absl::ConsumePrefix(&rest_, prefix); }

  std::string_view TakeUpTo(std::string_view end) {
    const std::string_view taken = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(taken.size());
    Take(end);
    return taken;
  }

  [[noreturn]] void Refuse(std::string_view feature) const {
    Fail(ErrorCode::kUnsupported, "The regular expression '{:.200}' has {}, which is not supported",
         pattern_, feature);
  }

  void TranslateOutsideClass() {
    if (Take("(?=") || Take("(?!")) Refuse("a lookahead");
    if (Take("(?<=") || Take("(?<!")) Refuse("a lookbehind");
    if (Take("(?>")) Refuse("an atomic group");
    if (Take("*+") || Take("++") || Take("?+") || Take("}+")) Refuse("a possessive quantifier");
    if (Take("(?")) {
      TranslateFlags();
    } else if (Take("[")) {
      class_depth_ = 1;
      negated_ = Take("^");
      out_ += negated_ ? "[^" : "[";
      if (Take("]")) out_ += "\\]";
    } else if (!dot_takes_all_ && Take(".")) {
      out_ += R"([^\n\r\x{85}\x{2028}\x{2029}])";
    } else {
      out_ += TakeChar(rest_);
    }
  }

  void TranslateFlags() {
    out_ += "(?";
    for (; !rest_.empty() && absl::StrContains("imsudxU-", rest_.front()); rest_.remove_prefix(1)) {
      const char flag = rest_.front();
      if (flag == 'x' || flag == 'U') Refuse(fmt::format("the flag (?{})", flag));
      // RE2 then keeps track of where the flag holds.
      if (flag == 's' || flag == 'd') dot_takes_all_ = true;
      if (flag != 'u' && flag != 'd') out_ += flag;
    }
    if (out_.ends_with("(?") && rest_.starts_with(')')) out_ += ':';
  }

  // A class within a class is their union.
  void TranslateInClass() {
    if (Take("&&")) Refuse("an intersection of classes");
    if (Take("[")) {
      if (negated_ || Take("^")) Refuse("a negated class with another inside it");
      ++class_depth_;
    } else if (Take("]")) {
      if (--class_depth_ == 0) out_ += ']';
    } else {
      out_ += TakeChar(rest_);
    }
  }

  void AppendClass(std::string_view members, bool negated) {
    if (class_depth_ == 0) {
      out_ += fmt::format("[{}{}]", negated ? "^" : "", members);
      return;
    }
    if (negated) Refuse("\\H or \\V inside a class");
    out_ += members;
  }

  void AppendPosixClass(std::string_view name, bool negated) {
    AppendClass(fmt::format("[:{}{}:]", negated ? "^" : "", name), false);
  }

  void TranslateProperty(bool negated) {
    constexpr std::string_view kPosix[] = {"Lower",  "Upper", "ASCII", "Alpha", "Digit",
                                           "Alnum",  "Punct", "Graph", "Print", "Blank",
                                           "XDigit", "Cntrl", "Space"};
    std::string_view name = Take("{") ? TakeUpTo("}") : TakeChar(rest_);
    if (std::ranges::count(kPosix, name) > 0) {
      AppendPosixClass(absl::AsciiStrToLower(name), negated);
      return;
    }
    absl::ConsumePrefix(&name, "Is");
    const std::string property = fmt::format("\\{}{{{}}}", negated ? 'P' : 'p', name);
    if (!RE2(property, RE2::Quiet).ok()) Refuse("the property " + property);
    out_ += property;
  }

  void TranslateEscape() {
    const std::string_view character = TakeChar(rest_);
    const char c = character.size() == 1 ? character.front() : '\0';
    if ((c >= '1' && c <= '9') || c == 'k') Refuse("a backreference");
    if (c == 'G' || c == 'Z' || c == 'X' || c == 'C') Refuse(fmt::format("\\{}", c));
    switch (c) {
      case 'Q':
        out_ += RE2::QuoteMeta(TakeUpTo("\\E"));
        break;
      case 'p':
      case 'P':
        TranslateProperty(c == 'P');
        break;
      case 's':
      case 'S':
        AppendPosixClass("space", c == 'S');
        break;
      case 'h':
      case 'H':
        AppendClass(R"(\t\p{Zs}\x{180e})", c == 'H');
        break;
      case 'v':
      case 'V':
        AppendClass(R"(\n-\r\x{85}\x{2028}\x{2029})", c == 'V');
        break;
      case 'R':
        out_ += R"((?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}]))";
        break;
      case 'e':
        out_ += "\\x1b";
        break;
      case 'c':
        out_ +=
            fmt::format("\\x{:02x}", rest_.empty() ? 0 : (TakeChar(rest_).front() & 0x7f) ^ 0x40);
        break;
      case 'u':
        out_ += fmt::format("\\x{{{}}}", rest_.substr(0, 4));
        rest_.remove_prefix(std::min<size_t>(4, rest_.size()));
        break;
      case '0':
        TranslateOctal();
        break;
      default:
        if (character.size() <= 1) out_ += '\\';
        out_ += character;
    }
  }

  void TranslateOctal() {
    int value = 0;
    for (int i = 0; i < 3 && value < 32 && !rest_.empty() && (rest_.front() & ~7) == '0'; ++i) {
      value = value * 8 + (TakeChar(rest_).front() - '0');
    }
    out_ += fmt::format("\\x{:02x}", value);
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::string out_;
  int class_depth_ = 0;
  bool negated_ = false;  // Of the outermost class.
  bool dot_takes_all_ = false;
};

}  // namespace

Regex::Regex(std::string_view pattern) : makers_slot_(ThreadNumber() % kSlots) {
  if (std::optional<std::string> literal = LiteralOfRegex(pattern)) {
    literal_ = std::move(*literal);
    return;
  }
  compiled_ = std::make_unique<RE2>(RegexTranslator(pattern).Translate(), RE2::Quiet);
  if (compiled_->ok()) return;
  const bool is_too_large = compiled_->error_code() == RE2::ErrorPatternTooLarge ||
                            compiled_->error_code() == RE2::ErrorRepeatSize;
  Fail(is_too_large ? ErrorCode::kLimit : ErrorCode::kInvalid,
       "Cannot use the regular expression '{:.200}': {:.200}", pattern, compiled_->error());
}

Regex::~Regex() = default;

size_t Regex::group_count() const {
  return compiled_ ? compiled_->NumberOfCapturingGroups() + 1 : 1;
}

size_t Regex::GroupNamed(std::string_view name) const {
  if (!compiled_) return group_count();
  const auto found = compiled_->NamedCapturingGroups().find(std::string(name));
  return found != compiled_->NamedCapturingGroups().end() ? found->second : group_count();
}

bool Regex::Find(std::string_view text, size_t from, std::span<std::string_view> groups) const {
  if (text.data() == nullptr) text = "";
  if (compiled_) {
    return ForThisThread().Match(text, from, text.size(), RE2::UNANCHORED, groups.data(),
                                 static_cast<int>(groups.size()));
  }
  const size_t at = FindPart(text.substr(from), literal_);
  if (at == std::string_view::npos) return false;
  if (!groups.empty()) groups[0] = text.substr(from + at, literal_.size());
  return true;
}

const RE2& Regex::ForThisThread() const {
  const size_t slot = ThreadNumber() % kSlots;
  if (slot == makers_slot_) return *compiled_;
  Copy& copy = copies_[slot];
  std::call_once(copy.made, [&] {
    copy.compiled = std::make_unique<RE2>(compiled_->pattern(), compiled_->options());
  });
  return *copy.compiled;
}

size_t Regex::NextCharacter(std::string_view text, size_t at) {
  return at + std::max<size_t>(BytesOfChars(text.substr(at), 1), 1);
}

}  // namespace colonnade
