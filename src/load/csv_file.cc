#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "base/error.h"
#include "load/csv_splitter.h"
#include "load/field_batch.h"
#include "load/source_file.h"
#include "load/utf8.h"

namespace colonnade {
namespace {

char ParseDelimiter(std::string_view text) {
  if (text == "\\t") return '\t';
  if (text.size() != 1 || text == "\"" || text == "\n" || text == "\r") {
    Fail(ErrorCode::kInvalid,
         "--delimiter takes '\\t' or one byte other than a quote or a line end, not {}",
         QuoteExcerpt(text));
  }
  return text.front();
}

// The likely delimiter that the first line has most of, outside quotes. A heading is more likely to
// hold a comma than a tab, so ties go to the rarer byte. A line with none may be a title, so the
// next few decide: the file is then refused for its widths, and not loaded as one column.
char GuessDelimiter(std::string_view text) {
  constexpr std::string_view kCandidates = "\t\1;|,";
  constexpr int kMaxLines = 4;
  std::array<size_t, kCandidates.size()> counts{};
  bool quoted = false;
  int lines = 0;
  for (const char byte : text.substr(std::min(text.find_first_not_of("\r\n "), text.size()))) {
    if (byte == '"') quoted = !quoted;
    if (quoted) continue;
    if (byte == '\n' && (std::ranges::max(counts) > 0 || ++lines == kMaxLines)) break;
    if (const size_t index = kCandidates.find(byte); index < counts.size()) ++counts[index];
  }
  const auto* most = std::ranges::max_element(counts);
  return *most == 0 ? ',' : kCandidates[most - counts.begin()];
}

class CsvFile final : public SourceFile {
 public:
  CsvFile(NamedFile file, const FileOptions& options)
      : file_(std::move(file)), quotes_(options.quotes), lines_before_data_(options.skip_lines) {
    if (!options.delimiter.empty()) {
      delimiter_ = ParseDelimiter(options.delimiter);
    } else if (options.format == FileFormat::kTsv) {
      delimiter_ = '\t';
    } else {
      ChunkReader reader(file_.path, file_.name);
      reader.SkipLines(options.skip_lines);
      if (const std::optional<Chunk> chunk = reader.Next()) {
        delimiter_ = GuessDelimiter(chunk->text());
      }
    }
    NameColumns(ReadFirstRecord(options.header), options);
  }

  std::optional<std::vector<Field>> columns() const override {
    std::vector<Field> columns;
    columns.reserve(names_.size());
    for (const std::string& name : names_) columns.push_back({name, TypeId::kVoid});
    return columns;
  }

  std::optional<char> delimiter() const override { return delimiter_; }

  uint64_t Read(const LoadContext& context, const Consume& consume,
                const OnRead& on_read) const override {
    std::atomic<uint64_t> blank_lines = 0;
    OpenAtData().ForEach(
        context, [&](const Chunk& chunk) { blank_lines += SplitChunk(chunk, consume); }, on_read);
    return blank_lines;
  }

 private:
  ChunkReader OpenAtData() const {
    ChunkReader reader(file_.path, file_.name);
    reader.SkipLines(lines_before_data_);
    if (quotes_) reader.RespectQuotes(delimiter_);
    return reader;
  }

  std::vector<std::string> ReadFirstRecord(bool is_header) {
    ChunkReader reader = OpenAtData();
    while (const std::optional<Chunk> chunk = reader.Next()) {
      RequireUtf8(*chunk, file_.name);
      CsvSplitter splitter(*chunk, file_.name, delimiter_, quotes_);
      if (!splitter.FindRecord()) continue;
      first_record_ = splitter.place();
      RefuseOddLine(chunk->text());
      std::vector<std::string> fields;
      width_ = splitter.Split([&](size_t column, std::string_view text, bool) {
        if (column <= kMaxImportColumns) fields.emplace_back(text);
      });
      if (is_header) lines_before_data_ = splitter.place().number - 1;
      return fields;
    }
    Fail(ErrorCode::kInvalid, "{} is empty", file_.name);
  }

  void RefuseOddLine(std::string_view text) const {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.find('\0') != std::string_view::npos) {
      first_record_.Reject("there are NUL bytes. If this is UTF-16, give --encoding UTF-16LE");
    }
    if (line.size() + 1 == text.size() && line.find('\r') < line.size() - 1) {
      first_record_.Reject("lines end in a lone CR. Convert them: tr '\\r' '\\n'");
    }
  }

  void NameColumns(std::vector<std::string> headings, const FileOptions& options) {
    if (!options.column_names.empty()) {
      if (options.column_names.size() != width_) {
        first_record_.Reject(fmt::format("the line has {} fields, but --columns names {}", width_,
                                         options.column_names.size()));
      }
      headings = options.column_names;
    } else if (options.header) {
      // Spreadsheets pad lines with empty fields. SplitChunk checks that they stay empty.
      while (headings.size() > 1 && headings.back().empty()) headings.pop_back();
    } else {
      std::ranges::fill(headings, "");
    }
    for (const std::string& heading : headings) {
      const std::string name = ColumnNameOf(heading);
      names_.push_back(name.empty() ? fmt::format("_c{}", names_.size()) : name);
    }
    if (options.number_repeats) NumberRepeats(names_);
    CheckColumnNames(names_, first_record_.ToString());
  }

  // Returns how many blank lines there were.
  uint64_t SplitChunk(const Chunk& chunk, const Consume& consume) const {
    RequireUtf8(chunk, file_.name);
    CsvSplitter splitter(chunk, file_.name, delimiter_, quotes_);
    const size_t columns = names_.size();
    std::vector<uint64_t> lines;
    while (splitter.FindRecord()) {
      FieldBatch batch(chunk, columns);
      const FileLine start = splitter.place();
      lines.clear();
      for (size_t row = 0; row < batch.capacity() && splitter.FindRecord(); ++row) {
        lines.push_back(splitter.place().number);
        bool has_unnamed_value = false;
        const size_t width = splitter.Split([&](size_t column, std::string_view text, bool quoted) {
          if (column >= columns) [[unlikely]] {
            has_unnamed_value |= !text.empty();
          } else if (text.empty() && !quoted) {
            batch.SetNull(column, row);
          } else {
            batch.Set(column, row, text);
          }
        });
        if (width < columns || width > width_ || has_unnamed_value)
          RejectWidth(lines.back(), width);
      }
      Records records{
          .start = start, .names = names_, .fields = batch.Finish(lines.size()), .lines = lines};
      consume(records);
    }
    return splitter.blank_lines();
  }

  [[noreturn]] void RejectWidth(uint64_t line, size_t width) const {
    std::string cause =
        fmt::format("found {} field{} separated by {:?}, but line {} has {}", width,
                    width == 1 ? "" : "s", delimiter_, first_record_.number, names_.size());
    if (width > names_.size()) {
      cause += fmt::format(". A field that holds {:?} needs quotes, or another --delimiter. {}",
                           delimiter_, kTitleAdvice);
    }
    FileLine{file_.name, line}.Reject(cause);
  }

  const NamedFile file_;
  const bool quotes_;
  char delimiter_ = ',';
  uint64_t lines_before_data_;
  FileLine first_record_;
  size_t width_ = 0;  // Of the first record, unnamed padding included.
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<SourceFile> OpenCsvFile(const NamedFile& file, const FileOptions& options) {
  return std::make_unique<CsvFile>(file, options);
}

}  // namespace colonnade
