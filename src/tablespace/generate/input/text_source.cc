#include <absl/strings/str_split.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "load/csv_splitter.h"
#include "load/field_batch.h"
#include "load/text_shape.h"
#include "load/utf8.h"
#include "tablespace/generate/input/line_splitter.h"
#include "tablespace/generate/input/source.h"
#include "types/mend_utf8.h"
#include "types/number.h"
#include "types/text.h"
#include "types/utf8.h"

namespace colonnade::tablespace::generate {
namespace {

void SettleCharacter(std::string& text, std::string_view role, bool required) {
  if (text == "\\t") text = "\t";
  // Splout writes NUL for "none".
  if (!required && text == std::string_view("\0", 1)) text.clear();
  if (text.empty() && !required) return;
  if (CountChars(text) != 1 || !IsUtf8(text) || text == "\n" || text == "\r") {
    Fail(ErrorCode::kInvalid, "The {} must be one character, not {}", role, QuoteExcerpt(text));
  }
}

TextFormat Settled(TextFormat format) {
  SettleCharacter(format.separator, "separator", true);
  SettleCharacter(format.quote, "quote", false);
  SettleCharacter(format.escape, "escape", false);
  if (format.separator == format.quote || format.separator == format.escape) {
    Fail(ErrorCode::kInvalid, "The separator must differ from the quote and the escape");
  }
  // A doubled quote is always understood.
  if (format.escape == format.quote) format.escape.clear();
  const std::vector<size_t>& widths = format.fixed_widths;
  for (size_t i = 0; i < widths.size(); i += 2) {
    if (i + 1 < widths.size() && widths[i] <= widths[i + 1]) continue;
    Fail(ErrorCode::kInvalid,
         "Fixed-width field {} needs its first position, and a last that is not before it",
         i / 2 + 1);
  }
  return format;
}

// A file whose lines end in CR alone would be read as one line, and perhaps skipped as a header.
void RefuseCarriageReturns(const NamedFile& file) {
  ChunkReader reader(file.path, file.name);
  const std::optional<Chunk> first = reader.Next();
  if (!first || reader.next_line() > 2 || reader.Next()) return;
  if (first->text().find('\r') >= first->size - 2) return;
  Fail(ErrorCode::kUnsupported, R"({}: its lines end in CR alone. Convert it: tr '\r' '\n')",
       file.name);
}

Chunk WithUtf8(const Chunk& chunk, std::string_view file, Losses& losses) {
  if (IsUtf8(chunk.text())) return chunk;
  const auto mended = std::make_shared<std::string>();
  FileLine place{file, chunk.first_line};
  for (const std::string_view line : absl::StrSplit(chunk.text().substr(0, chunk.size - 1), '\n')) {
    if (IsUtf8(line)) {
      *mended += line;
    } else {
      *mended += MendUtf8(line);
      losses.not_utf8.Add(place, [] { return ""; });
    }
    *mended += '\n';
    ++place.number;
  }
  const size_t size = mended->size();
  mended->append(Chunk::kPaddingBytes, '\0');
  return {{mended, mended->data()}, size, chunk.first_line};
}

// Gathers the fields of one chunk's records, and hands them on as typed rows.
class TextRows {
 public:
  TextRows(const Chunk& chunk, std::string_view file, const Pass& pass, Losses& losses)
      : chunk_(chunk), file_(file), pass_(pass), losses_(losses), fields_(chunk, width()) {}

  size_t width() const { return pass_.columns.size(); }

  // Fields past the schema's are dropped.
  void Set(size_t column, std::string_view text, bool is_null) {
    if (column >= width()) return;
    if (is_null) {
      fields_.SetNull(column, lines_.size());
    } else {
      fields_.Set(column, lines_.size(), text);
    }
  }

  void SetMissing(size_t column, uint64_t line) {
    fields_.SetNull(column, lines_.size());
    losses_.nulls.Add({file_, line},
                      [&] { return ": the line is too short for " + pass_.columns[column].name; });
  }

  void EndRow(uint64_t line, size_t field_count) {
    for (size_t column = field_count; column < width(); ++column) SetMissing(column, line);
    if (field_count > width()) losses_.long_lines.Add({file_, line}, [] { return ""; });
    lines_.push_back(line);
    if (lines_.size() < fields_.capacity()) return;
    Flush();
    fields_ = FieldBatch(chunk_, width());
  }

  void Flush() {
    if (lines_.empty()) return;
    Records records{.start = {file_}, .fields = fields_.Finish(lines_.size()), .lines = lines_};
    for (size_t i = 0; i < width(); ++i) {
      Vector& column = records.fields.columns[i];
      if (!pass_.columns[i].type.is_text()) column = Parse(column, pass_.columns[i]);
    }
    pass_.consume(records);
    lines_.clear();
  }

