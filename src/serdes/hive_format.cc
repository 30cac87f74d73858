#include "serdes/hive_format.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/error.h"

namespace colonnade {
namespace {

using Kind = HiveFormat::Kind;

std::optional<char> FirstByte(const SqlTable& table, const std::string& name) {
  const std::optional<std::string_view> text = table.Property(name);
  return text && !text->empty() ? std::optional(text->front()) : std::nullopt;
}

bool IsTrue(const SqlTable& table, const std::string& name) {
  return absl::EqualsIgnoreCase(table.Property(name).value_or(""), "true");
}

uint64_t LineCount(const SqlTable& table, const std::string& name, std::string_view otherwise) {
  constexpr uint32_t kMaxLines = 1'000'000;
  const std::string_view text = table.Property(name).value_or(otherwise);
  uint32_t count = 0;
  if (!absl::SimpleAtoi(text, &count) || count > kMaxLines) {
    Fail(ErrorCode::kInvalid, "The property {} must be a number of lines up to {}, not '{}'", name,
         kMaxLines, text);
  }
  return count;
}

// By the word after STORED AS, or the last part of a Java class's name, in lower case.
std::optional<Kind> KindNamed(std::string_view name) {
  constexpr std::pair<std::string_view, Kind> kNames[] = {
      {"", Kind::kDelimited},
      {"textfile", Kind::kDelimited},
      {"lazysimpleserde", Kind::kDelimited},
      {"multidelimitserde", Kind::kMultiDelimited},
      {"opencsvserde", Kind::kOpenCsv},
      {"csv", Kind::kCsv},
      {"json", Kind::kJson},
      {"jsonfile", Kind::kJson},
      {"jsonserde", Kind::kJson},
      {"regexserde", Kind::kRegex},
      {"parquet", Kind::kParquet},
      {"parquetfile", Kind::kParquet},
      {"parquethiveserde", Kind::kParquet},
      {"orc", Kind::kOrc},
      {"orcfile", Kind::kOrc},
      {"orcserde", Kind::kOrc}};
  for (const auto& [known, kind] : kNames) {
    if (absl::EqualsIgnoreCase(known, name.substr(name.rfind('.') + 1))) return kind;
  }
  return std::nullopt;
}

Kind KindOf(const SqlTable& table) {
  const std::optional<Kind> stored = KindNamed(table.stored_as);
  const std::optional<Kind> serde = KindNamed(table.serde);
  if (!stored || !serde) {
    Fail(ErrorCode::kUnsupported,
         "Files in the format {} are not supported. Have Hive copy the table to one that is STORED "
         "AS PARQUET, ORC or TEXTFILE",
         stored ? table.serde : table.stored_as);
  }
  return stored == Kind::kDelimited ? *serde : *stored;
}

// Each of these changes what a file means, so none may be ignored.
void RefuseUnreadProperties(const SqlTable& table) {
  const std::string_view encoding = table.Property("serialization.encoding").value_or("UTF-8");
  if (!absl::EqualsIgnoreCase(encoding, "UTF-8") && !absl::EqualsIgnoreCase(encoding, "UTF8")) {
    Fail(ErrorCode::kUnsupported,
         "serialization.encoding '{}' is not supported. Convert the file to UTF-8 with iconv",
         encoding);
  }
  for (const char* name : {"line.delim", "textinputformat.record.delimiter"}) {
    if (const std::string_view end = table.Property(name).value_or("\n");
        end != "\n" && end != "10" && end != "\r\n") {
      Fail(ErrorCode::kUnsupported, "{} {:?} is not supported. Lines end in a newline", name, end);
    }
  }
  if (table.Property("timestamp.formats")) {
    Fail(
        ErrorCode::kUnsupported,
        "timestamp.formats is not supported. Declare the column a STRING, and use CAST ... FORMAT");
  }
  for (const auto& [name, value] : table.serde_properties) {
    if (!name.starts_with("mapping.")) continue;
    Fail(ErrorCode::kUnsupported, "{} is not supported. Name the column as the JSON does", name);
  }
}

std::string_view RequiredProperty(const SqlTable& table, const std::string& name) {
  const std::string_view text = table.Property(name).value_or("");
  if (text.empty()) {
    Fail(ErrorCode::kInvalid, "{} needs WITH SERDEPROPERTIES ('{}' = '...')", table.serde, name);
  }
  return text;
}

std::shared_ptr<const RE2> PatternOf(const SqlTable& table) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  options.set_case_sensitive(!IsTrue(table, "input.regex.case.insensitive"));
  auto pattern = std::make_shared<const RE2>(RequiredProperty(table, "input.regex"), options);
  if (!pattern->ok()) {
    Fail(ErrorCode::kInvalid,
         "input.regex is wrong, or uses a look-around or a back-reference, which are not "
         "supported: {}",
         pattern->error());
  }
  if (std::cmp_less(pattern->NumberOfCapturingGroups(), table.data_columns().size())) {
    Fail(ErrorCode::kInvalid, "input.regex has {} groups, but the table has {} columns",
         pattern->NumberOfCapturingGroups(), table.data_columns().size());
  }
  return pattern;
}

}  // namespace

