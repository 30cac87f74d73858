#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "duck/engine.h"
#include "formats/file_writer.h"
#include "formats/typed_file.h"

namespace colonnade {

// Opens exactly the file at `path`, which is never a pattern or an address. Messages call it
// `name`. Throws kNotFound, or kInvalid if it is not Parquet. The engine must outlive the result.
std::unique_ptr<TypedFile> OpenParquet(DuckEngine& engine, const std::filesystem::path& path,
                                       std::string name);

struct ParquetOptions {
  std::string compression = "snappy";
  // Microseconds cover every year, and more programs read them.
  bool nanoseconds = false;
};

// Throws kUnsupported, naming the column, for a type that Parquet lacks.
std::unique_ptr<FileWriter> NewParquetWriter(DuckEngine& engine, const std::filesystem::path& path,
                                             std::span<const Field> columns,
                                             const ParquetOptions& options);

}  // namespace colonnade
