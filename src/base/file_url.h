#pragma once

#include <optional>
#include <string_view>

namespace colonnade {

// The /PATH of file:/PATH, file:///PATH or file://localhost/PATH, as it is written. Returns nothing
// for other text. Throws kUnsupported if the URL names another machine.
std::optional<std::string_view> PathOfFileUrl(std::string_view text);

}  // namespace colonnade