HiveFormat::HiveFormat(const SqlTable& table) : kind(KindOf(table)) {
  if (!is_text()) {
    const bool is_orc = kind == Kind::kOrc;
    by_position =
        IsTrue(table, is_orc ? "orc.force.positional.evolution" : "parquet.column.index.access");
    compression =
        absl::AsciiStrToLower(is_orc ? table.Property("orc.compress").value_or("zlib")
                                     : table.Property("parquet.compression").value_or("snappy"));
    nanoseconds = table.Property("hive.parquet.timestamp.time.unit") == "nanos";
    return;
  }
  RefuseUnreadProperties(table);
  header_lines = LineCount(table, "skip.header.line.count", kind == Kind::kCsv ? "1" : "0");
  footer_lines = LineCount(table, "skip.footer.line.count", "0");
  delimiters = Delimiters::From([&](const std::string& name) { return table.Property(name); });
  last_column_takes_rest = IsTrue(table, "serialization.last.column.takes.rest");
  ignores_malformed = IsTrue(table, "ignore.malformed.json");
  char& separator = delimiters.separators.front();
  if (kind == Kind::kMultiDelimited) {
    long_delimiter = RequiredProperty(table, "field.delim");
    separator = '\n';
  } else if (kind == Kind::kOpenCsv) {
    separator = FirstByte(table, "separatorChar").value_or(',');
    quote = FirstByte(table, "quoteChar").value_or('"');
    // Hive takes an escapeChar of `"`, its own default, to mean the library's: a backslash.
    delimiters.escape = FirstByte(table, "escapeChar").value_or('"');
    if (delimiters.escape == '"') delimiters.escape = '\\';
  } else if (kind == Kind::kCsv) {
    if (!table.Property("field.delim")) separator = ',';
    if (!table.Property("serialization.null.format")) delimiters.null_text.clear();
    if (separator == '"') Fail(ErrorCode::kInvalid, "CSV cannot be separated by quotes");
  } else if (kind == Kind::kRegex) {
    pattern = PatternOf(table);
  }
  if (delimiters.escape == separator || (separator == '\n' && long_delimiter.empty())) {
    Fail(ErrorCode::kInvalid, "Fields cannot be separated by a newline, or by the escape");
  }
}

std::string_view HiveFormat::extension() const {
  switch (kind) {
    case Kind::kOpenCsv:
    case Kind::kCsv:
      return ".csv";
    case Kind::kJson:
      return ".json";
    case Kind::kParquet:
      return ".parquet";
    case Kind::kOrc:
      return ".orc";
    default:
      return "";
  }
}

}  // namespace colonnade
