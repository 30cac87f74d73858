#include "load/csv_splitter.h"

#include <fmt/format.h>

namespace colonnade {
namespace {

char* CollapseDoubledQuotes(char* begin, const char* end) {
  char* out = begin;
  for (const char* in = begin; in < end; ++in) {
    if (*in == '"') ++in;
    *out++ = *in;
  }
  return out;
}

}  // namespace

CsvSplitter::CsvSplitter(const Chunk& chunk, std::string_view file, char delimiter, bool quotes,
                         std::string_view advice)
    : separators_(chunk, delimiter, quotes ? '"' : '\n'),
      cursor_(separators_.Begin()),
      next_(chunk.bytes.get()),
      end_(next_ + chunk.size),
      delimiter_(delimiter),
      advice_(advice),
      place_{file, chunk.first_line} {}

bool CsvSplitter::SkipBlankLine() {
  char* stop = next_;
  while (*stop == delimiter_ || *stop == ' ' || *stop == '\t' || *stop == '\r') ++stop;
  if (*stop != '\n') return false;
  while (cursor_.Next() != stop) {
  }
  next_ = stop + 1;
  ++place_.number;
  ++blank_lines_;
  return true;
}

CsvSplitter::QuotedField CsvSplitter::TakeQuoted(char* text) {
  const FileLine opening = place_;
  bool doubled = false;
  char* closing = cursor_.Next();
  for (; *closing != '"' || closing[1] == '"'; closing = cursor_.Next()) {
    if (*closing == '"') {
      doubled = true;
      cursor_.Next();
    } else if (*closing == '\n') {
      if (closing + 1 == end_) {
        opening.Reject(fmt::format("a quoted field is never closed. {}", advice_));
      }
      ++place_.number;
    }
  }
  char* stop = cursor_.Next();
  const bool ends_line = *stop == '\n' && stop == closing + 2 && closing[1] == '\r';
  if (stop != closing + 1 && !ends_line) {
    opening.Reject(fmt::format(
        "text follows the closing quote of a field. Write a quote inside a field as \"\". {}",
        advice_));
  }
  return {{text, doubled ? CollapseDoubledQuotes(text, closing) : closing}, stop};
}

}  // namespace colonnade
