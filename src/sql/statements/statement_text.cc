#include "sql/statements/statement_text.h"

#include <algorithm>

#include "sql/parse/script_limits.h"

namespace colonnade {
namespace {

const std::string* FindVariable(std::string_view name, const Settings& settings) {
  const std::string* variable = settings.Find(fmt::format("hivevar:{}", name));
  return variable != nullptr ? variable : settings.Find(name);
}

}  // namespace

StatementText::StatementText(std::string_view written, const Settings& settings)
    : written_(written) {
  CheckStatementBytes(written.size());
  size_t copied = 0;
  for (size_t open = 0; (open = written.find("${", open)) != std::string_view::npos;) {
    const size_t close = written.find_first_of("}$ ", open + 2);
    if (close == std::string_view::npos || !settings.substitute_variables()) break;
    const std::string* value = FindVariable(written.substr(open + 2, close - open - 2), settings);
    if (written[close] == '}' && value != nullptr) {
      replaced_ += written.substr(copied, open - copied);
      copied = close + 1;
      replacements_.push_back({open, copied, replaced_.size(), replaced_.size() + value->size()});
      CheckStatementBytes(replacements_.back().end);
      replaced_ += *value;
    }
    open = close;
  }
  if (copied > 0) replaced_ += written.substr(copied);
}

TextPosition StatementText::PositionOf(size_t offset, TextPosition origin) const {
  const auto after = std::ranges::upper_bound(replacements_, offset, {}, &Replacement::begin);
  if (after != replacements_.begin()) {
    const Replacement& last = *(after - 1);
    offset = offset < last.end ? last.written_begin : last.written_end + (offset - last.end);
  }
  for (const char byte : written_.substr(0, offset)) origin.Advance(byte);
  return origin;
}

}  // namespace colonnade
