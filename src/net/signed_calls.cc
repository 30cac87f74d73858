#include "net/signed_calls.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"

namespace colonnade::net {
namespace {

constexpr size_t kSignatureBytes = SHA256_DIGEST_LENGTH;
constexpr size_t kMaxCallBytes = size_t{32} << 20;
constexpr int64_t kMaxCallAgeNanos = int64_t{60} * 1'000'000'000;
constexpr size_t kMaxIdleLinks = 64;
constexpr std::chrono::seconds kSuspicion(2);

std::string Signature(std::string_view secret, std::string_view about, std::string_view payload) {
  const std::string text = absl::StrCat(about, payload);
  std::string signature(kSignatureBytes, '\0');
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(signature.data()), nullptr);
  return signature;
}

bool AreSame(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string PasswordAt(std::string_view secret, std::string_view time) {
  return absl::BytesToHexString(Signature(secret, "time", time));
}

std::string Signed(std::string_view secret, std::string_view about, std::string_view payload) {
  return Signature(secret, about, payload).append(payload);
}

bool IsSigned(std::string_view secret, std::string_view about, std::string_view message) {
  return message.size() >= kSignatureBytes &&
         AreSame(message.substr(0, kSignatureBytes),
                 Signature(secret, about, message.substr(kSignatureBytes)));
}

std::string AboutRequest(const Credentials& credentials) { return "call" + credentials.password; }

std::string AboutReply(std::string_view request) {
  return absl::StrCat("reply", request.substr(0, kSignatureBytes));
}

Address AddressOfNode(std::string_view node) {
  Address address{.tls = node.starts_with("https:")};
  const size_t colon = node.rfind(':');
  uint32_t port = 0;
  if (!absl::SimpleAtoi(node.substr(colon + 1), &port)) {
    Fail(ErrorCode::kIo, "{} is not a node's address", node);
  }
  address.port = static_cast<uint16_t>(port);
  const std::string_view host = node.substr(0, colon).substr(node.find("//") + 2);
  address.host = absl::StripSuffix(absl::StripPrefix(host, "["), "]");
  return address;
}

}  // namespace

std::string SignedCalls::Call(const std::string& node, std::string_view payload) try {
  std::unique_lock lock(mutex_);
  std::vector<std::unique_ptr<Connection>>& idle = links_[node].idle;
  while (!idle.empty()) {
    std::unique_ptr<Connection> link = std::move(idle.back());
    idle.pop_back();
    if (link->PeerHasLeft()) continue;
    lock.unlock();
    return CallOver(std::move(link), node, payload);
  }
  lock.unlock();
  return CallOver(Connect(AddressOfNode(node)), node, payload);
} catch (const std::exception& error) {
  const std::scoped_lock lock(mutex_);
  links_[node].suspect_until = std::chrono::steady_clock::now() + kSuspicion;
  Fail(ErrorCode::kIo, "Node {} gave no answer: {}", node, error.what());
}

std::string SignedCalls::CallOver(std::unique_ptr<Connection> link, const std::string& node,
                                  std::string_view payload) {
  Connection* const used = link.get();
  bool is_sound = false;
  std::unique_lock lock(mutex_);
  links_[node].busy.insert(used);
  lock.unlock();
  const absl::Cleanup give_back = [&] {
    const std::scoped_lock again(mutex_);
    Links& links = links_[node];
    links.busy.erase(used);
    if (is_sound && links.idle.size() < kMaxIdleLinks) links.idle.push_back(std::move(link));
  };
  const std::string time = std::to_string(SystemNanos());
  const Credentials credentials{time, PasswordAt(secret_, time)};
  const std::string request = Signed(secret_, AboutRequest(credentials), payload);
  HttpResponse reply = SendHttp(*used, {"POST", "peer", kSignedCallPath, credentials, request});
  if (reply.status != 200) Fail(ErrorCode::kIo, "status {}: {:.200}", reply.status, reply.body);
  is_sound = IsSigned(secret_, AboutReply(request), reply.body);
  if (!is_sound) Fail(ErrorCode::kIo, "it is not of this cluster");
  return std::move(reply.body.erase(0, kSignatureBytes));
}

bool SignedCalls::IsSuspect(const std::string& node) const {
  const std::scoped_lock lock(mutex_);
  const auto found = links_.find(node);
  return found != links_.end() && std::chrono::steady_clock::now() < found->second.suspect_until;
}

void SignedCalls::KeepOnly(std::span<const std::string> nodes) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(links_, [&](const auto& entry) {
    if (std::ranges::count(nodes, entry.first) > 0) return false;
    for (Connection* link : entry.second.busy) link->Shutdown();
    return entry.second.busy.empty();
  });
}

void AnswerSignedCall(HttpExchange& request, std::string_view secret,
                      const std::function<std::string(std::string_view)>& answer) {
  const auto refuse = [] { Fail(ErrorCode::kDenied, "Only the cluster's nodes may call this"); };
  const Credentials credentials = request.BasicCredentials().value_or(Credentials());
  int64_t time = 0;
  if (!AreSame(credentials.password, PasswordAt(secret, credentials.user)) ||
      !absl::SimpleAtoi(credentials.user, &time) ||
      std::abs(SystemNanos() - time) > kMaxCallAgeNanos) {
    refuse();
  }
  const std::string body = request.ReadBody(kMaxCallBytes);
  if (!IsSigned(secret, AboutRequest(credentials), body)) refuse();
  request.Respond(
      200, "application/octet-stream",
      Signed(secret, AboutReply(body), answer(std::string_view(body).substr(kSignatureBytes))));
}

}  // namespace colonnade::net
