#pragma once

// Requests between the nodes of a cluster, over the HTTP port. Each side proves that it knows the
// cluster's secret, which is never sent. They may be overheard or repeated unless TLS is used, so
// none may change anything that matters.
//
//   credentials    the time in nanoseconds, and its signature in hex
//   request        the signature of that and of the payload, then the payload
//   reply          the signature of the request's and of the payload, then the payload
//
// A signature is HMAC-SHA256.

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/http.h"

namespace colonnade::net {

inline constexpr std::string_view kSignedCallPath = "/api/peer";

// The caller's side. It keeps connections open. Thread-safe.
class SignedCalls {
 public:
  explicit SignedCalls(std::string secret) : secret_(std::move(secret)) {}

  // `node` is `http[s]://HOST:PORT`. Throws kIo.
  std::string Call(const std::string& node, std::string_view payload);
  // Whether a call to it failed a moment ago.
  bool IsSuspect(const std::string& node) const;
  // Ends the calls to other nodes than these, which might otherwise wait for ever.
  void KeepOnly(std::span<const std::string> nodes);

 private:
  struct Links {
    std::vector<std::unique_ptr<Connection>> idle;
    std::set<Connection*> busy;
    std::chrono::steady_clock::time_point suspect_until;
  };

  std::string CallOver(std::unique_ptr<Connection> link, const std::string& node,
                       std::string_view payload);

  const std::string secret_;
  mutable std::mutex mutex_;
  std::map<std::string, Links> links_;  // By node. Guarded by mutex_.
};

// Replies with what `answer` makes of the payload. Throws kDenied for a stranger, before reading
// the body.
void AnswerSignedCall(HttpExchange& request, std::string_view secret,
                      const std::function<std::string(std::string_view)>& answer);

}  // namespace colonnade::net
