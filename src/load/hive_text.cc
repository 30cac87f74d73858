#include "load/hive_text.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "base/error.h"
#include "duck/parquet.h"
#include "load/chunk_reader.h"
#include "load/hive_format.h"
#include "load/hive_lines.h"
#include "types/cast.h"
#include "types/text.h"

namespace colonnade {
namespace {

namespace fs = std::filesystem;

// Like Hadoop, skips names that begin with `.` or `_`, such as _SUCCESS.
std::vector<fs::path> ListFiles(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    if (fs::exists(path, error) && !fs::is_regular_file(path, error)) {
      Fail(ErrorCode::kInvalid, "{} is not a file or a folder. `colonnade import` reads pipes",
           path.string());
    }
    return {path};
  }
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name.starts_with('_')) continue;
    if (!entry.is_regular_file(error)) {
      Fail(ErrorCode::kInvalid, "{} is not a file. LOAD DATA reads a folder of files only",
           entry.path().string());
    }
    files.push_back(entry.path());
  }
  if (error) Fail(ErrorCode::kIo, "Cannot list {}: {}", path.string(), error.message());
  if (files.empty()) Fail(ErrorCode::kNotFound, "The folder {} has no files", path.string());
  std::ranges::sort(files);
  return files;
}

class HiveLoader {
 public:
  HiveLoader(const SqlTable& table, std::span<const Value> partition, TableWriter& writer,
             const LoadContext& context)
      : table_(table), format_(table), partition_(partition), writer_(writer), context_(context) {}

  void Load(const fs::path& path) {
    file_ = path.string();
    rows_before_file_ = report_.rows;
    if (format_.kind == HiveFormat::Kind::kParquet) {
      LoadParquet(path);
    } else {
      LoadText(path);
    }
  }

  const LoadReport& report() const { return report_; }

 private:
  void LoadText(const fs::path& path) {
    const std::string signature = ReadSignature(path, file_);
    RefuseForeignFormat(signature, file_);
    if (IsParquetSignature(signature)) {
      Fail(ErrorCode::kInvalid, "{} is Parquet, but table {} is not STORED AS PARQUET", file_,
           table_.name.name);
    }
    ChunkReader reader(path, file_);
    reader.SkipLines(format_.header_lines);
    const uint64_t last_line = LastDataLine(path);
    reader.ForEach(context_, [&](const Chunk& chunk) {
      RefuseLoneCarriageReturns(chunk);
      SplitHiveLines(chunk, format_, table_.data_columns().size(), last_line,
                     [&](const Batch& fields, uint64_t line) {
                       Append(fields, {file_, line}, line - format_.header_lines - 1);
                     });
    });
  }

  // Such a file would load as one row.
  void RefuseLoneCarriageReturns(const Chunk& chunk) const {
    const std::string_view line = chunk.text().substr(0, chunk.text().find('\n'));
    if (line.size() + 1 == chunk.size && chunk.first_line == 1 &&
        line.find('\r') < line.size() - 1) {
      FileLine{file_, 1}.Reject("lines end in a lone CR. Convert them: tr '\\r' '\\n'");
    }
  }

  uint64_t LastDataLine(const fs::path& path) const {
    if (format_.footer_lines == 0) return std::numeric_limits<uint64_t>::max();
    ChunkReader reader(path, file_);
    while (reader.Next()) context_.cancel.ThrowIfCancelled();
    const uint64_t lines = reader.next_line() - 1;
    return lines - std::min(lines, format_.footer_lines);
  }

