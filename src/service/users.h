#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/access.h"

namespace colonnade {

// In the order of Right.
inline constexpr std::array<std::string_view, 3> kRightNames = {"read", "write", "admin"};

struct PasswordHash {
  // With a new salt. This and Matches take about 50 ms and 32 MiB.
  static PasswordHash Of(std::string_view password);
  bool Matches(std::string_view password) const;
  bool operator==(const PasswordHash&) const = default;

  uint64_t cost = 0;  // scrypt's N.
  std::string salt;
  std::string hash;
};

struct User {
  bool operator==(const User&) const = default;

  PasswordHash password;
  decltype(Access::grants) grants;
};

using Users = std::map<std::string, User, std::less<>>;

std::filesystem::path UsersFile(const std::filesystem::path& database_folder);

// None if there is no file. Throws kDamaged, kUnsupported for a later version's, or kIo.
Users ReadUsers(const std::filesystem::path& database_folder);

// Stores what `edit` makes of the users, atomically. Other processes may read or edit meanwhile.
void EditUsers(const std::filesystem::path& database_folder,
               const std::function<void(Users&)>& edit);

}  // namespace colonnade
