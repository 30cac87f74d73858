#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/http.h"

namespace colonnade::remote {

struct ServerUrl {
  net::Address address;
  std::optional<net::Credentials> credentials;
};

// Whether `location` has a scheme, ours or not, and so is no folder.
bool IsUrl(std::string_view location);
// Whether it is not a cluster's either, which this process would open itself.
bool IsServerUrl(std::string_view location);

// Reads `colonnade[s]://[user[:password]@]host[:port]`. A user who has no password there gets
// `password`, or else $COLONNADE_PASSWORD. Throws kInvalid, and never quotes the URL.
ServerUrl ParseUrl(std::string_view url, const std::string& password = {});

// `text`, without the password of any URL in it.
std::string WithoutPasswords(std::string text);

}  // namespace colonnade::remote
