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
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/error.h"
#include "base/file.h"
#include "duck/parquet.h"
#include "load/decoder.h"
#include "orc_io/orc.h"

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
                         const LoadContext& context, Extent extent)
    : context_(context), extent_(extent), renames_(options.renames) {
  for (const std::string& path : paths) Open(path, options);
  if (!columns_ || renames_.empty()) return;
  std::vector<std::string> names;
  for (Field& column : *columns_) {
    column.name = Renamed(column.name);
    names.push_back(column.name);
  }
  CheckColumnNames(names, paths.front());
}

const std::string& SourceFiles::Renamed(const std::string& name) const {
  const auto found = renames_.find(name);
  return found == renames_.end() ? name : found->second;
}

void SourceFiles::Open(const std::string& path, const FileOptions& options) {
  NamedFile file = path == "-" ? NamedFile{"/dev/stdin", "standard input"} : NamedFile{path, path};
  std::error_code error;
  if (fs::is_directory(file.path, error)) {
    Fail(ErrorCode::kInvalid, "{} is a folder. Name its files, as in {}", path,
         (file.path / "*").string());
  }
  if (path == "-" || !fs::is_regular_file(file.path, error)) file.path = CopyUnpacked(file);

  std::string signature = ReadSignature(file.path, file.name);
  if (!options.encoding.empty() && !absl::EqualsIgnoreCase(options.encoding, "UTF-8")) {
    if (IsParquetSignature(signature) || IsOrcSignature(signature)) {
      Fail(ErrorCode::kInvalid, "--encoding is for text, and {} is not", file.name);
    }
    if (!IsUtf16Signature(signature)) RefuseForeignFormat(signature, file.name);
    file.path = CopyUnpacked(file, options.encoding);
    signature = ReadSignature(file.path, file.name);
  }
  if (IsUtf16Signature(signature)) {
    Fail(ErrorCode::kInvalid, "{} is UTF-16 text. Give --encoding UTF-16", file.name);
  }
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
      return format == FileFormat::kOrc
                 ? OpenOrc(file.path, file.name, duck.resources().memory_bytes)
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

fs::path SourceFiles::CopyUnpacked(const NamedFile& file, const std::string& encoding) {
  constexpr uint64_t kStartBytes = 4 << 20;
  static std::atomic<uint64_t> copies_made = 0;
  InputFile input(file.path, file.name);
  std::optional<TextDecoder> decoder;
  if (!encoding.empty()) decoder.emplace(encoding, file.name);
  const bool start_is_enough = decoder && extent_ == Extent::kStart;
  context_.progress("Reading", std::nullopt);
  const fs::path& path = copies_.paths.emplace_back(context_.resources.temp_dir /
                                                    fmt::format("import-{}", copies_made++));
  std::ofstream output(path, std::ios::binary);
  std::vector<char> buffer(size_t{256} << 10);
  while (const size_t count = input.Read(buffer)) {
    context_.cancel.ThrowIfCancelled();
    std::string_view bytes(buffer.data(), count);
    if (decoder) bytes = decoder->Decode(bytes);
    if (!output.write(bytes.data(), std::ssize(bytes))) break;
    if (start_is_enough && std::cmp_greater(std::streamoff(output.tellp()), kStartBytes)) {
      decoder.reset();
      break;
    }
    if (input.stored_bytes() > 0) context_.progress("Reading", input.fraction_read());
  }
  // Ctrl-C also ends the program that feeds a pipe, which looks like the end of the data.
  context_.cancel.ThrowIfCancelled();
  if (decoder && output) output << decoder->Finish();
  if (!output.flush()) FailWithErrno("write", path);
  return path;
}

SourceFiles::Copies::~Copies() {
  std::error_code ignored;
  for (const fs::path& path : paths) fs::remove(path, ignored);
}

SourceFiles::Totals SourceFiles::Read(std::string_view stage, const Consume& consume) const {
  const Consume rename_first = [&](Records& records, uint64_t order) {
    std::vector<std::string> names;
    for (const std::string& name : records.names) names.push_back(Renamed(name));
    CheckColumnNames(names, records.start.file);
    records.names = names;
    consume(records, order);
  };
  const Consume& take = renames_.empty() ? consume : rename_first;
  return extent_ == Extent::kStart ? ReadStart(take) : ReadWhole(stage, take);
}

SourceFiles::Totals SourceFiles::ReadStart(const Consume& consume) const {
  struct Enough : std::exception {};
  std::mutex mutex;  // Guards the three below.
  std::optional<Records> first;
  std::vector<std::string> names;
  std::vector<uint64_t> lines;
  try {
    // Each thread stops at its first batch. An error in a later one is not reported.
    ReadWhole("Reading", [&](Records& records, uint64_t /*order*/) {
      const std::scoped_lock lock(mutex);
      if (!first || records.start.number < first->start.number) {
        first = records;
        names.assign(records.names.begin(), records.names.end());
        lines.assign(records.lines.begin(), records.lines.end());
      }
      throw Enough();
    });
  } catch (const Enough&) {
    first->names = names;
    first->lines = lines;
    consume(*first, first->start.number);
  }
  return {.rows = lines.size()};
}

SourceFiles::Totals SourceFiles::ReadWhole(std::string_view stage, const Consume& consume) const {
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
