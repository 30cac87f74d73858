#include "serdes/hive_lines.h"

#include <re2/re2.h>

#include <cstring>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "load/csv_splitter.h"
#include "load/field_batch.h"
#include "load/json_values.h"
#include "load/separators.h"
#include "load/source_file.h"
#include "types/text.h"

namespace colonnade {
namespace {

// Where the fields of one line go.
class RowOfFields {
 public:
  RowOfFields(FieldBatch& batch, const WantedFields& wanted, size_t row)
      : batch_(batch), slots_(wanted.slots), row_(row) {}

  size_t columns() const { return slots_.size(); }
  bool Wants(size_t column) const {
    return column < slots_.size() && slots_[column] != WantedFields::kUnwanted;
  }

  // A view whose data() is nullptr is NULL.
  void Set(size_t column, std::string_view text) const {
    if (!Wants(column)) return;
    if (text.data() == nullptr) {
      batch_.SetNull(slots_[column], row_);
    } else {
      batch_.Set(slots_[column], row_, text);
    }
  }

  void SetUnless(size_t column, std::string_view text, std::string_view null_text) const {
    // Numbers seldom share a first byte with the NULL text, but often share its length.
    const bool is_null = text.size() == null_text.size() &&
                         (text.empty() || text.front() == null_text.front()) && text == null_text;
    Set(column, is_null ? std::string_view() : text);
  }

  void SetNullFrom(size_t column) const {
    for (; column < slots_.size(); ++column) Set(column, {});
  }

 private:
  FieldBatch& batch_;
  const std::span<const uint32_t> slots_;
  const size_t row_;
};

struct SplitterInput {
  Chunk chunk;
  const HiveFormat& format;
  const WantedFields& wanted;
  std::string_view file;
};

// Each kind of lines has Find, which moves to the next record unless there is none, and Split,
// which takes it. These are the parts that most kinds share.
class PlainLines {
 public:
  explicit PlainLines(const SplitterInput& input)
      : format_(input.format),
        next_(input.chunk.bytes.get()),
        end_(next_ + input.chunk.size),
        place_{input.file, input.chunk.first_line} {}

  bool Find() const { return next_ < end_; }
  uint64_t line() const { return place_.number; }

 protected:
  std::span<char> TakeLine() {
    char* newline = static_cast<char*>(std::memchr(next_, '\n', end_ - next_));
    char* begin = std::exchange(next_, newline + 1);
    ++place_.number;
    return {begin, newline > begin && newline[-1] == '\r' ? newline - 1 : newline};
  }

  std::string_view TakeText() {
    const std::span<char> line = TakeLine();
    return {line.data(), line.size()};
  }

  const HiveFormat& format_;
  char* next_;
  const char* const end_;
  FileLine place_;
};

// LazySimpleSerDe's lines. Escapes stay in the fields.
class DelimitedLines : public PlainLines {
 public:
  explicit DelimitedLines(const SplitterInput& input)
      : PlainLines(input),
        separators_(input.chunk, format_.delimiter(), format_.delimiters.escape.value_or('\n')),
        cursor_(separators_.Begin()) {}

  void Split(const RowOfFields row) {
    Separators::Cursor cursor = cursor_;
    char* field = next_;
    const char delimiter = format_.delimiter();
    const std::string_view null_text = format_.delimiters.null_text;
    const size_t open_ended = format_.last_column_takes_rest ? row.columns() - 1 : SIZE_MAX;
    size_t column = 0;
    for (bool line_ended = false; !line_ended; ++column) {
      char* stop = cursor.Next();
      for (; *stop != '\n' && (*stop != delimiter || column == open_ended); stop = cursor.Next()) {
        if (*stop != delimiter && (stop[1] == delimiter || stop[1] == *stop)) cursor.Next();
      }
      line_ended = *stop == '\n';
      if (row.Wants(column)) {
        const char* end = line_ended && stop > field && stop[-1] == '\r' ? stop - 1 : stop;
        row.SetUnless(column, {field, end}, null_text);
      }
      field = stop + 1;
    }
    row.SetNullFrom(column);
    cursor_ = cursor;
    next_ = field;
    ++place_.number;
  }

 private:
  const Separators separators_;
  Separators::Cursor cursor_;
};

class MultiDelimitedLines : public PlainLines {
 public:
  using PlainLines::PlainLines;

  void Split(const RowOfFields row) {
    std::string_view rest = TakeText();
    for (size_t column = 0; column < row.columns(); ++column) {
      const bool takes_rest = format_.last_column_takes_rest && column + 1 == row.columns();
      const size_t end = takes_rest ? std::string_view::npos : rest.find(format_.long_delimiter);
      row.SetUnless(column, rest.substr(0, end), format_.delimiters.null_text);
      if (end == std::string_view::npos) return row.SetNullFrom(column + 1);
      rest.remove_prefix(end + format_.long_delimiter.size());
    }
  }
};

// OpenCSVSerde's lines. A quoted field does not span lines, and a line that leaves one open is
// all NULL.
class OpenCsvLines : public PlainLines {
 public:
  using PlainLines::PlainLines;

