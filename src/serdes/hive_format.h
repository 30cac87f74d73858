#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tables/sql_table.h"
#include "types/delimited.h"

namespace re2 {
class RE2;
}

namespace colonnade {

// The format of a table's files, as its declaration gives it.
struct HiveFormat {
  enum class Kind : uint8_t {
    kDelimited,
    kMultiDelimited,
    kOpenCsv,
    kCsv,  // RFC 4180.
    kJson,
    kRegex,
    kParquet,
    kOrc,
  };

  // Throws kUnsupported, naming the format or the property, for what cannot be read or written,
  // and kInvalid for a bad property.
  explicit HiveFormat(const SqlTable& table);

  bool is_text() const { return kind != Kind::kParquet && kind != Kind::kOrc; }
  char delimiter() const { return delimiters.separators.front(); }
  // For the names of new files, with its dot. Hive's delimited text has none.
  std::string_view extension() const;

  Kind kind = Kind::kDelimited;

  // Of text.
  Delimiters delimiters;
  uint64_t header_lines = 0;
  uint64_t footer_lines = 0;
  bool last_column_takes_rest = false;
  std::string long_delimiter;               // Of kMultiDelimited.
  char quote = '"';                         // Of kOpenCsv.
  bool ignores_malformed = false;           // Of kJson.
  std::shared_ptr<const re2::RE2> pattern;  // Of kRegex.

  // Of Parquet and ORC.
  bool by_position = false;
  std::string compression;
  bool nanoseconds = false;
};

}  // namespace colonnade
