#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "expr/function_table.h"
#include "types/number.h"

namespace colonnade {
namespace {

// The parts of a URL, as java.net.URL finds them.
struct UrlParts {
  std::optional<Text> operator[](Text name) const {
    if (name == "HOST") return host;
    if (name == "PATH") return path;
    if (name == "QUERY") return query;
    if (name == "REF") return fragment;
    if (name == "PROTOCOL") return protocol;
    if (name == "FILE") return file;
    if (name == "AUTHORITY") return authority;
    return name == "USERINFO" ? user : std::nullopt;
  }

  Text protocol;
  Text host;
  Text path;
  Text file;  // The path and the query.
  std::optional<Text> authority;
  std::optional<Text> user;
  std::optional<Text> query;
  std::optional<Text> fragment;
};

// Cuts `text` at the first `mark`, and returns what follows that.
std::optional<Text> CutAfter(Text& text, char mark) {
  const size_t at = text.find(mark);
  if (at == Text::npos) return std::nullopt;
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

bool ReadAuthority(Text authority, UrlParts& parts) {
  parts.authority = authority;
  if (std::ranges::count(authority, '@') > 1) return true;
  if (const std::optional<Text> rest = CutAfter(authority, '@')) {
    parts.user = std::exchange(authority, *rest);
  }
  const size_t colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  parts.host = authority.substr(0, colon);
  return colon == Text::npos || std::ranges::all_of(authority.substr(colon + 1), IsDigit);
}

std::optional<UrlParts> SplitUrl(Text url) {
  // Java refuses any other.
  constexpr Text kProtocols[] = {"http", "https", "ftp", "file", "jar", "mailto"};
  Text scheme = TrimBlanks(url);
  const std::optional<Text> after_scheme = CutAfter(scheme, ':');
  const auto* protocol = std::ranges::find_if(
      kProtocols, [scheme](Text known) { return absl::EqualsIgnoreCase(scheme, known); });
  if (!after_scheme || protocol == std::end(kProtocols)) return std::nullopt;
  UrlParts parts{.protocol = *protocol};
  Text rest = *after_scheme;
  parts.fragment = CutAfter(rest, '#');
  if (rest.starts_with("//")) {
    const size_t end = std::min(rest.find_first_of("/?", 2), rest.size());
    if (!ReadAuthority(rest.substr(2, end - 2), parts)) return std::nullopt;
    rest.remove_prefix(end);
  }
  parts.file = rest;
  parts.query = CutAfter(rest, '?');
  parts.path = rest;
  return parts;
}

std::optional<Text> PartOfUrl(Text url, Text name) {
  const std::optional<UrlParts> parts = SplitUrl(url);
  return parts ? (*parts)[name] : std::nullopt;
}

std::optional<Text> ParameterOfUrl(Text url, Text name, Text key) {
  const std::optional<Text> query = name == "QUERY" ? PartOfUrl(url, name) : std::nullopt;
  if (!query) return std::nullopt;
  for (const Text pair : absl::StrSplit(*query, '&')) {
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with('='))
      return pair.substr(key.size() + 1);
  }
  return std::nullopt;
}

ExprPtr BindParseUrl(Call& call) {
  call.CoerceAll(TypeId::kString);
  if (call.args.size() == 2) {
    return call.Map(TypeId::kString, [](Text url, Text name) { return PartOfUrl(url, name); });
  }
  return call.Map(TypeId::kString,
                  [](Text url, Text name, Text key) { return ParameterOfUrl(url, name, key); });
}

constexpr Function kUrlFunctions[] = {
    {"parse_url", 2, 3, "parse_url(url, part[, key])",
     "The PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF, or one key of the QUERY",
     BindParseUrl},
};

}  // namespace

std::span<const Function> UrlFunctions() { return kUrlFunctions; }

}  // namespace colonnade
