// `users.json`, which only the folder's owner may read, is sealed with a checksum:
//
//   {"version": 1,
//    "users": {NAME: {"scrypt": {"n": 32768, "salt": BASE64, "hash": BASE64},
//                     "grants": {DATABASE or "*": "read" or "write" or "admin"}}}}
//
// scrypt's r is 8 and its p is 1.

#include "service/users.h"

#include <absl/strings/escaping.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/file.h"
#include "base/random_bytes.h"
#include "net/descriptor.h"
#include "service/sealed_json.h"

namespace colonnade {
namespace {

constexpr int kUsersVersion = 1;
constexpr uint64_t kScryptCost = 1 << 15;
constexpr size_t kSaltBytes = 16;
constexpr size_t kHashBytes = 32;
constexpr std::string_view kUsersRemedy = "Restore it, or remove it and add the users again";

unsigned char* AsBytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string Scrypt(std::string_view password, std::string salt, uint64_t cost) {
  constexpr uint64_t kMaxMemoryBytes = 1 << 30;
  std::string hash(kHashBytes, '\0');
  if (EVP_PBE_scrypt(password.data(), password.size(), AsBytes(salt), salt.size(), cost, 8, 1,
                     kMaxMemoryBytes, AsBytes(hash), hash.size()) != 1) {
    Fail(ErrorCode::kLimit, "Cannot hash a password with scrypt at a cost of {}", cost);
  }
  return hash;
}

User UserFromJson(const nlohmann::json& entry) {
  const nlohmann::json& scrypt = entry.at("scrypt");
  User user{{.cost = scrypt.at("n").get<uint64_t>()}};
  if (!absl::Base64Unescape(scrypt.at("salt").get<std::string>(), &user.password.salt) ||
      !absl::Base64Unescape(scrypt.at("hash").get<std::string>(), &user.password.hash) ||
      user.password.hash.size() != kHashBytes) {
    throw std::invalid_argument("a password's hash is not whole");
  }
  for (const auto& [database, name] : entry.at("grants").items()) {
    const auto* const right = std::ranges::find(kRightNames, name.get<std::string>());
    if (right == kRightNames.end()) throw std::invalid_argument("a right is unknown");
    user.grants[database] = static_cast<Right>(right - kRightNames.begin());
  }
  return user;
}

std::string UsersToJson(const Users& users) {
  nlohmann::json file = {{"version", kUsersVersion}, {"users", nlohmann::json::object()}};
  for (const auto& [name, user] : users) {
    nlohmann::json& entry = file["users"][name];
    entry["scrypt"] = {{"n", user.password.cost},
                       {"salt", absl::Base64Escape(user.password.salt)},
                       {"hash", absl::Base64Escape(user.password.hash)}};
    entry["grants"] = nlohmann::json::object();
    for (const auto& [database, right] : user.grants) {
      entry["grants"][database] = kRightNames[static_cast<size_t>(right)];
    }
  }
  return SealJson(file.dump(2) + "\n");
}

}  // namespace

PasswordHash PasswordHash::Of(std::string_view password) {
  const std::string salt = RandomBytes(kSaltBytes);
  return {kScryptCost, salt, Scrypt(password, salt, kScryptCost)};
}

bool PasswordHash::Matches(std::string_view password) const {
  return CRYPTO_memcmp(Scrypt(password, salt, cost).data(), hash.data(), kHashBytes) == 0;
}

std::filesystem::path UsersFile(const std::filesystem::path& database_folder) {
  return database_folder / "users.json";
}

Users ReadUsers(const std::filesystem::path& database_folder) {
  const std::filesystem::path path = UsersFile(database_folder);
  Users users;
  if (!std::filesystem::exists(path)) return users;
  try {
    const nlohmann::json file = nlohmann::json::parse(ReadSealedJson(path, kUsersRemedy));
    if (file.at("version") != kUsersVersion) {
      Fail(ErrorCode::kUnsupported, "{} was written by a later version of Colonnade",
           path.string());
    }
    for (const auto& [name, entry] : file.at("users").items()) users[name] = UserFromJson(entry);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    Fail(ErrorCode::kDamaged, "{} is damaged: {}. {}", path.string(), error.what(), kUsersRemedy);
  }
  return users;
}

void EditUsers(const std::filesystem::path& database_folder,
               const std::function<void(Users&)>& edit) {
  std::filesystem::create_directories(database_folder);
  const net::Descriptor folder(::open(database_folder.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat owner{};
  if (!folder || ::flock(folder.get(), LOCK_EX) != 0 || ::fstat(folder.get(), &owner) != 0) {
    FailWithErrno("lock", database_folder);
  }
  Users users = ReadUsers(database_folder);
  edit(users);

  const std::filesystem::path draft = UsersFile(database_folder).concat(".new");
  std::filesystem::remove(draft);
  const net::Descriptor file(
      ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) FailWithErrno("create", draft);
  // Through the descriptor, since the folder's owner could put a link in the name's place.
  WriteSyncedFile(fmt::format("/proc/self/fd/{}", file.get()), UsersToJson(users));
  // The server must be able to read what root has edited.
  if (::geteuid() == 0 && ::fchown(file.get(), owner.st_uid, owner.st_gid) != 0) {
    FailWithErrno("hand over", draft);
  }
  std::filesystem::rename(draft, UsersFile(database_folder));
  SyncDirectory(database_folder);
}

}  // namespace colonnade