  void Split(const RowOfFields row) {
    const std::span<char> line = TakeLine();
    const char* end = line.data() + line.size();
    size_t column = 0;
    bool quoted = false;
    for (char* in = line.data(); in <= end && !line.empty(); ++in, ++column) {
      row.Set(column, TakeField(in, end, quoted));
    }
    row.SetNullFrom(quoted ? 0 : column);
  }

 private:
  // Unquotes the field at `in` in place, and leaves `in` at its end.
  std::string_view TakeField(char*& in, const char* end, bool& quoted) const {
    const char quote = format_.quote;
    char* const begin = in;
    char* out = in;
    for (; in < end && (quoted || *in != format_.delimiter()); ++in) {
      const bool within = quoted || out > begin;
      if (*in == format_.delimiters.escape && *in != quote) {
        if (within && (in[1] == quote || in[1] == *in)) *out++ = *++in;
      } else if (*in != quote) {
        *out++ = *in;
      } else if (within && in[1] == quote) {
        *out++ = *++in;
      } else {
        const bool leads = !quoted && absl::StripAsciiWhitespace({begin, out}).empty();
        if (leads) out = begin;
        if (!leads && in + 1 < end && in[1] != format_.delimiter()) *out++ = quote;
        quoted = !quoted;
      }
    }
    return {begin, out};
  }
};

constexpr std::string_view kQuoteAdvice = "If quotes are plain text, use STORED AS TEXTFILE";

// RFC 4180's records. Only a field without quotes can be NULL.
class CsvLines {
 public:
  explicit CsvLines(const SplitterInput& input)
      : splitter_(input.chunk, input.file, input.format.delimiter(), /*quotes=*/true, kQuoteAdvice),
        null_text_(input.format.delimiters.null_text),
        width_(input.wanted.width) {}

  // With one column, an empty line is a NULL.
  bool Find() { return width_ == 1 ? !splitter_.at_end() : splitter_.FindLine(); }
  uint64_t line() const { return splitter_.place().number; }

  void Split(const RowOfFields row) {
    const FileLine place = splitter_.place();
    const size_t width = splitter_.Split([&](size_t column, std::string_view text, bool quoted) {
      if (!row.Wants(column)) return;
      if (quoted) {
        row.Set(column, text);
      } else {
        row.SetUnless(column, text, null_text_);
      }
    });
    if (width != width_) [[unlikely]] {
      place.Reject(fmt::format("expected {} fields, but found {}", width_, width));
    }
    row.SetNullFrom(width);
  }

 private:
  CsvSplitter splitter_;
  const std::string_view null_text_;
  const size_t width_;
};

// RegexSerDe's lines. One that does not match is all NULL.
class RegexLines : public PlainLines {
 public:
  using PlainLines::PlainLines;

  void Split(const RowOfFields row) {
    const std::string_view line = TakeText();
    groups_.assign(row.columns() + 1, {});
    if (!pattern_.Match(line, 0, line.size(), RE2::ANCHOR_BOTH, groups_.data(),
                        static_cast<int>(groups_.size()))) {
      return row.SetNullFrom(0);
    }
    for (size_t column = 0; column < row.columns(); ++column) row.Set(column, groups_[column + 1]);
  }

 private:
  // A copy, since threads that shared one would contend for its lock.
  const RE2 pattern_{format_.pattern->pattern(), format_.pattern->options()};
  std::vector<std::string_view> groups_;
};

// JsonSerDe's lines. Names ignore case, and unknown ones are passed over.
class JsonLines : public PlainLines {
 public:
  explicit JsonLines(const SplitterInput& input)
      : PlainLines(input), columns_(input.wanted.columns_by_name) {}

  bool Find() {
    for (; next_ < end_ && absl::ascii_isspace(*next_); ++next_) {
      if (*next_ == '\n') ++place_.number;
    }
    return next_ < end_;
  }

  void Split(const RowOfFields row) {
    const FileLine place = place_;
    const std::string_view line = absl::StripTrailingAsciiWhitespace(TakeText());
    texts_.assign(row.columns(), {});
    try {
      for (const JsonReader::Member& member : reader_.SplitLine(line, place)) {
        auto found = columns_.find(member.key);
        if (found == columns_.end()) found = columns_.find(absl::AsciiStrToLower(member.key));
        if (found != columns_.end()) texts_[found->second] = member.text;
      }
    } catch (const Error&) {
      if (!format_.ignores_malformed) throw;
    }
    for (size_t column = 0; column < texts_.size(); ++column) row.Set(column, texts_[column]);
  }

