#include "tablespace/rest/replies.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "service/log.h"

namespace colonnade::tablespace {
namespace {

constexpr std::string_view kReplyType = "application/json;charset=UTF-8";
// Browsers run no script that is sent as JSON.
constexpr std::string_view kScriptType = "text/javascript;charset=UTF-8";

const net::HttpHeaders& Uncached() {
  static const net::HttpHeaders kHeaders = {{"Cache-Control", "no-cache, no-store"}};
  return kHeaders;
}

}  // namespace

std::optional<std::string> TakeParameter(UrlParameters& parameters, const std::string& name) {
  auto taken = parameters.extract(name);
  if (!taken) return std::nullopt;
  if (parameters.contains(name)) Fail(ErrorCode::kInvalid, "Give `{}` only once", name);
  return std::move(taken.mapped());
}

std::optional<std::string> ReadParameter(net::HttpExchange& http, const std::string& name) {
  UrlParameters url = http.query();
  return TakeParameter(url, name);
}

bool TakeFlag(UrlParameters& parameters, const std::string& name) {
  const std::string word = TakeParameter(parameters, name).value_or("false");
  if (word != "true" && word != "false") Fail(ErrorCode::kInvalid, "`{}` is true or false", name);
  return word == "true";
}

void CheckCallback(std::string_view callback, const RestOptions& options) {
  constexpr size_t kMaxBytes = 128;
  if (callback.empty()) return;
  if (!options.jsonp) {
    Fail(ErrorCode::kInvalid,
         "JSONP is off. Leave `callback` out, or start the server with --tablespace-jsonp");
  }
  const auto fits = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '$' || c == '.';
  };
  if (callback.size() > kMaxBytes || !std::ranges::all_of(callback, fits)) {
    Fail(ErrorCode::kInvalid, "`callback` may have up to {} letters, digits, dots, _ and $",
         kMaxBytes);
  }
}

void Reply(net::HttpExchange& http, std::string_view json, std::string_view callback) {
  http.OfferGzip();
  if (callback.empty()) {
    http.Respond(200, kReplyType, json, Uncached());
  } else {
    http.Respond(200, kScriptType, fmt::format("{}({})", callback, json), Uncached());
  }
}

std::string StatusJson(bool succeeded, std::string_view message) {
  return fmt::format(R"({{"status":"{}","statusMessage":{}}})", succeeded ? "OK" : "ERROR",
                     JsonString(message));
}

std::string JsonTexts(std::span<const std::string> texts) {
  return fmt::format("[{}]", fmt::join(std::views::transform(texts, JsonString), ","));
}

std::string JsonOrNull(const std::optional<std::string>& text) {
  return text ? JsonString(*text) : "null";
}

}  // namespace colonnade::tablespace
