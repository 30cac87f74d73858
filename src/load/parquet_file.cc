#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "duck/parquet.h"
#include "load/source_file.h"

namespace colonnade {
namespace {

class ParquetSource final : public SourceFile {
 public:
  ParquetSource(NamedFile file, DuckEngine& duck)
      : file_(std::move(file)), columns_(OpenParquet(duck, file_.path).columns) {
    for (Field& column : columns_) {
      column.name = ColumnNameOf(column.name);
      if (column.name.empty()) column.name = fmt::format("_c{}", names_.size());
      if (column.type.id == TypeId::kVoid) column.type = TypeId::kString;
      names_.push_back(column.name);
    }
    CheckColumnNames(names_, file_.name);
  }

  std::optional<std::vector<Field>> columns() const override { return columns_; }

  uint64_t Read(const LoadContext& context, const Consume& consume,
                const OnRead& on_read) const override {
    const ParquetFile parquet = OpenParquet(context.duck, file_.path);
    uint64_t rows_read = 0;
    RunLoadTasks(context, [&]() -> LoadTask {
      std::optional<Batch> batch = parquet.rows->Next();
      if (!batch) return {};
      const FileLine start{file_.name, rows_read + 1, "row"};
      rows_read += batch->rows;
      on_read(static_cast<double>(rows_read) / static_cast<double>(parquet.row_count));
      return [this, &consume, start, batch = *std::move(batch)] {
        std::vector<uint64_t> lines(batch.rows);
        std::iota(lines.begin(), lines.end(), start.number);
        Records records{.start = start, .names = names_, .fields = batch, .lines = lines};
        consume(records);
      };
    });
    return 0;
  }

 private:
  const NamedFile file_;
  std::vector<Field> columns_;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<SourceFile> OpenParquetFile(const NamedFile& file, DuckEngine& duck) {
  return std::make_unique<ParquetSource>(file, duck);
}

}  // namespace colonnade
