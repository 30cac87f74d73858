#include "hbase_gateway/rest/request.h"

#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "hbase_rules/names.h"
#include "net/json_bounds.h"

namespace colonnade::hbase::rest {

void Request::RequireMethod(bool holds) const {
  if (!holds) throw Refusal(405, "This resource does not take that method");
}

std::optional<std::string> Request::Parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found != query.end() ? std::optional(found->second) : std::nullopt;
}

int64_t Request::Number(const std::string& name, int64_t if_absent) const {
  const std::optional<std::string> text = Parameter(name);
  return text ? WholeNumber(name, *text) : if_absent;
}

std::string Request::ReadBody() const {
  return exchange.ReadBody(client.service().limits().message_bytes);
}

JsonInput Request::ReadJson() const {
  if (!absl::StartsWithIgnoreCase(exchange.Header("Content-Type"), kJsonType)) {
    throw Refusal(415, "Send Content-Type: application/json. XML and protobuf are not supported");
  }
  const std::string body = ReadBody();
  constexpr size_t kBytesPerValue = 32;
  net::CheckJsonBounds(body, client.service().limits().message_bytes / kBytesPerValue);
  return {"body", body};
}

void Request::RequireJsonWanted() const {
  const std::string_view accept = exchange.Header("Accept");
  if (accept.empty() || absl::StrContains(accept, kJsonType) || absl::StrContains(accept, "*/*")) {
    return;
  }
  throw Refusal(406, "Send Accept: application/json. XML and protobuf are not supported");
}

void Request::Respond(const Json& body) const {
  RequireJsonWanted();
  exchange.Respond(200, kJsonType, body.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string Decode(std::string_view text) {
  return net::PercentDecode(absl::StrReplaceAll(text, {{"+", " "}}));
}

int64_t WholeNumber(std::string_view what, std::string_view text) {
  int64_t number = 0;
  if (!absl::SimpleAtoi(text, &number)) {
    Fail(ErrorCode::kInvalid, "{} must be a whole number, not '{}'", what, Printable(text));
  }
  return number;
}

JsonPlace Member(const JsonPlace& object, std::string_view name) {
  if (!object) Fail(ErrorCode::kInvalid, "Expected a JSON object that has {}", name);
  return object.Member(name, '@');
}

std::vector<JsonPlace> Items(const JsonPlace& object, std::string_view name) {
  const JsonPlace member = Member(object, name);
  return member && !member.is_list() ? std::vector{member} : member.Items();
}

std::string FromBase64(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes)) {
    Fail(ErrorCode::kInvalid, "Keys, columns and values must be in base64");
  }
  return bytes;
}

std::string Bytes(const JsonPlace& value) { return value ? FromBase64(value.Text()) : ""; }

int64_t NumberIn(const JsonPlace& object, std::string_view name, int64_t if_absent) {
  const JsonPlace member = Member(object, name);
  return member ? WholeNumber(name, member.Spelling()) : if_absent;
}

}  // namespace colonnade::hbase::rest
