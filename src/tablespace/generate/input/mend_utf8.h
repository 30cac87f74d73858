#pragma once

#include <string>
#include <string_view>

namespace colonnade::tablespace::generate {

bool IsUtf8(std::string_view text);

// Each byte that is no part of a character becomes U+FFFD.
std::string MendUtf8(std::string_view text);

}  // namespace colonnade::tablespace::generate
