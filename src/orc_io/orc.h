#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "formats/file_writer.h"
#include "formats/typed_file.h"

namespace colonnade {

// Messages call it `name`. Throws kNotFound, or kInvalid if it is not ORC. Reading throws
// kLimit if it would hold more than the memory setting.
std::unique_ptr<TypedFile> OpenOrc(const std::filesystem::path& path, std::string name,
                                   size_t memory_bytes);

// `compression` is none, zlib, snappy, lz4 or zstd. Throws kUnsupported for another, and for a
// type that ORC lacks.
std::unique_ptr<FileWriter> NewOrcWriter(const std::filesystem::path& path,
                                         std::span<const Field> columns,
                                         std::string_view compression);

}  // namespace colonnade
