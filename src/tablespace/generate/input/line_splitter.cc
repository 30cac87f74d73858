#include "tablespace/generate/input/line_splitter.h"

#include <cstring>

#include "types/number.h"
#include "types/utf8.h"

namespace colonnade::tablespace::generate {
namespace {

bool AtLineEnd(const char* at) { return *at == '\n' || (*at == '\r' && at[1] == '\n'); }

}  // namespace

bool QuotesSpanLines(const TextFormat& format) {
  return format.fixed_widths.empty() && format.quote == "\"" && format.escape.empty() &&
         format.separator.size() == 1;
}

bool IsNullText(const TextFormat& format, std::string_view text) {
  if (!format.null_text) return false;
  const bool ignores_blanks = format.null_text->empty() || !format.fixed_widths.empty();
  return ignores_blanks ? TrimBlanks(text) == TrimBlanks(*format.null_text)
                        : text == *format.null_text;
}

LineSplitter::LineSplitter(const Chunk& chunk, std::string_view file, const TextFormat& format)
    : format_(format),
      quotes_span_lines_(QuotesSpanLines(format)),
      next_(chunk.bytes.get()),
      end_(next_ + chunk.size),
      place_{file, chunk.first_line} {}

bool LineSplitter::FindLine() {
  while (next_ < end_ && AtLineEnd(next_)) TakeLine();
  return next_ < end_;
}

const std::vector<LineSplitter::Piece>& LineSplitter::Split() {
  pieces_.clear();
  if (!format_.fixed_widths.empty()) {
    SplitFixed();
    return pieces_;
  }
  pieces_.push_back(TakeField());
  while (!AtLineEnd(next_)) {
    next_ += format_.separator.size();
    pieces_.push_back(TakeField());
  }
  TakeLine();
  return pieces_;
}

void LineSplitter::Skip() {
  if (quotes_span_lines_) {
    Split();
  } else {
    TakeLine();
  }
}

bool LineSplitter::At(const char* at, std::string_view mark) const {
  return !mark.empty() && *at == mark.front() && std::string_view(at, end_).starts_with(mark);
}

bool LineSplitter::AtFieldEnd(const char* at) const {
  return AtLineEnd(at) || At(at, format_.separator);
}

std::string_view LineSplitter::TakeLine() {
  std::string_view line(next_, end_ - next_);
  line = line.substr(0, line.find('\n'));
  next_ += line.size() + 1;
  ++place_.number;
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void LineSplitter::SplitFixed() {
  const std::string_view line = TakeLine();
  const bool is_ascii = IsAscii(line);
  const size_t length = CountChars(line);
  const auto offset = [&](size_t chars) {
    return is_ascii ? std::min(chars, length) : BytesOfChars(line, chars);
  };
  for (size_t i = 0; i < format_.fixed_widths.size(); i += 2) {
    const size_t begin = offset(format_.fixed_widths[i]);
    const size_t last = format_.fixed_widths[i + 1];
    Piece piece{line.substr(begin, offset(std::min(last, length) + 1) - begin)};
    if (last >= length) piece.kind = Piece::Kind::kCut;
    if (IsNullText(format_, piece.text)) piece.kind = Piece::Kind::kNull;
    pieces_.push_back(piece);
  }
}

LineSplitter::Piece LineSplitter::TakeField() {
  char* const start = next_;
  char* at = start;
  while (*at == ' ' && !AtFieldEnd(at)) ++at;
  if (At(at, format_.quote)) {
    return TakeQuoted(at + format_.quote.size(), quotes_span_lines_ && at == start);
  }
  bool has_escapes = false;
  while (!AtFieldEnd(at)) {
    if (At(at, format_.escape)) {
      has_escapes = true;
      at += format_.escape.size();
      if (AtLineEnd(at)) break;
    }
    ++at;
  }
  next_ = at;
  // Compared before escapes are removed, so that MySQL's \N is NULL and its \\N is not.
  if ((format_.strict_quotes && !format_.quote.empty()) || IsNullText(format_, {start, at})) {
    return {.kind = Piece::Kind::kNull};
  }
  if (!has_escapes) return {{start, at}};
  char* out = start;
  for (const char* in = start; in < at; ++in) {
    if (At(in, format_.escape)) in += format_.escape.size();
    if (in < at) *out++ = *in;
  }
  return {{start, out}};
}

LineSplitter::Piece LineSplitter::TakeQuoted(char* text, bool may_span_lines) {
  const FileLine opening = place_;
  char* out = text;
  char* at = text;
  while (true) {
    if (At(at, format_.escape)) {
      at += format_.escape.size();
    } else if (At(at, format_.quote)) {
      at += format_.quote.size();
      if (!At(at, format_.quote)) break;
    }
    if (*at == '\n') {
      if (!may_span_lines || at + 1 == end_) opening.Reject("a quoted field is never closed");
      ++place_.number;
    }
    *out++ = *at++;
  }
  while (*at == ' ' && !AtFieldEnd(at)) ++at;
  if (!AtFieldEnd(at)) {
    opening.Reject(
        "text follows the closing quote of a field. Double a quote that is inside a field, or "
        "escape it");
  }
  next_ = at;
  return {{text, out}};
}

}  // namespace colonnade::tablespace::generate
