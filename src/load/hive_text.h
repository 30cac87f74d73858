#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "base/cancel.h"
#include "base/resources.h"
#include "duck/engine.h"
#include "tables/sql_table.h"
#include "tables/table_writer.h"
#include "types/vector.h"

namespace colonnade {

struct LoadReport {
  uint64_t rows = 0;
  // Fields that held something other than a value of their column's type, and became NULL.
  uint64_t unparsed_fields = 0;
  // The first of them, for the user: its file, line, column and text.
  std::string first_unparsed;
};

// Hive's LOAD DATA. Appends to `writer`, without committing, the rows of the file `path` or of
// each file in that folder, in the format that `table` declares: delimited text or OpenCSVSerde,
// gzipped or not, or Parquet. Other formats throw kUnsupported. `partition` has a value for each
// partition column, in that column's type.
LoadReport LoadHiveFiles(const std::filesystem::path& path, const SqlTable& table,
                         std::span<const Value> partition, TableWriter& writer,
                         Resources& resources, DuckEngine& duck, const CancelToken& cancel);

}  // namespace colonnade
