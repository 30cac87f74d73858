#include "base/access.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"

namespace colonnade {

bool Access::Allows(Right right, std::string_view database) const {
  return std::ranges::any_of(grants, [&](const auto& grant) {
    const auto& [scope, granted] = grant;
    const bool within = database.starts_with(scope) &&
                        (database.size() == scope.size() || database[scope.size()] == '/');
    return granted >= right && (within || scope == kAllDatabases);
  });
}

void Access::Require(Right right, std::string_view database) const {
  if (Allows(right, database)) return;
  constexpr std::array kNames = {"read", "write", "admin"};
  Fail(ErrorCode::kDenied, "User '{}' lacks the {} right on {}", user,
       kNames[static_cast<size_t>(right)],
       database == kAllDatabases ? "all databases" : fmt::format("database '{}'", database));
}

std::filesystem::path Access::ResolveFile(const std::filesystem::path& path, Side side) const {
  if (side == Side::kClient && fetch_client_file) return fetch_client_file(path);
  if (folders.empty()) return home / path;
  // `..` goes first: after a missing folder it would hide the links that follow.
  std::filesystem::path real = std::filesystem::weakly_canonical((home / path).lexically_normal());
  const auto holds = [&](const std::filesystem::path& folder) {
    return std::ranges::mismatch(folder, real).in1 == folder.end();
  };
  // A link that is still there leads nowhere, and a write would follow it.
  if (std::ranges::any_of(folders, holds) && !std::filesystem::is_symlink(real)) return real;
  const auto names = std::views::transform(folders, [](const auto& at) { return at.string(); });
  Fail(ErrorCode::kDenied,
       "'{}' is outside the folders that this server lets clients use: {}. Move it there, or start "
       "the server with --allow-folder",
       path.string(), fmt::join(names, ", "));
}

}  // namespace colonnade
