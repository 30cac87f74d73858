#include "hbase_rules/names.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "filters/byte_test.h"

namespace colonnade::hbase {

void AppendPrintable(std::string& out, std::string_view bytes) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '\\'; };
  while (true) {
    const auto plain =
        static_cast<size_t>(std::ranges::find_if_not(bytes, is_plain) - bytes.begin());
    out.append(bytes.substr(0, plain));
    if (plain == bytes.size()) return;
    fmt::format_to(std::back_inserter(out), "\\x{:02X}", static_cast<uint8_t>(bytes[plain]));
    bytes.remove_prefix(plain + 1);
  }
}

std::string Printable(std::string_view bytes) {
  std::string text;
  AppendPrintable(text, bytes);
  return text;
}

ColumnSelector ParseColumn(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {std::string(text), std::nullopt};
  return {std::string(text.substr(0, colon)), std::string(text.substr(colon + 1))};
}

std::string ColumnText(const Cell& cell) {
  std::string text(cell.family);
  text += ':';
  text += cell.qualifier;
  return text;
}

KeyRange RowsBetween(const std::string& start, const std::string& stop, Direction direction) {
  const auto after = [](const std::string& key) { return key.empty() ? key : KeyAfter(key); };
  if (start == stop) return {start, after(start)};
  return direction == Direction::kForward ? KeyRange{start, stop}
                                          : KeyRange{after(stop), after(start)};
}

void CheckName(std::string_view what, const std::string& name) {
  if (!ByteTest::Regex(R"(^[\pL\d_][\pL\d_.-]*$)", {.utf8 = true}).Matches(name)) {
    Fail(ErrorCode::kInvalid,
         "Illegal {} name '{}'. Use letters, digits and _, and after the first also - and .", what,
         Printable(name));
  }
}

void CheckNamespaceName(const std::string& name) {
  if (!ByteTest::Regex(R"(^[\pL\d_]+$)", {.utf8 = true}).Matches(name)) {
    Fail(ErrorCode::kInvalid, "Illegal namespace name '{}'. Use letters, digits and _",
         Printable(name));
  }
}

}  // namespace colonnade::hbase
