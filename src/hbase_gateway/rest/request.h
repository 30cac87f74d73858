#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hbase_gateway/core/client.h"
#include "net/http.h"
#include "service/json_input.h"

namespace colonnade::hbase::rest {

using Json = nlohmann::json;

inline constexpr std::string_view kJsonType = "application/json";
inline constexpr std::string_view kBytesType = "application/octet-stream";

// Ends a request with a status that no ErrorCode stands for.
class Refusal : public Error {
 public:
  Refusal(int status, const std::string& reason)
      : Error(ErrorCode::kInvalid, reason), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

struct Request {
  bool Is(std::string_view method) const { return exchange.method() == method; }
  bool IsWrite() const { return Is("PUT") || Is("POST"); }
  // Throws 405 unless it `holds`.
  void RequireMethod(bool holds) const;

  std::optional<std::string> Parameter(const std::string& name) const;
  int64_t Number(const std::string& name, int64_t if_absent) const;
  std::string ReadBody() const;
  // Throws 415 for another type of content.
  JsonInput ReadJson() const;

  // Throws 406 unless the client takes JSON.
  void RequireJsonWanted() const;
  void Respond(const Json& body) const;
  void Respond(int status) const { exchange.Respond(status, "text/plain", ""); }

  Client& client;
  net::HttpExchange& exchange;
  std::vector<std::string_view> path;  // Its parts, still encoded.
  std::multimap<std::string, std::string> query;
  std::string table;  // The first part, decoded.
};

// As Java decodes a URL, where + is a space.
std::string Decode(std::string_view text);
int64_t WholeNumber(std::string_view what, std::string_view text);

// Older clients put @ before some names.
JsonPlace Member(const JsonPlace& object, std::string_view name);
// The items of a member, which may be missing, or be one item without its list.
std::vector<JsonPlace> Items(const JsonPlace& object, std::string_view name);
std::string FromBase64(std::string_view text);
// The bytes that a string gives in base64. Nothing gives none.
std::string Bytes(const JsonPlace& value);
int64_t NumberIn(const JsonPlace& object, std::string_view name, int64_t if_absent);

}  // namespace colonnade::hbase::rest
