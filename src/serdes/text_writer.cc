#include "serdes/text_writer.h"

#include <array>
#include <fstream>
#include <mutex>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "load/input_file.h"
#include "load/json_values.h"
#include "types/text.h"

namespace colonnade {
namespace {

// Spells one batch.
class LineMaker {
 public:
  LineMaker(const HiveFormat& format, std::span<const std::string> json_names)
      : format_(format), json_names_(json_names) {
    if (format.kind != Kind::kCsv) return;
    for (const char byte : {format.delimiter(), '"', '\n', '\r'})
      needs_quotes_[static_cast<uint8_t>(byte)] = 1;
  }

  std::string LinesOf(const Batch& rows) && {
    std::vector<Vector> texts;
    for (const Vector& column : rows.columns) texts.push_back(TextsOf(column));
    for (size_t row = 0; row < rows.rows; ++row) {
      for (size_t i = 0; i < texts.size(); ++i) {
        AppendField(i, texts[i].IsNull(row)
                           ? std::nullopt
                           : std::optional(texts[i].values<std::string_view>()[row]));
      }
      lines_ += format_.kind == Kind::kJson ? "}\n" : "\n";
    }
    return std::move(lines_);
  }

 private:
  using Kind = HiveFormat::Kind;

  Vector TextsOf(const Vector& values) const {
    if (format_.kind == Kind::kDelimited || format_.kind == Kind::kMultiDelimited) {
      return FormatDelimited(values, format_.delimiters, Within::kLine);
    }
    const bool as_json = format_.kind == Kind::kJson || values.type().is_nested();
    return as_json ? FormatJson(values) : FormatFields(values);
  }

  void AppendField(size_t column, std::optional<std::string_view> text) {
    const std::string_view null_text = format_.delimiters.null_text;
    if (format_.kind == Kind::kJson) {
      lines_.append(column == 0 ? "{" : ",").append(json_names_[column]).append(":");
      lines_ += text.value_or("null");
    } else if (format_.kind == Kind::kMultiDelimited) {
      if (column > 0) lines_ += format_.long_delimiter;
      AppendBeforeLongDelimiter(text.value_or(null_text));
    } else {
      if (column > 0) lines_ += format_.delimiter();
      if (format_.kind == Kind::kOpenCsv) {
        AppendOpenCsv(text);
      } else if (format_.kind == Kind::kCsv && text && NeedsQuotes(*text)) {
        AppendQuoted(*text, '"', '"');
      } else {
        lines_ += text.value_or(null_text);
      }
    }
  }

  void AppendBeforeLongDelimiter(std::string_view text) {
    const std::string& delimiter = format_.long_delimiter;
    const size_t begin = lines_.size();
    const size_t end = lines_.append(text).size();
    if (lines_.append(delimiter).find(delimiter, begin) != end) {
      Fail(ErrorCode::kInvalid,
           "The value {} runs into the separator {:?}, and would not read back", QuoteExcerpt(text),
           delimiter);
    }
    lines_.resize(end);
  }

  void AppendOpenCsv(std::optional<std::string_view> text) {
    if (!text) return;
    if (text->find_first_of("\r\n") != std::string_view::npos) {
      Fail(ErrorCode::kInvalid,
           "OpenCSVSerde cannot read back {}, which spans lines. Use STORED AS CSV",
           QuoteExcerpt(*text));
    }
    AppendQuoted(*text, format_.quote, *format_.delimiters.escape);
  }

  bool NeedsQuotes(std::string_view text) const {
    uint8_t any = 0;
    for (const char byte : text) any |= needs_quotes_[static_cast<uint8_t>(byte)];
    return any != 0 || text == format_.delimiters.null_text;
  }

  // Each quote and each escape is doubled.
  void AppendQuoted(std::string_view text, char quote, char escape) {
    lines_ += quote;
    for (const char byte : text) lines_.append(byte == quote || byte == escape ? 2 : 1, byte);
    lines_ += quote;
  }

  const HiveFormat& format_;
  const std::span<const std::string> json_names_;
  std::array<uint8_t, 256> needs_quotes_{};  // By byte.
  std::string lines_;
};

class TextWriter final : public FileWriter {
 public:
  TextWriter(const std::filesystem::path& path, std::span<const Field> columns,
             const HiveFormat& format)
      : path_(path), format_(format), file_(path, std::ios::binary) {
    if (!file_) FailWithErrno("create", path_);
    Batch header{.rows = 1};
    for (const Field& column : columns) {
      AppendJsonString(json_names_.emplace_back(), column.name);
      header.columns.push_back(Vector::Repeat(TypeId::kString, column.name, 1));
    }
    if (format_.header_lines == 0) return;
    Append(header);
    Write(std::string(format_.header_lines - 1, '\n'));
  }

  void Append(const Batch& rows) override { Write(LineMaker(format_, json_names_).LinesOf(rows)); }

  void Close() override {
    Write(std::string(format_.footer_lines, '\n'));
    file_.close();
    if (!file_) FailWithErrno("write", path_);
  }

 private:
  void Write(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    if (!file_.write(bytes.data(), std::ssize(bytes))) FailWithErrno("write", path_);
  }

  const std::filesystem::path path_;
  const HiveFormat format_;
  std::vector<std::string> json_names_;
  std::mutex mutex_;
  std::ofstream file_;  // Guarded by mutex_.
};

}  // namespace

std::unique_ptr<FileWriter> NewTextWriter(const std::filesystem::path& path,
                                          std::span<const Field> columns,
                                          const HiveFormat& format) {
  if (format.kind == HiveFormat::Kind::kRegex) {
    Fail(ErrorCode::kUnsupported,
         "RegexSerDe only reads. Copy files into the table's folder instead");
  }
  return std::make_unique<TextWriter>(path, columns, format);
}

}  // namespace colonnade
