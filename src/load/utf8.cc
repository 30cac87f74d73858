#include "load/utf8.h"

#include <simdjson.h>

#include "absl/strings/str_split.h"

namespace colonnade {

void RequireUtf8(const Chunk& chunk, std::string_view file) {
  if (simdjson::validate_utf8(chunk.text())) return;
  FileLine place{file, chunk.first_line};
  for (const std::string_view line : absl::StrSplit(chunk.text(), '\n')) {
    if (!simdjson::validate_utf8(line)) break;
    ++place.number;
  }
  place.Reject("the text is not UTF-8. Convert the file, as in: iconv -f WINDOWS-1252 -t UTF-8");
}

}  // namespace colonnade