 private:
  Vector Parse(Vector& texts, const Field& column) {
    const std::span fields(texts.mutable_values<std::string_view>(), texts.size());
    const bool is_boolean = column.type.id == TypeId::kBoolean;
    std::vector<size_t> fractions;
    for (std::string_view& text : fields) {
      if (column.type.physical() == Physical::kDouble) break;
      if (!is_boolean && IsShortInteger(text)) continue;
      text = TrimBlanks(text);
      if (is_boolean && (text == "0" || text == "1")) text = text == "1" ? "true" : "false";
      if (text.find('.') != std::string_view::npos) fractions.push_back(&text - fields.data());
    }
    Vector values = ParseFields(texts, column.type);
    // Hive would read 1.5 as the integer 1.
    for (const size_t row : fractions) values.mutable_nulls()[row] = 1;
    for (size_t row = 0; values.nulls() != nullptr && row < fields.size(); ++row) {
      if (!values.IsNull(row) || TrimBlanks(fields[row]).empty()) continue;
      losses_.nulls.Add({file_, lines_[row]}, [&] {
        return fmt::format(": {} cannot hold {}", column.name, QuoteExcerpt(fields[row]));
      });
    }
    return values;
  }

  const Chunk& chunk_;
  const std::string_view file_;
  const Pass& pass_;
  Losses& losses_;
  FieldBatch fields_;
  std::vector<uint64_t> lines_;
};

class TextFile final : public Source {
 public:
  TextFile(NamedFile file, TextFormat format)
      : file_(std::move(file)), format_(Settled(std::move(format))) {}

  std::vector<Field> columns() const override { return {}; }

  void Check(std::span<const Field> columns) const override {
    RefuseCarriageReturns(file_);
    const size_t fields = format_.fixed_widths.size() / 2;
    if (fields == 0 || fields == columns.size()) return;
    Fail(ErrorCode::kInvalid, "The schema has {} columns, but the fixed widths give {}",
         columns.size(), fields);
  }

  Losses Read(const Pass& pass) const override {
    ChunkReader reader(file_.path, file_.name);
    if (format_.skip_header) reader.SkipLines(1);
    if (QuotesSpanLines(format_)) reader.RespectQuotes(format_.separator.front());
    const bool is_plain = format_.fixed_widths.empty() && format_.quote.empty() &&
                          format_.escape.empty() && format_.separator.size() == 1 &&
                          format_.separator != "\"";
    std::mutex mutex;
    Losses total;  // Guarded by mutex.
    const auto split = [&](const Chunk& raw) {
      Losses losses;
      const Chunk chunk = WithUtf8(raw, file_.name, losses);
      TextRows rows(chunk, file_.name, pass, losses);
      if (is_plain && !pass.wanted) {
        SplitPlain(chunk, rows);
      } else {
        SplitAny(chunk, pass, rows);
      }
      rows.Flush();
      const std::scoped_lock lock(mutex);
      total.Merge(losses, Losses::Origin::kSameFile);
    };
    reader.ForEach(pass.context, split, pass.on_read);
    return total;
  }

 private:
  void SplitPlain(const Chunk& chunk, TextRows& rows) const {
    CsvSplitter splitter(chunk, file_.name, format_.separator.front(), /*quotes=*/false);
    const bool has_null_text = format_.null_text.has_value();
    while (splitter.FindLine()) {
      const uint64_t line = splitter.place().number;
      rows.EndRow(line, splitter.Split([&](size_t column, std::string_view text, bool) {
        rows.Set(column, text, has_null_text && IsNullText(format_, text));
      }));
    }
  }

  void SplitAny(const Chunk& chunk, const Pass& pass, TextRows& rows) const {
    using Kind = LineSplitter::Piece::Kind;
    LineSplitter splitter(chunk, file_.name, format_);
    while (splitter.FindLine()) {
      const uint64_t line = splitter.place().number;
      if (pass.wanted && !pass.wanted(line)) {
        splitter.Skip();
        continue;
      }
      size_t column = 0;
      for (const auto& [text, kind] : splitter.Split()) {
        // A string may have lost only its trailing blanks, but part of a number is another number.
        if (kind == Kind::kCut && (text.empty() || !pass.columns[column].type.is_text())) {
          rows.SetMissing(column, line);
        } else {
          rows.Set(column, text, kind == Kind::kNull);
        }
        ++column;
      }
      rows.EndRow(line, column);
    }
  }

  const NamedFile file_;
  const TextFormat format_;
};

}  // namespace

std::unique_ptr<Source> TextSource(NamedFile file, TextFormat format) {
  return std::make_unique<TextFile>(std::move(file), std::move(format));
}

}  // namespace colonnade::tablespace::generate
