#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "load/input_file.h"
#include "load/load_context.h"

namespace colonnade {

// The longest line, or record with quoted newlines, that any load accepts.
inline constexpr size_t kMaxRecordBytes = size_t{32} << 20;

// Whole records of a text file. The last ends in a newline, even if the file's does not.
// Whoever splits them may rewrite them in place.
struct Chunk {
  // So many bytes past the end may be read.
  static constexpr size_t kPaddingBytes = 64;

  std::string_view text() const { return {bytes.get(), size}; }

  std::shared_ptr<char[]> bytes;
  size_t size = 0;
  uint64_t first_line = 1;
};

// Cuts a text file into chunks that can be split independently. Drops a UTF-8 byte order mark.
class ChunkReader {
 public:
  ChunkReader(const std::filesystem::path& path, std::string name);
  explicit ChunkReader(InputFile file);

  const InputFile& file() const { return file_; }

  // From now on a newline ends no record inside a CSV field that begins with a double quote.
  void RespectQuotes(char delimiter) { csv_delimiter_ = delimiter; }
  void SkipLines(uint64_t count);

  // Returns nothing at the end. Throws kLimit past kMaxRecordBytes.
  std::optional<Chunk> Next();
  // Calls `split` on all threads for each remaining chunk. `on_read` hears the fraction read.
  void ForEach(const LoadContext& context, const std::function<void(const Chunk&)>& split,
               const std::function<void(double)>& on_read = {});

  // The number of the first line not yet returned.
  uint64_t next_line() const { return next_line_; }

 private:
  // The length of the whole records that `text` begins with.
  size_t WholeRecords(std::string_view text) const;

  InputFile file_;
  std::optional<char> csv_delimiter_;
  std::string pending_;  // Read, and not yet returned.
  uint64_t next_line_ = 1;
  bool at_end_ = false;
};

}  // namespace colonnade
