#include "load/hive_format.h"

#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/error.h"

namespace colonnade {
namespace {

// As in Hive, a table property overrides a serde property.
std::optional<std::string_view> Property(const SqlTable& table, const std::string& name) {
  for (const auto* properties : {&table.properties, &table.serde_properties}) {
    if (const auto found = properties->find(name); found != properties->end()) return found->second;
  }
  return std::nullopt;
}

std::optional<char> FirstByte(const SqlTable& table, const std::string& name) {
  const std::optional<std::string_view> text = Property(table, name);
  return text && !text->empty() ? std::optional(text->front()) : std::nullopt;
}

// Hive reads a separator that is a number from -128 to 127 as the byte with that code.
std::optional<char> Separator(const SqlTable& table, const std::string& name) {
  int code = 0;
  const bool is_code = absl::SimpleAtoi(Property(table, name).value_or(""), &code) &&
                       code >= INT8_MIN && code <= INT8_MAX;
  return is_code ? static_cast<char>(code) : FirstByte(table, name);
}

uint64_t LineCount(const SqlTable& table, const std::string& name) {
  const std::string_view text = Property(table, name).value_or("0");
  uint32_t count = 0;
  if (!absl::SimpleAtoi(text, &count)) {
    Fail(ErrorCode::kInvalid, "The property {} must be a number of lines, not '{}'", name, text);
  }
  return count;
}

HiveFormat::Kind KindOf(const SqlTable& table) {
  if (table.stored_as == "parquet") return HiveFormat::Kind::kParquet;
  const bool is_text = table.stored_as.empty() || table.stored_as == "textfile";
  if (is_text && (table.serde.empty() || table.serde.ends_with(".LazySimpleSerDe"))) {
    return HiveFormat::Kind::kDelimited;
  }
  if (is_text && table.serde.ends_with(".OpenCSVSerde")) return HiveFormat::Kind::kOpenCsv;
  Fail(ErrorCode::kUnsupported,
       "LOAD DATA cannot read {} files. It reads delimited text, OpenCSVSerde and Parquet, and "
       "`colonnade import` reads JSON Lines too",
       is_text ? table.serde : table.stored_as);
}

}  // namespace

HiveFormat::HiveFormat(const SqlTable& table)
    : kind(KindOf(table)),
      header_lines(LineCount(table, "skip.header.line.count")),
      footer_lines(LineCount(table, "skip.footer.line.count")) {
  const std::string_view encoding = Property(table, "serialization.encoding").value_or("UTF-8");
  if (!absl::EqualsIgnoreCase(encoding, "UTF-8") && !absl::EqualsIgnoreCase(encoding, "UTF8")) {
    Fail(ErrorCode::kUnsupported,
         "serialization.encoding '{}' is not supported. Convert the file to UTF-8 with iconv",
         encoding);
  }
  if (kind == Kind::kOpenCsv) {
    delimiter = FirstByte(table, "separatorChar").value_or(',');
    quote = FirstByte(table, "quoteChar").value_or('"');
    // Hive takes an escapeChar of `"`, its own default, to mean the library's: a backslash.
    escape = FirstByte(table, "escapeChar").value_or('"');
    if (escape == '"') escape = '\\';
    return;
  }
  delimiter = Separator(table, "field.delim")
                  .value_or(Separator(table, "serialization.format").value_or(delimiter));
  escape = Separator(table, "escape.delim");
  null_text = std::string(Property(table, "serialization.null.format").value_or(null_text));
  last_column_takes_rest = absl::EqualsIgnoreCase(
      Property(table, "serialization.last.column.takes.rest").value_or(""), "true");
}

}  // namespace colonnade