  const std::shared_ptr<StringHeap>& heap() const { return reader_.heap(); }

 private:
  const absl::flat_hash_map<std::string, uint32_t>& columns_;
  JsonReader reader_;
  std::vector<std::string_view> texts_;
};

template <typename Kind>
class SplitterOf final : public LineSplitter {
 public:
  SplitterOf(SplitterInput input, uint64_t last_line)
      : input_(std::move(input)), lines_(input_), last_line_(last_line) {}

  std::optional<Lines> Next() override {
    if (!Find()) return std::nullopt;
    FieldBatch batch(input_.chunk, input_.wanted.count);
    Lines result;
    result.numbers.reserve(batch.capacity());
    for (size_t row = 0; row < batch.capacity() && Find(); ++row) {
      result.numbers.push_back(lines_.line());
      lines_.Split({batch, input_.wanted, row});
    }
    result.fields = batch.Finish(result.numbers.size());
    if constexpr (std::is_same_v<Kind, JsonLines>) {
      for (Vector& column : result.fields.columns) column.Keep(lines_.heap());
    }
    return result;
  }

 private:
  bool Find() { return lines_.Find() && lines_.line() <= last_line_; }

  const SplitterInput input_;
  Kind lines_;
  const uint64_t last_line_;
};

}  // namespace

WantedFields::WantedFields(std::span<const SqlColumn> columns, std::span<const uint32_t> wanted)
    : width(columns.size()), slots(columns.size(), kUnwanted) {
  for (const uint32_t column : wanted) {
    slots[column] = count++;
    columns_by_name[columns[column].name] = column;
    // What Hive calls a column that has lost its name.
    columns_by_name.emplace(fmt::format("_col{}", column), column);
  }
}

uint64_t WantedFields::FollowHeader(const Chunk& first, std::span<const SqlColumn> columns,
                                    const HiveFormat& format, std::string_view file) {
  CsvSplitter splitter(first, file, format.delimiter(), /*quotes=*/true, kQuoteAdvice);
  if (!splitter.FindLine()) return splitter.place().number - 1;
  const FileLine header = splitter.place();
  absl::flat_hash_map<std::string, size_t> places;
  width = splitter.Split([&](size_t place, std::string_view heading, bool /*quoted*/) {
    places.emplace(absl::AsciiStrToLower(heading), place);
    places.emplace(ColumnNameOf(heading), place);
  });
  std::vector<uint32_t> by_name(width, kUnwanted);
  std::set<size_t> named;
  bool in_order = true;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto found = places.find(columns[i].name);
    if (found == places.end()) continue;
    by_name[found->second] = slots[i];
    named.insert(found->second);
    in_order &= found->second == i;
  }
  if (named.size() == columns.size()) {
    slots = std::move(by_name);
  } else if (!in_order || (width != columns.size() && width != named.size())) {
    header.Reject(fmt::format(
        "the header's {} fields, separated by {:?}, match the table's {} columns neither by name "
        "nor by position. See field.delim and skip.header.line.count",
        width, format.delimiter(), columns.size()));
  }
  return splitter.place().number - 1;
}

std::unique_ptr<LineSplitter> LineSplitter::Open(Chunk chunk, const HiveFormat& format,
                                                 const WantedFields& wanted, std::string_view file,
                                                 uint64_t last_line) {
  SplitterInput input{std::move(chunk), format, wanted, file};
  switch (format.kind) {
    case HiveFormat::Kind::kMultiDelimited:
      return std::make_unique<SplitterOf<MultiDelimitedLines>>(std::move(input), last_line);
    case HiveFormat::Kind::kOpenCsv:
      return std::make_unique<SplitterOf<OpenCsvLines>>(std::move(input), last_line);
    case HiveFormat::Kind::kCsv:
      return std::make_unique<SplitterOf<CsvLines>>(std::move(input), last_line);
    case HiveFormat::Kind::kRegex:
      return std::make_unique<SplitterOf<RegexLines>>(std::move(input), last_line);
    case HiveFormat::Kind::kJson:
      return std::make_unique<SplitterOf<JsonLines>>(std::move(input), last_line);
    default:
      return std::make_unique<SplitterOf<DelimitedLines>>(std::move(input), last_line);
  }
}

Vector ParseColumn(const Vector& fields, const Type& type, const HiveFormat& format) {
  const bool is_delimited = format.kind == HiveFormat::Kind::kDelimited ||
                            format.kind == HiveFormat::Kind::kMultiDelimited;
  return is_delimited ? ParseDelimited(fields, type, format.delimiters) : ParseJson(fields, type);
}

}  // namespace colonnade
