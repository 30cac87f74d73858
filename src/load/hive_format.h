#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tables/sql_table.h"

namespace colonnade {

// The format of a Hive table's files, as its declaration gives it.
struct HiveFormat {
  enum class Kind : uint8_t { kDelimited, kOpenCsv, kParquet };

  // Throws kUnsupported, naming the format or the property, for what cannot be read.
  explicit HiveFormat(const SqlTable& table);

  Kind kind = Kind::kDelimited;
  char delimiter = '\1';
  char quote = '"';  // Of kOpenCsv.
  std::optional<char> escape;
  std::string null_text = "\\N";
  bool last_column_takes_rest = false;
  uint64_t header_lines = 0;
  uint64_t footer_lines = 0;
};

}  // namespace colonnade
