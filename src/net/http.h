#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "colonnade/error.h"
#include "net/connection.h"

namespace colonnade::net {

inline constexpr std::string_view kPlainText = "text/plain; charset=utf-8";

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct Credentials {
  std::string user;
  std::string password;
};

// One HTTP/1.1 request, whose headers have been read, and its response.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  virtual std::string_view method() const = 0;
  // As it was sent, without the query.
  virtual std::string_view path() const = 0;
  // Decoded.
  virtual std::multimap<std::string, std::string> query() const = 0;
  // Empty if there is none. Names ignore case.
  virtual std::string_view Header(std::string_view name) const = 0;
  virtual std::optional<Credentials> BasicCredentials() const = 0;

  // Throws kLimit, before reading it, for a longer body, and kUnsupported for a compressed one.
  virtual std::string ReadBody(size_t max_bytes) = 0;
  // Gives it to `take` as it arrives, compressed or not. Throws kLimit likewise.
  virtual void StreamBody(uint64_t max_bytes,
                          const std::function<void(std::string_view)>& take) = 0;

  // The response is then compressed if the client accepts gzip, unless it is under 1 KiB.
  virtual void OfferGzip() = 0;
  // Whether a response has begun.
  virtual bool answered() const = 0;

  // Respond once, in one of these two ways.
  virtual void Respond(int status, std::string_view content_type, std::string_view body,
                       const HttpHeaders& headers = {}) = 0;
  // The body is what is then given to WriteBody. It ends when the handler returns, and is cut off
  // if the handler throws.
  virtual void BeginResponse(int status, std::string_view content_type,
                             const HttpHeaders& headers = {}) = 0;
  virtual void WriteBody(std::string_view bytes) = 0;

  // Answers 101, and leaves the connection to another protocol. It closes when the handler returns.
  virtual Connection& Upgrade(std::string_view protocol) = 0;
  virtual Connection& connection() = 0;
};

// Answers requests until the connection ends. An Error from `handle` becomes a status and a text.
void ServeHttp(Connection& connection, const std::function<void(HttpExchange&)>& handle);

int HttpStatusOf(ErrorCode code);

// Answers a connection that will be closed, without reading its request.
void RefuseHttp(Connection& connection, int status, std::string_view reason);

struct HttpRequestHead {
  std::string_view method;
  std::string_view host;
  std::string_view path;
  std::optional<Credentials> credentials;
  std::string_view json_body;  // None if it is empty.
};

struct HttpResponse {
  int status = 0;
  std::string content_type;
  std::string body;
};

// Throws for no status.
HttpResponse SendHttp(Connection& connection, const HttpRequestHead& request);

// The client's side of HttpExchange::Upgrade. Throws the Error that a refusal stands for.
void RequestUpgrade(Connection& connection, std::string_view host, std::string_view path,
                    std::string_view protocol, const std::optional<Credentials>& credentials);

// Whether the request's Accept-Encoding allows gzip.
bool AcceptsGzip(const HttpExchange& request);

// Undoes %XX. Throws kInvalid for a bad escape.
std::string PercentDecode(std::string_view text);

}  // namespace colonnade::net
