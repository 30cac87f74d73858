#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/typed_file.h"
#include "load/input_file.h"
#include "load/load_context.h"
#include "types/vector.h"

namespace colonnade {

inline constexpr size_t kMaxImportColumns = 10'000;

inline constexpr std::string_view kTitleAdvice = "If a title stands above the header, use --skip N";

enum class FileFormat : uint8_t { kCsv, kTsv, kJsonLines, kParquet, kOrc };

struct FileOptions {
  // By default it is told from the contents.
  std::optional<FileFormat> format;
  uint64_t skip_lines = 0;
  // Of a text file, as iconv names it. Empty is UTF-8.
  std::string encoding;
  // New names for columns, by the names that they would have had.
  std::map<std::string, std::string> renames;

  // The rest are for CSV and TSV.
  // One byte, or `\t`. By default it is told from the first line.
  std::string delimiter;
  bool header = true;
  bool quotes = true;
  // In place of the header's.
  std::vector<std::string> column_names;
  // Whether headings that give one name are told apart by NumberRepeats, rather than refused.
  bool number_repeats = false;
};

// Consecutive records of a file.
struct Records {
  FileLine PlaceOf(size_t row) const { return {start.file, lines[row], start.unit}; }

  FileLine start;
  // A name for each column of `fields`. In JSON they may differ from one Records to the next.
  std::span<const std::string> names;
  // From a text file: STRING columns, padded as a Chunk is, in which NULLs are also empty.
  Batch fields;
  std::span<const uint64_t> lines;
  // From JSON: for each column, whether it had a string or a nested value.
  std::vector<bool> had_strings;
};

// A file to import, which may be read more than once.
class SourceFile {
 public:
  // Called on all threads at once. What `Records` points to lasts for the call.
  using Consume = std::function<void(Records&)>;
  // Hears what fraction of the file has been read.
  using OnRead = std::function<void(double)>;

  virtual ~SourceFile() = default;

  // The columns, unless only reading every record can tell. Those of a text file are kVoid.
  virtual std::optional<std::vector<Field>> columns() const = 0;
  // Of CSV and TSV.
  virtual std::optional<char> delimiter() const { return std::nullopt; }
  // Returns how many blank lines it skipped. Throws kInvalid, naming the first bad line.
  virtual uint64_t Read(const LoadContext& context, const Consume& consume,
                        const OnRead& on_read) const = 0;
};

// A regular file, and what messages call it.
struct NamedFile {
  std::filesystem::path path;
  std::string name;
};

std::unique_ptr<SourceFile> OpenCsvFile(const NamedFile& file, const FileOptions& options);
std::unique_ptr<SourceFile> OpenJsonFile(const NamedFile& file, const FileOptions& options);
// For Parquet and ORC. `open` starts a pass over the file.
std::unique_ptr<SourceFile> OpenTypedFile(std::string name,
                                          std::function<std::unique_ptr<TypedFile>()> open);

// A heading as a SQL name: in lower case, with `_` for each run of spaces and punctuation.
// May be empty.
std::string ColumnNameOf(std::string_view heading);

// Makes each name differ from those before it: `a`, `a_2`, `a_3`.
void NumberRepeats(std::span<std::string> names);

// Throws kInvalid if two of `names` are equal, or kLimit if there are too many.
void CheckColumnNames(std::span<const std::string> names, std::string_view place);

}  // namespace colonnade
