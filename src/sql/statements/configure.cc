// The statements that change only the session.

#include <absl/strings/str_split.h>

#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/statements.h"

namespace colonnade::statements {
namespace {

// The zone in `TIME ZONE name`, which may be quoted.
std::optional<std::string> ZoneNamedBy(std::string_view text) {
  const std::vector<std::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\r\n'\""), absl::SkipEmpty());
  if (words.size() != 3 || !SameName(words[0], "time") || !SameName(words[1], "zone")) {
    return std::nullopt;
  }
  return std::string(words[2]);
}

}  // namespace

Result Run(const ast::Use& use, SessionState& session) {
  session.current_database = session.names().RequireDatabase(use.database);
  return {};
}

Result Run(const ast::Set& set, SessionState& session) {
  const std::string& wanted = set.name.text;
  if (set.value) {
    At(set.name.offset, [&] { session.settings.Set(wanted, *set.value); });
    return {};
  }
  if (const std::optional<std::string> zone = ZoneNamedBy(wanted)) {
    At(set.name.offset, [&] { session.settings.Set("hive.local.time.zone", *zone); });
    return {};
  }
  if (wanted.find(' ') != std::string::npos) {
    FailUnsupported(set.name.offset, fmt::format("SET {:.40}", wanted));
  }
  std::vector<std::string> lines;
  if (wanted.empty() || wanted == "-v") {
    for (const auto& [name, value] : session.settings.values()) {
      lines.push_back(fmt::format("{}={}", name, value));
    }
  } else {
    const std::string* value = session.settings.Find(wanted);
    lines.push_back(wanted + (value != nullptr ? "=" + *value : " is undefined"));
  }
  return TextResult({"set"}, lines);
}

Result Run(const ast::Reset& /*reset*/, SessionState& session) {
  session.settings.Reset();
  return {};
}

}  // namespace colonnade::statements
