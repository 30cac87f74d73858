#include "service/passwords.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <new>

namespace colonnade {
namespace {

constexpr int kMaxFailuresAMinute = 10;

std::string KeyedDigest(const std::string& key, std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(),
           reinterpret_cast<unsigned char*>(digest.data()), nullptr) == nullptr) {
    throw std::bad_alloc();
  }
  return digest;
}

}  // namespace

bool PasswordChecker::Check(const PasswordHash& stored, std::string_view password,
                            const net::Ip& from) {
  const std::string digest = KeyedDigest(key_, password);
  if (const std::optional<bool> known = CheckKnown(stored.salt, digest, from)) return *known;
  const std::scoped_lock turn(hashing_);
  if (const std::optional<bool> known = CheckKnown(stored.salt, digest, from)) return *known;
  const bool right = stored.Matches(password);
  const std::scoped_lock lock(mutex_);
  if (right) {
    digests_[stored.salt] = digest;
  } else {
    ++failures_[{stored.salt, from}];
  }
  return right;
}

std::optional<bool> PasswordChecker::CheckKnown(const std::string& salt, const std::string& digest,
                                                const net::Ip& from) {
  const std::scoped_lock lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now > failures_expire_) {
    failures_.clear();
    failures_expire_ = now + std::chrono::minutes(1);
  }
  int& failures = failures_[{salt, from}];
  if (failures >= kMaxFailuresAMinute) return false;
  const auto known = digests_.find(salt);
  if (known == digests_.end()) return std::nullopt;
  const bool right = CRYPTO_memcmp(known->second.data(), digest.data(), digest.size()) == 0;
  if (!right) ++failures;
  return right;
}

}  // namespace colonnade
