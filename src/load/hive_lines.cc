#include "load/hive_lines.h"

#include <cstring>
#include <string_view>

#include "absl/strings/ascii.h"
#include "load/field_batch.h"
#include "load/separators.h"

namespace colonnade {
namespace {

std::string_view Unescape(char* begin, const char* end, char escape) {
  char* out = begin;
  for (const char* in = begin; in < end; ++in) {
    if (*in == escape && in + 1 < end) ++in;
    *out++ = *in;
  }
  return {begin, out};
}

// LazySimpleSerDe's lines.
class DelimitedLines {
 public:
  DelimitedLines(const Chunk& chunk, const HiveFormat& format, size_t columns)
      : format_(format),
        columns_(columns),
        separators_(chunk, format.delimiter, format.escape.value_or('\n')),
        cursor_(separators_.Begin()) {}

  // Returns where the next line begins.
  char* Split(char* field, FieldBatch& batch, size_t row) {
    Separators::Cursor cursor = cursor_;
    const char delimiter = format_.delimiter;
    const std::string_view null_text = format_.null_text;
    const size_t open_ended = format_.last_column_takes_rest ? columns_ - 1 : columns_;
    size_t column = 0;
    for (bool line_ended = false; !line_ended; ++column) {
      bool escaped = false;
      char* stop = cursor.Next();
      for (; *stop != '\n' && (*stop != delimiter || column == open_ended); stop = cursor.Next()) {
        if (*stop == delimiter) continue;
        escaped = true;
        if (stop[1] == delimiter || stop[1] == *stop) cursor.Next();
      }
      line_ended = *stop == '\n';
      const char* end = line_ended && stop > field && stop[-1] == '\r' ? stop - 1 : stop;
      if (column < columns_) {
        const std::string_view text(field, end);
        // Numbers seldom share a first byte with the NULL text, but often share its length.
        if (text.size() == null_text.size() && (text.empty() || *field == null_text.front()) &&
            text == null_text) {
          batch.SetNull(column, row);
        } else {
          batch.Set(column, row, escaped ? Unescape(field, end, *format_.escape) : text);
        }
      }
      field = stop + 1;
    }
    for (; column < columns_; ++column) batch.SetNull(column, row);
    cursor_ = cursor;
    return field;
  }

 private:
  const HiveFormat& format_;
  const size_t columns_;
  const Separators separators_;
  Separators::Cursor cursor_;
};

// OpenCSVSerde's lines. A quoted field does not span lines, and a line that leaves one open is
// all NULL.
class OpenCsvLines {
 public:
  OpenCsvLines(const Chunk& chunk, const HiveFormat& format, size_t columns)
      : format_(format), columns_(columns), chunk_end_(chunk.bytes.get() + chunk.size) {}

  char* Split(char* line, FieldBatch& batch, size_t row) const {
    char* newline = static_cast<char*>(std::memchr(line, '\n', chunk_end_ - line));
    const char* end = newline > line && newline[-1] == '\r' ? newline - 1 : newline;
    size_t column = 0;
    bool quoted = false;
    for (char* in = line; in <= end && end > line; ++in, ++column) {
      const std::string_view field = TakeField(in, end, quoted);
      if (column < columns_) batch.Set(column, row, field);
    }
    for (column = quoted ? 0 : column; column < columns_; ++column) batch.SetNull(column, row);
    return newline + 1;
  }

 private:
  // Unquotes the field at `in` in place, and leaves `in` at its end.
  std::string_view TakeField(char*& in, const char* end, bool& quoted) const {
    const char quote = format_.quote;
    char* const begin = in;
    char* out = in;
    for (; in < end && (quoted || *in != format_.delimiter); ++in) {
      const bool within = quoted || out > begin;
      if (*in == format_.escape && *in != quote) {
        if (within && (in[1] == quote || in[1] == *in)) *out++ = *++in;
      } else if (*in != quote) {
        *out++ = *in;
      } else if (within && in[1] == quote) {
        *out++ = *++in;
      } else {
        const bool leads = !quoted && absl::StripAsciiWhitespace({begin, out}).empty();
        if (leads) out = begin;
        if (!leads && in + 1 < end && in[1] != format_.delimiter) *out++ = quote;
        quoted = !quoted;
      }
    }
    return {begin, out};
  }

  const HiveFormat& format_;
  const size_t columns_;
  const char* const chunk_end_;
};

template <typename Lines>
void SplitWith(const Chunk& chunk, const HiveFormat& format, size_t columns, uint64_t last_line,
               const std::function<void(Batch, uint64_t)>& consume) {
  Lines lines(chunk, format, columns);
  char* next = chunk.bytes.get();
  const char* end = next + chunk.size;
  for (uint64_t line = chunk.first_line; next < end && line <= last_line;) {
    FieldBatch batch(chunk, columns);
    size_t rows = 0;
    for (; rows < batch.capacity() && next < end && line + rows <= last_line; ++rows) {
      next = lines.Split(next, batch, rows);
    }
    consume(batch.Finish(rows), line);
    line += rows;
  }
}

}  // namespace

void SplitHiveLines(const Chunk& chunk, const HiveFormat& format, size_t columns,
                    uint64_t last_line, const std::function<void(Batch, uint64_t)>& consume) {
  if (format.kind == HiveFormat::Kind::kOpenCsv) {
    SplitWith<OpenCsvLines>(chunk, format, columns, last_line, consume);
  } else {
    SplitWith<DelimitedLines>(chunk, format, columns, last_line, consume);
  }
}

}  // namespace colonnade