  // As in Hive, columns are matched by name, and one that the file lacks is NULL.
  void LoadParquet(const fs::path& path) {
    const ParquetFile file = OpenParquet(context_.duck, path);
    std::vector<std::optional<size_t>> sources;
    for (const SqlColumn& column : table_.data_columns()) {
      const auto found = std::ranges::find_if(file.columns, [&](const Field& field) {
        return absl::EqualsIgnoreCase(field.name, column.name);
      });
      sources.emplace_back();
      if (found == file.columns.end()) continue;
      sources.back() = found - file.columns.begin();
      if (found->type != column.type && !CanCast(found->type, column.type)) {
        Fail(ErrorCode::kInvalid, "{}: column {} is {}, which does not convert to {}", file_,
             column.name, found->type.ToString(), column.type.ToString());
      }
    }
    if (std::ranges::none_of(sources, &std::optional<size_t>::has_value)) {
      Fail(ErrorCode::kInvalid, "{} has none of the columns of table {}", file_, table_.name.name);
    }
    uint64_t rows_read = 0;
    RunLoadTasks(context_, [&]() -> LoadTask {
      const std::optional<Batch> batch = file.rows->Next();
      if (!batch) return {};
      Batch fields{.rows = batch->rows};
      for (size_t i = 0; i < sources.size(); ++i) {
        fields.columns.push_back(sources[i]
                                     ? batch->columns[*sources[i]]
                                     : Vector::Repeat(table_.columns[i].type, {}, batch->rows));
      }
      const uint64_t row = std::exchange(rows_read, rows_read + batch->rows);
      return
          [this, fields = std::move(fields), row] { Append(fields, {file_, row + 1, "row"}, row); };
    });
  }

  Vector Convert(const Vector& fields, const Type& type) const {
    if (fields.type() == type) return fields;
    if (format_.kind != HiveFormat::Kind::kParquet) return ParseFields(fields, type);
    // An integer that is too large wraps in a cast, where a decimal becomes NULL.
    const bool may_wrap =
        fields.type().is_integer() && type.is_integer() && type.id < fields.type().id;
    return Cast(may_wrap ? Cast(fields, Type::Decimal(19, 0)) : fields, type);
  }

  // `fields` begins at `start`, which is row `row_in_file` counting from 0.
  void Append(const Batch& fields, FileLine start, uint64_t row_in_file) {
    const uint64_t order = rows_before_file_ + row_in_file;
    Batch rows{.rows = fields.rows};
    for (size_t i = 0; i < fields.columns.size(); ++i) {
      rows.columns.push_back(Convert(fields.columns[i], table_.columns[i].type));
      NoteUnparsed(fields.columns[i], rows.columns[i], table_.columns[i], start, order);
    }
    for (const Value& value : partition_) {
      rows.columns.push_back(
          Vector::Repeat(table_.columns[rows.columns.size()].type, value, rows.rows));
    }
    writer_.Append(rows, order);
    const std::scoped_lock lock(mutex_);
    report_.rows += rows.rows;
  }

  void NoteUnparsed(const Vector& fields, const Vector& values, const SqlColumn& column,
                    FileLine start, uint64_t order) {
    if (values.nulls() == nullptr || values.nulls() == fields.nulls()) return;
    const bool is_text = fields.type().is_text();
    size_t count = 0;
    size_t first = 0;
    for (size_t row = 0; row < values.size(); ++row) {
      if (!values.IsNull(row) || fields.IsNull(row)) continue;
      if (is_text && fields.values<std::string_view>()[row].empty()) continue;
      if (count++ == 0) first = row;
    }
    if (count == 0) return;

    const std::scoped_lock lock(mutex_);
    report_.unparsed_fields += count;
    if (order + first >= first_unparsed_row_) return;
    first_unparsed_row_ = order + first;
    start.number += first;
    std::string text;
    AppendDisplayText(text, fields, first);
    report_.first_unparsed = fmt::format("{}, column {}: {} is not a valid {}", start.ToString(),
                                         column.name, QuoteExcerpt(text), column.type.ToString());
  }

  const SqlTable& table_;
  const HiveFormat format_;
  const std::span<const Value> partition_;
  TableWriter& writer_;
  const LoadContext& context_;
  std::string file_;
  uint64_t rows_before_file_ = 0;

  std::mutex mutex_;
  LoadReport report_;                                                   // Guarded by mutex_.
  uint64_t first_unparsed_row_ = std::numeric_limits<uint64_t>::max();  // Guarded by mutex_.
};

}  // namespace

LoadReport LoadHiveFiles(const fs::path& path, const SqlTable& table,
                         std::span<const Value> partition, TableWriter& writer,
                         Resources& resources, DuckEngine& duck, const CancelToken& cancel) {
  const LoadContext context{.resources = resources, .duck = duck, .cancel = cancel};
  HiveLoader loader(table, partition, writer, context);
  for (const fs::path& file : ListFiles(path)) loader.Load(file);
  return loader.report();
}

}  // namespace colonnade
