#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "load/load_context.h"
#include "load/source_file.h"

namespace colonnade {

// The files of one import, read as one. Pipes are copied to the temporary folder, so that they too
// can be read twice.
class SourceFiles {
 public:
  // `order` grows with the place of the records in the files.
  using Consume = std::function<void(Records& records, uint64_t order)>;

  struct Totals {
    bool operator==(const Totals&) const = default;

    uint64_t rows = 0;
    uint64_t blank_lines = 0;
  };

  // kStart reads only the first batch of one file's records.
  enum class Extent : uint8_t { kWhole, kStart };

  // Throws kInvalid unless the files are of one kind and have the same columns, in any order.
  SourceFiles(std::span<const std::string> paths, const FileOptions& options,
              const LoadContext& context, Extent extent = Extent::kWhole);

  // As SourceFile::columns.
  const std::optional<std::vector<Field>>& columns() const { return columns_; }
  // TSV counts as CSV.
  std::optional<FileFormat> format() const { return format_; }
  std::optional<char> delimiter() const { return files_.front()->delimiter(); }
  // Whether the files declare their columns' types.
  bool is_typed() const { return format_ == FileFormat::kParquet || format_ == FileFormat::kOrc; }

  // Calls `consume` on all threads, and reports progress as `stage`.
  Totals Read(std::string_view stage, const Consume& consume) const;

 private:
  // Deletes its files, even if the constructor throws.
  struct Copies {
    Copies() = default;
    ~Copies();
    Copies(const Copies&) = delete;
    Copies& operator=(const Copies&) = delete;

    std::vector<std::filesystem::path> paths;
  };

  void Open(const std::string& path, const FileOptions& options);
  // With an `encoding`, the copy is in UTF-8.
  std::filesystem::path CopyUnpacked(const NamedFile& file, const std::string& encoding = {});
  Totals ReadWhole(std::string_view stage, const Consume& consume) const;
  Totals ReadStart(const Consume& consume) const;
  const std::string& Renamed(const std::string& name) const;

  const LoadContext& context_;
  const Extent extent_;
  const std::map<std::string, std::string> renames_;
  Copies copies_;
  std::vector<std::unique_ptr<SourceFile>> files_;
  std::vector<double> sizes_;
  std::optional<FileFormat> format_;
  std::optional<std::vector<Field>> columns_;
};

}  // namespace colonnade
