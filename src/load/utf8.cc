#include "load/utf8.h"

#include <simdjson.h>

#include "absl/strings/str_split.h"
#include "types/utf8.h"

namespace colonnade {

bool IsUtf8(std::string_view text) { return IsAscii(text) || simdjson::validate_utf8(text); }

void RequireUtf8(const Chunk& chunk, std::string_view file) {
  if (simdjson::validate_utf8(chunk.text())) return;
  FileLine place{file, chunk.first_line};
  for (const std::string_view line : absl::StrSplit(chunk.text(), '\n')) {
    if (!simdjson::validate_utf8(line)) break;
    ++place.number;
  }
  place.Reject("the text is not UTF-8. Name its encoding, as in --encoding WINDOWS-1252");
}

}  // namespace colonnade
