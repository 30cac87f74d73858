#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/random_bytes.h"
#include "net/addresses.h"
#include "service/users.h"

namespace colonnade {

// Checks passwords at a bounded cost. Once a user's password has been seen, no check of theirs
// needs the slow hash, and at most one of those runs at a time. Thread-safe.
class PasswordChecker {
 public:
  // After 10 wrong passwords for a user from one address, even the right one fails for the rest of
  // the minute.
  bool Check(const PasswordHash& stored, std::string_view password, const net::Ip& from);

 private:
  std::optional<bool> CheckKnown(const std::string& salt, const std::string& digest,
                                 const net::Ip& from);

  const std::string key_ = RandomBytes(32);
  std::mutex hashing_;

  // A salt stands for one user's present password.
  std::mutex mutex_;                            // Guards what follows.
  std::map<std::string, std::string> digests_;  // Quick, keyed ones of right passwords, by salt.
  std::map<std::pair<std::string, net::Ip>, int> failures_;
  std::chrono::steady_clock::time_point failures_expire_;
};

}  // namespace colonnade
