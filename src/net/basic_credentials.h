#pragma once

#include <optional>
#include <string_view>

#include "net/http.h"

namespace colonnade::net {

// Reads the value of an Authorization header. Returns nothing for any other scheme.
std::optional<Credentials> ParseBasicCredentials(std::string_view authorization);

}  // namespace colonnade::net
