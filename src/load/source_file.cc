#include "load/source_file.h"

#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "load/text_shape.h"

namespace colonnade {

std::string ColumnNameOf(std::string_view heading) {
  std::string name;
  bool gap = false;
  for (const char byte : heading) {
    if (!absl::ascii_isalnum(byte) && byte != '_' && absl::ascii_isascii(byte)) {
      gap = !name.empty();
      continue;
    }
    if (std::exchange(gap, false)) name += '_';
    name += absl::ascii_tolower(byte);
  }
  return name;
}

void NumberRepeats(std::span<std::string> names) {
  std::set<std::string> taken(names.begin(), names.end());
  std::map<std::string, int> last_numbers;
  for (std::string& name : names) {
    const auto [entry, is_first] = last_numbers.try_emplace(name, 1);
    if (is_first) continue;
    do {
      name = fmt::format("{}_{}", entry->first, ++entry->second);
    } while (!taken.insert(name).second);
  }
}

void CheckColumnNames(std::span<const std::string> names, std::string_view place) {
  if (names.size() > kMaxImportColumns) {
    Fail(ErrorCode::kLimit, "{}: there are more than the limit of {} columns", place,
         kMaxImportColumns);
  }
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) {
      const bool is_number = ShapeOf(name).kind == TextShape::kInteger;
      Fail(ErrorCode::kInvalid, "{}: two columns would both be named {}. {}", place,
           QuoteExcerpt(name), is_number ? "If that line is data, use --no-header" : "Rename one");
    }
  }
}

}  // namespace colonnade
