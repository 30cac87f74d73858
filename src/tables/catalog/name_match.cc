#include "tables/catalog/name_match.h"

#include <fmt/ranges.h>

#include <vector>

#include "absl/strings/match.h"
#include "base/error.h"

namespace colonnade {

std::optional<std::string> MatchIgnoringCase(std::string_view wanted,
                                             std::span<const std::string> stored) {
  std::vector<std::string_view> matches;
  for (const std::string& name : stored) {
    if (absl::EqualsIgnoreCase(name, wanted)) matches.push_back(name);
  }
  if (matches.size() > 1) {
    Fail(ErrorCode::kInvalid,
         "`{}` is ambiguous: `{}` differ only in case. The HBase shell can tell them apart.",
         wanted, fmt::join(matches, "` and `"));
  }
  return matches.empty() ? std::nullopt : std::optional<std::string>(matches.front());
}

}  // namespace colonnade
