#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "load/chunk_reader.h"
#include "serdes/hive_format.h"
#include "types/vector.h"

namespace colonnade {

// Which fields of a line to keep.
struct WantedFields {
  static constexpr uint32_t kUnwanted = UINT32_MAX;

  WantedFields(std::span<const SqlColumn> columns, std::span<const uint32_t> wanted);

  // Reads the header of a CSV file, matches `columns` to it, and returns how many lines it takes.
  // Throws kInvalid if they can be matched neither by name nor by position.
  uint64_t FollowHeader(const Chunk& first, std::span<const SqlColumn> columns,
                        const HiveFormat& format, std::string_view file);

  size_t count = 0;
  size_t width = 0;             // How many fields a CSV record must have.
  std::vector<uint32_t> slots;  // For each of the line's columns, its place among those kept.
  absl::flat_hash_map<std::string, uint32_t> columns_by_name;
};

// Splits the lines of one chunk. In Hive's formats missing fields are NULL and extra ones are
// ignored. Only CSV and JSON can be malformed, and then throw kInvalid.
class LineSplitter {
 public:
  struct Lines {
    Batch fields;  // STRING columns, for ParseColumn.
    std::vector<uint64_t> numbers;
  };

  // Stops after `last_line`. What the references and `file` name must outlive the splitter.
  static std::unique_ptr<LineSplitter> Open(Chunk chunk, const HiveFormat& format,
                                            const WantedFields& wanted, std::string_view file,
                                            uint64_t last_line);
  virtual ~LineSplitter() = default;

  virtual std::optional<Lines> Next() = 0;
};

// A field that does not parse becomes NULL.
Vector ParseColumn(const Vector& fields, const Type& type, const HiveFormat& format);

}  // namespace colonnade
