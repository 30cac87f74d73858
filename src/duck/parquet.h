#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "duck/engine.h"
#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

struct ParquetFile {
  std::vector<Field> columns;  // Named as in the file.
  uint64_t row_count = 0;
  std::unique_ptr<BatchSource> rows;  // In file order.
};

// Opens exactly the file at `path`, which is never a pattern or an address. Throws kNotFound,
// kInvalid if it is not Parquet, and kUnsupported, naming the column, for a type that Hive lacks.
// The engine must outlive the result.
ParquetFile OpenParquet(DuckEngine& engine, const std::filesystem::path& path);

}  // namespace colonnade
