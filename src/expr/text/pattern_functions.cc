// LIKE and regular expressions.

#include <absl/container/inlined_vector.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/prepared.h"
#include "expr/text/find.h"
#include "expr/text/regex.h"
#include "types/nested.h"
#include "types/number.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;
using MatchGroups = absl::InlinedVector<Text, 8>;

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

// For a pattern whose only wildcard is `%`, and which `parts` lie between.
bool MatchesParts(Text text, std::span<const std::string> parts) {
  const Text first = parts.front();
  const Text last = parts.back();
  if (parts.size() == 1) return text == first;
  if (text.size() < first.size() + last.size() || !text.starts_with(first) ||
      !text.ends_with(last)) {
    return false;
  }
  text = text.substr(first.size(), text.size() - first.size() - last.size());
  for (const std::string& part : parts.subspan(1, parts.size() - 2)) {
    const size_t at = FindPart(text, part);
    if (at == Text::npos) return false;
    text.remove_prefix(at + part.size());
  }
  return true;
}

ExprPtr BindLike(Call& call) {
  call.CoerceAll(kString);
  const auto* pattern = std::get_if<std::string>(&call.args[1]->constant);
  if (pattern == nullptr || pattern->find_first_of("_\\") != Text::npos) {
    return call.Map(kBoolean, [](Text text, Text form) { return MatchesLike(text, form); });
  }
  call.bound_args = 1;
  const std::vector<std::string> parts = absl::StrSplit(*pattern, '%');
  return call.Map(kBoolean, [parts](Text text) { return MatchesParts(text, parts); });
}

ExprPtr BindRegexTest(Call& call) {
  return call.Map(
      kBoolean, {kString},
      [regexes = Prepared<Regex>(call, 1)](Text text, Text pattern) -> std::optional<bool> {
        const Regex* regex = regexes.Get(pattern);
        if (regex == nullptr) return std::nullopt;
        return !pattern.empty() && regex->Find(text, 0, {});
      });
}

ExprPtr BindRegexExtract(Call& call) {
  call.Default(2, int64_t{1}, kInt);
  call.Coerce(2, kBigInt);
  const Prepared<Regex> regexes(call, 1);
  const auto has_group = [](const Regex& regex, int64_t group) {
    return static_cast<size_t>(group) < regex.group_count();
  };
  const auto* wanted = std::get_if<int64_t>(&call.args[2]->constant);
  if (wanted != nullptr && regexes.constant() != nullptr &&
      !has_group(*regexes.constant(), *wanted)) {
    Fail(ErrorCode::kInvalid,
         "The regular expression '{:.200}' has no group {}. Group 0 is the whole match",
         std::get<std::string>(call.args[1]->constant), *wanted);
  }
  return call.Map(
      kString, {kString}, [=](Text text, Text pattern, int64_t group) -> std::optional<Text> {
        const Regex* regex = regexes.Get(pattern);
        if (regex == nullptr || !has_group(*regex, group)) return std::nullopt;
        MatchGroups groups(group + 1);
        if (!regex->Find(text, 0, groups)) return Text();
        return groups.back().data() != nullptr ? std::optional(groups.back()) : std::nullopt;
      });
}

// Removes the `1` or `{name}` that follows a `$`, and returns its group, if there is one.
std::optional<size_t> TakeGroup(Text& rest, const Regex& regex) {
  std::optional<size_t> group;
  if (const size_t close = rest.find('}'); rest.starts_with('{') && close != Text::npos) {
    group = regex.GroupNamed(rest.substr(1, close - 1));
    rest.remove_prefix(close + 1);
    return *group < regex.group_count() ? group : std::nullopt;
  }
  for (; !rest.empty() && IsDigit(rest.front()); rest.remove_prefix(1)) {
    const size_t longer = group.value_or(0) * 10 + (rest.front() - '0');
    if (longer >= regex.group_count()) break;
    group = longer;
  }
  return group;
}

// Appends `rest`, in which `$1` is a group and a backslash escapes. Fails on a bad group.
bool AppendReplacement(std::string& out, Text rest, const Regex& regex, const MatchGroups& groups) {
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == '$') {
      const std::optional<size_t> group = TakeGroup(rest, regex);
      if (!group) return false;
      out += groups[*group];
      CheckValueSize(out.size());
    } else if (c == '\\') {
      if (rest.empty()) return false;
      out += TakeChar(rest);
    } else {
      out += c;
    }
  }
  return true;
}

