#include "tablespace/generate/input/mend_utf8.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace colonnade::tablespace::generate {

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

std::string MendUtf8(std::string_view text) {
  std::string mended;
  while (!text.empty()) {
    const int size = std::countl_one(static_cast<uint8_t>(text.front()));
    const std::string_view character = text.substr(0, std::max(size, 1));
    const bool is_whole = size == 0 || IsUtf8(character);
    mended += is_whole ? character : "\uFFFD";
    text.remove_prefix(is_whole ? character.size() : 1);
  }
  return mended;
}

}  // namespace colonnade::tablespace::generate
