// LIKE and regular expressions. The latter are RE2's, which take linear time and so lack Java's
// backreferences and lookaround.

#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "expr/function_table.h"
#include "types/number.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;
using Text = std::string_view;

// A backslash escapes only a wildcard.
bool StartsWithEscape(Text pattern) {
  return pattern.starts_with("\\%") || pattern.starts_with("\\_");
}

bool MatchesLike(Text text, Text pattern) {
  // Where to try again, a character further on, if what follows the last `%` fails to match.
  std::optional<Text> retry_pattern;
  Text retry_text;
  while (!text.empty()) {
    const size_t escape = StartsWithEscape(pattern) ? 1 : 0;
    if (pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      retry_pattern = pattern;
      retry_text = text;
    } else if (pattern.starts_with('_')) {
      pattern.remove_prefix(1);
      TakeChar(text);
    } else if (!pattern.empty() && pattern[escape] == text.front()) {
      pattern.remove_prefix(escape + 1);
      text.remove_prefix(1);
    } else if (retry_pattern) {
      TakeChar(retry_text);
      text = retry_text;
      pattern = *retry_pattern;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%') == Text::npos;
}

ExprPtr BindLike(Call& call) {
  call.CoerceAll(kString);
  if (const auto* pattern = std::get_if<std::string>(&call.args[1]->constant)) {
    const size_t begin = std::min(pattern->find_first_not_of('%'), pattern->size());
    const size_t end = std::max(pattern->find_last_not_of('%') + 1, begin);
    const std::string part = pattern->substr(begin, end - begin);
    if (part.find_first_of("%_\\") == Text::npos) {
      call.bound_args = 1;
      return call.Map(kBoolean,
                      [part, any_before = begin > 0, any_after = end < pattern->size()](Text text) {
                        if (any_before)
                          return any_after ? text.find(part) != Text::npos : text.ends_with(part);
                        return any_after ? text.starts_with(part) : text == part;
                      });
    }
  }
  return call.Map(kBoolean, [](Text text, Text pattern) { return MatchesLike(text, pattern); });
}

// The regular expressions of a call's second argument. Thread-safe.
class Regexes {
 public:
  // Throws kInvalid if the argument is a constant that does not compile.
  explicit Regexes(Call& call) {
    call.Coerce(1, kString);
    const auto* pattern = std::get_if<std::string>(&call.args[1]->constant);
    if (pattern == nullptr) return;
    constant_ = std::make_shared<RE2>(*pattern, RE2::Quiet);
    if (!constant_->ok()) {
      Fail(ErrorCode::kInvalid, "`{}` cannot use the regular expression '{}': {}", call.name,
           *pattern, constant_->error());
    }
  }

  const RE2* constant() const { return constant_.get(); }

  // Returns nullptr if `pattern` does not compile. Valid until this thread's next call.
  const RE2* Get(Text pattern) const {
    if (constant_) return constant_.get();
    thread_local std::unique_ptr<RE2> last;
    if (!last || last->pattern() != pattern) last = std::make_unique<RE2>(pattern, RE2::Quiet);
    return last->ok() ? last.get() : nullptr;
  }

 private:
  std::shared_ptr<const RE2> constant_;
};

ExprPtr BindRegexTest(Call& call) {
  return call.Map(kBoolean, {kString},
                  [regexes = Regexes(call)](Text text, Text pattern) -> std::optional<bool> {
                    const RE2* regex = regexes.Get(pattern);
                    if (regex == nullptr) return std::nullopt;
                    return !pattern.empty() && RE2::PartialMatch(text, *regex);
                  });
}

ExprPtr BindRegexExtract(Call& call) {
  call.Default(2, int64_t{1}, kInt);
  call.Coerce(2, kBigInt);
  const Regexes regexes(call);
  const auto has_group = [](const RE2& regex, int64_t group) {
    return group >= 0 && group <= regex.NumberOfCapturingGroups();
  };
  const auto* wanted = std::get_if<int64_t>(&call.args[2]->constant);
  if (wanted != nullptr && regexes.constant() != nullptr &&
      !has_group(*regexes.constant(), *wanted)) {
    Fail(ErrorCode::kInvalid,
         "The regular expression '{}' has no group {}. Group 0 is the whole match",
         regexes.constant()->pattern(), *wanted);
  }
  return call.Map(
      kString, {kString}, [=](Text text, Text pattern, int64_t group) -> std::optional<Text> {
        const RE2* regex = regexes.Get(pattern);
        if (regex == nullptr || !has_group(*regex, group)) return std::nullopt;
        std::vector<Text> groups(group + 1);
        if (text.empty()) text = "";  // So that only a group that took no part has no address.
        if (!regex->Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(),
                          static_cast<int>(group) + 1)) {
          return Text();
        }
        return groups.back().data() != nullptr ? std::optional(groups.back()) : std::nullopt;
      });
}

// Appends `replacement`, in which `$1` is a group and a backslash escapes. Fails on a bad group.
bool AppendReplacement(std::string& out, Text replacement, std::span<const Text> groups) {
  for (size_t i = 0; i < replacement.size(); ++i) {
    if (replacement[i] != '$') {
      if (replacement[i] == '\\') ++i;
      if (i == replacement.size()) return false;
      out += replacement[i];
      continue;
    }
    std::optional<size_t> group;
    for (; i + 1 < replacement.size() && IsDigit(replacement[i + 1]); ++i) {
      const size_t longer = group.value_or(0) * 10 + (replacement[i + 1] - '0');
      if (longer >= groups.size()) break;
      group = longer;
    }
    if (!group) return false;
    out += groups[*group];
  }
  return true;
}

std::optional<std::string> ReplaceMatches(Text text, const RE2& regex, Text replacement) {
  const bool uses_groups = replacement.find('$') != Text::npos;
  std::vector<Text> groups(uses_groups ? regex.NumberOfCapturingGroups() + 1 : 1);
  std::string out;
  size_t copied = 0;
  for (size_t from = 0;
       from <= text.size() && regex.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(),
                                          static_cast<int>(groups.size()));) {
    const size_t begin = groups[0].data() - text.data();
    out += text.substr(copied, begin - copied);
    if (!AppendReplacement(out, replacement, groups)) return std::nullopt;
    from = copied = begin + groups[0].size();
    if (groups[0].empty()) from += std::max<size_t>(BytesOfChars(text.substr(from), 1), 1);
  }
  return out.append(text.substr(copied));
}

ExprPtr BindRegexReplace(Call& call) {
  call.CoerceAll(kString);
  return call.Map(kString, [regexes = Regexes(call)](Text text, Text pattern, Text replacement) {
    const RE2* regex = regexes.Get(pattern);
    return regex != nullptr ? ReplaceMatches(text, *regex, replacement) : std::nullopt;
  });
}

constexpr Function kPatternFunctions[] = {
    {"like", 2, 2, "Whether a string fits a pattern: % is any text and _ any character", BindLike},
    {"rlike regexp", 2, 2, "Whether part of a string matches a regular expression", BindRegexTest},
    {"regexp_extract", 2, 3, "regexp_extract(s, regex[, group]): a group of the first match",
     BindRegexExtract},
    {"regexp_replace", 3, 3, "regexp_replace(s, regex, new): replaces each match; $1 is a group",
     BindRegexReplace},
};

}  // namespace

std::span<const Function> PatternFunctions() { return kPatternFunctions; }

}  // namespace colonnade
