#include "load/source_files.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "base/error.h"
#include "base/file.h"
#include "duck/parquet.h"
#include "formats/orc.h"

namespace colonnade {
namespace {

namespace fs = std::filesystem;

// TSV counts as CSV here: they differ only in the delimiter.
FileFormat FormatOf(std::string_view signature, const FileOptions& options) {
  if (options.format)
    return options.format == FileFormat::kTsv ? FileFormat::kCsv : *options.format;
  if (IsParquetSignature(signature)) return FileFormat::kParquet;
  if (IsOrcSignature(signature)) return FileFormat::kOrc;
  signature = absl::StripLeadingAsciiWhitespace(absl::StripPrefix(signature, "\xEF\xBB\xBF"));
  // An array of objects goes to the JSON reader too, which says how to convert it.
  if (absl::ConsumePrefix(&signature, "["))
    signature = absl::StripLeadingAsciiWhitespace(signature);
  const bool is_json = signature.starts_with('{') && options.delimiter.empty();
  return is_json ? FileFormat::kJsonLines : FileFormat::kCsv;
}

std::set<std::string> NamesOf(std::span<const Field> columns) {
  std::set<std::string> names;
  for (const Field& column : columns) names.insert(column.name);
  return names;
}

}  // namespace

SourceFiles::SourceFiles(std::span<const std::string> paths, const FileOptions& options,
                         const LoadContext& context)
    : context_(context) {
  for (const std::string& path : paths) Open(path, options);
}

void SourceFiles::Open(const std::string& path, const FileOptions& options) {
  NamedFile file = path == "-" ? NamedFile{"/dev/stdin", "standard input"} : NamedFile{path, path};
  std::error_code error;
  if (fs::is_directory(file.path, error)) {
    Fail(ErrorCode::kInvalid, "{} is a folder. Name its files, as in {}", path,
         (file.path / "*").string());
  }
  if (path == "-" || !fs::is_regular_file(file.path, error)) file.path = CopyUnpacked(file);

  const std::string signature = ReadSignature(file.path, file.name);
  RefuseForeignFormat(signature, file.name);
  const FileFormat format = FormatOf(signature, options);
  if (format_.value_or(format) != format) {
    Fail(ErrorCode::kInvalid, "{} is not in the format of the first file. Import it separately",
         file.name);
  }
  format_ = format;
  if (format != FileFormat::kCsv && !options.column_names.empty()) {
    Fail(ErrorCode::kInvalid, "--columns is for CSV and TSV, and {} is neither", file.name);
  }
  if (is_typed()) {
    if (InputFile(file.path, file.name).gzipped()) file.path = CopyUnpacked(file);
    files_.push_back(OpenTypedFile(file.name, [file, format, &duck = context_.duck] {
      return format == FileFormat::kOrc ? OpenOrc(file.path, file.name)
                                        : OpenParquet(duck, file.path, file.name);
    }));
  } else {
    files_.push_back(format == FileFormat::kCsv ? OpenCsvFile(file, options)
                                                : OpenJsonFile(file, options));
  }
  sizes_.push_back(static_cast<double>(fs::file_size(file.path)));

  const std::optional<std::vector<Field>> columns = files_.back()->columns();
  if (!columns_) columns_ = columns;
  if (columns && NamesOf(*columns) != NamesOf(*columns_)) {
    Fail(ErrorCode::kInvalid, "{} has the columns {}, but the first file has {}", file.name,
         fmt::join(NamesOf(*columns), ", "), fmt::join(NamesOf(*columns_), ", "));
  }
}

fs::path SourceFiles::CopyUnpacked(const NamedFile& file) {
  static std::atomic<uint64_t> copies_made = 0;
  InputFile input(file.path, file.name);
  context_.progress("Reading", std::nullopt);
  const fs::path& path = copies_.paths.emplace_back(context_.resources.temp_dir /
                                                    fmt::format("import-{}", copies_made++));
  std::ofstream output(path, std::ios::binary);
  std::vector<char> buffer(size_t{256} << 10);
  while (const size_t count = input.Read(buffer)) {
    context_.cancel.ThrowIfCancelled();
    if (!output.write(buffer.data(), static_cast<std::streamsize>(count))) break;
  }
  // Ctrl-C also ends the program that feeds a pipe, which looks like the end of the data.
  context_.cancel.ThrowIfCancelled();
  if (!output.flush()) FailWithErrno("write", path);
  return path;
}

SourceFiles::Copies::~Copies() {
  std::error_code ignored;
  for (const fs::path& path : paths) fs::remove(path, ignored);
}

SourceFiles::Totals SourceFiles::Read(std::string_view stage, const Consume& consume) const {
  const double total_size = std::max(std::reduce(sizes_.begin(), sizes_.end()), 1.0);
  double size_read = 0;
  std::mutex mutex;  // Guards the two below.
  Totals totals;
  uint64_t last_order = 0;
  for (size_t i = 0; i < files_.size(); ++i) {
    const uint64_t order_before = last_order;
    totals.blank_lines += files_[i]->Read(
        context_,
        [&](Records& records) {
          consume(records, order_before + records.start.number);
          const std::scoped_lock lock(mutex);
          totals.rows += records.fields.rows;
          last_order = std::max(last_order, order_before + records.lines.back());
        },
        [&](double fraction) {
          context_.progress(stage, (size_read + fraction * sizes_[i]) / total_size);
        });
    size_read += sizes_[i];
  }
  return totals;
}

}  // namespace colonnade
