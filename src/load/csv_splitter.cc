#include "load/csv_splitter.h"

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

CsvSplitter::CsvSplitter(const Chunk& chunk, std::string_view file, char delimiter, bool quotes)
    : separators_(chunk, delimiter, quotes ? '"' : '\n'),
      cursor_(separators_.Begin()),
      next_(chunk.bytes.get()),
      end_(next_ + chunk.size),
      delimiter_(delimiter),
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
        opening.Reject("a quoted field is never closed. If quotes are plain text, use --no-quotes");
      }
      ++place_.number;
    }
  }
  char* stop = cursor_.Next();
  const bool ends_line = *stop == '\n' && stop == closing + 2 && closing[1] == '\r';
  if (stop != closing + 1 && !ends_line) {
    opening.Reject(
        "text follows the closing quote of a field. Write a quote inside a field as \"\", or use "
        "--no-quotes if quotes are plain text");
  }
  return {{text, doubled ? CollapseDoubledQuotes(text, closing) : closing}, stop};
}

}  // namespace colonnade
