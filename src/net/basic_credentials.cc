#include "net/basic_credentials.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

namespace colonnade::net {

std::optional<Credentials> ParseBasicCredentials(std::string_view authorization) {
  constexpr std::string_view kScheme = "Basic ";
  std::string decoded;
  if (!absl::StartsWithIgnoreCase(authorization, kScheme) ||
      !absl::Base64Unescape(authorization.substr(kScheme.size()), &decoded)) {
    return std::nullopt;
  }
  std::pair<std::string, std::string> parts = absl::StrSplit(decoded, absl::MaxSplits(':', 1));
  return Credentials{std::move(parts.first), std::move(parts.second)};
}

}  // namespace colonnade::net
