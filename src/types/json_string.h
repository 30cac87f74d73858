#pragma once

#include <string>
#include <string_view>

#include "types/mend_utf8.h"
#include "types/text.h"
#include "types/utf8.h"

namespace colonnade {

// In quotes. Bytes that are not UTF-8 become U+FFFD, since JSON has no way to write them.
inline void AppendUtf8JsonString(std::string& out, std::string_view text) {
  if (IsAscii(text)) return AppendJsonString(out, text);
  AppendJsonString(out, MendUtf8(text));
}

}  // namespace colonnade
