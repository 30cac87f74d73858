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
  Json ReadJson() const;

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

// A member of an object, or nullptr. Older clients put @ before some names.
const Json* Member(const Json& object, const std::string& name);
// The items of a member, which may be missing, or be one item without its list.
std::vector<const Json*> Items(const Json& object, const std::string& name);
// A string, or the spelling of a number or a boolean.
std::string Text(const Json& value);
// The bytes that a string gives in base64.
std::string Bytes(const Json& value);
int64_t NumberIn(const Json& object, const std::string& name, int64_t if_absent);

}  // namespace colonnade::hbase::rest
