#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/error.h"
#include "net/http.h"
#include "tablespace/rest/options.h"

namespace colonnade::tablespace {

// A request that cannot be understood. Splout answers those with 500, and reports any other failure
// within a reply of 200.
class MalformedRequest : public Error {
 public:
  explicit MalformedRequest(const Error& cause) : Error(cause) {}
};

// Returns `read()`, whose complaints make the request malformed.
template <typename Read>
auto Understand(const Read& read) try {
  return read();
} catch (const Error& error) {
  if (error.code() != ErrorCode::kInvalid) throw;
  throw MalformedRequest(error);
}

// The pairs after a URL's `?`.
using UrlParameters = std::multimap<std::string, std::string>;

// Removes the one value of `name`. Throws kInvalid if there are more.
std::optional<std::string> TakeParameter(UrlParameters& parameters, const std::string& name);
// Likewise, but leaves the request as it is.
std::optional<std::string> ReadParameter(net::HttpExchange& http, const std::string& name);
// As TakeParameter, for `true` or `false`.
bool TakeFlag(UrlParameters& parameters, const std::string& name);

// Throws kInvalid unless `callback` is empty, or JSONP is on and it is a function's name.
void CheckCallback(std::string_view callback, const RestOptions& options);

// Uncached, and compressed if the client asks. With a `callback`, as a call of that function.
void Reply(net::HttpExchange& http, std::string_view json, std::string_view callback = {});

// Splout's Status.
std::string StatusJson(bool succeeded, std::string_view message);

std::string JsonTexts(std::span<const std::string> texts);
// `null` for none.
std::string JsonOrNull(const std::optional<std::string>& text);

}  // namespace colonnade::tablespace
