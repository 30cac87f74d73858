#pragma once

// Unicode's cases. Bytes that are not UTF-8 have none.

#include <string>
#include <string_view>

namespace colonnade {

// These take one character.
bool IsUpperCase(std::string_view character);
bool IsLowerCase(std::string_view character);

void AppendInCase(std::string& out, std::string_view text, bool upper);

}  // namespace colonnade
