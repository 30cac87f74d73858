#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "formats/file_writer.h"
#include "serdes/hive_format.h"

namespace colonnade {

// Writes what LineSplitter reads back. Where the format skips header lines, the first names the
// columns. The others, and the footer's, are empty. Throws kUnsupported for RegexSerDe.
std::unique_ptr<FileWriter> NewTextWriter(const std::filesystem::path& path,
                                          std::span<const Field> columns, const HiveFormat& format);

}  // namespace colonnade