ExprPtr BindRegexReplace(Call& call) {
  return call.Write(
      kString, {kString, kString, kString},
      [regexes = Prepared<Regex>(call, 1)](std::string& out, Text text, Text pattern,
                                           Text replacement) {
        const Regex* regex = regexes.Get(pattern);
        if (regex == nullptr) return false;
        MatchGroups groups(replacement.find('$') != Text::npos ? regex->group_count() : 1);
        bool valid = true;
        const Text rest = regex->ForEachMatch(text, groups, [&](Text before) {
          CheckValueSize(out.append(before).size());
          return valid = AppendReplacement(out, replacement, *regex, groups);
        });
        out += rest;
        return valid;
      });
}

// Calls `visit` with each piece between matches, as Java splits: into at most `most`, and not at an
// empty match at the start.
template <typename Visit>
void ForEachPiece(Text text, const Regex& regex, size_t most, const Visit& visit) {
  Text match;
  size_t pieces = 1;
  visit(regex.ForEachMatch(text, {&match, 1}, [&](Text before) {
    if (pieces == 1 && before.empty() && match.empty()) return true;
    visit(before);
    return ++pieces < most;
  }));
}

ExprPtr BindSplit(Call& call) {
  return call.Write(
      Type::Array(kString), {kString},
      [regexes = Prepared<Regex>(call, 1)](std::string& out, Text text, Text pattern) {
        const Regex* regex = regexes.Get(pattern);
        if (regex == nullptr) return false;
        if (const std::optional<char> separator = regex->only_byte()) {
          AppendTextItems(out, text, *separator);
        } else {
          ForEachPiece(text, *regex, SIZE_MAX, [&out](Text piece) { AppendTextItem(out, piece); });
        }
        return true;
      });
}

void AppendMapOfText(std::string& out, Text text, const Regex& between, const Regex& within) {
  // Empty entries at the end are dropped.
  size_t kept = 0;
  ForEachPiece(text, between, SIZE_MAX, [&](Text entry) {
    size_t items = 0;
    ForEachPiece(entry, within, 2, [&](Text piece) {
      AppendTextItem(out, piece);
      ++items;
    });
    if (items == 1) out += kNullItem;
    if (!entry.empty() || text.empty()) kept = out.size();
  });
  out.resize(kept);
  SortMapEntries(out);
}

ExprPtr BindTextToMap(Call& call) {
  for (const size_t index : {1, 2}) {
    const ExprPtr usual = MakeConstant(std::string(index == 1 ? "," : ":"), kString);
    call.Default(index, {}, kString);
    call.args[index] = MakeCall("coalesce", {call.args[index], usual});
  }
  const Type type = Type::Map(kString, kString);
  const Prepared<Regex> between(call, 1);
  const Prepared<Regex, 1> within(call, 2);
  call.Coerce(0, kString);
  return call.Finish(type, [=](std::span<const Vector> args, size_t rows) {
    Vector result(type, rows);
    WriteRows(result, [&](std::string& out, size_t row) {
      const Regex* outer = between.Get(args[1].values<Text>()[row]);
      const Regex* inner = within.Get(args[2].values<Text>()[row]);
      if (outer == nullptr || inner == nullptr) return false;
      if (!args[0].IsNull(row)) AppendMapOfText(out, args[0].values<Text>()[row], *outer, *inner);
      return true;
    });
    return result;
  });
}

constexpr Function kPatternFunctions[] = {
    {"like", 2, 2, "s LIKE pattern",
     "Whether s fits a pattern, in which % is any text and _ any character", BindLike},
    {"rlike regexp", 2, 2, "s RLIKE regex", "Whether part of s matches a regular expression",
     BindRegexTest},
    {"regexp_extract", 2, 3, "regexp_extract(s, regex[, group])",
     "A group of the first match, by default group 1, or '' if there is no match",
     BindRegexExtract},
    {"regexp_replace", 3, 3, "regexp_replace(s, regex, new)",
     "s with each match replaced. In new, $1 is a group", BindRegexReplace},
    {"split", 2, 2, "split(s, regex)", "An array of the pieces between matches", BindSplit},
    {"str_to_map", 1, 3, "str_to_map(s[, between[, within]])",
     "A map of text like 'a:1,b:2', split by two regular expressions", BindTextToMap},
};

}  // namespace

std::span<const Function> PatternFunctions() { return kPatternFunctions; }

}  // namespace colonnade
