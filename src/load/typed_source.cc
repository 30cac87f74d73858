#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "load/source_file.h"

namespace colonnade {
namespace {

class TypedSource final : public SourceFile {
 public:
  TypedSource(std::string name, std::function<std::unique_ptr<TypedFile>()> open)
      : name_(std::move(name)), open_(std::move(open)), columns_(OpenWhole()->columns()) {
    for (Field& column : columns_) {
      column.name = ColumnNameOf(column.name);
      if (column.name.empty()) column.name = fmt::format("_c{}", names_.size());
      names_.push_back(column.name);
    }
    CheckColumnNames(names_, name_);
  }

  std::optional<std::vector<Field>> columns() const override { return columns_; }

  uint64_t Read(const LoadContext& context, const Consume& consume,
                const OnRead& on_read) const override {
    const std::unique_ptr<TypedFile> file = OpenWhole();
    RunLoadTasks(context, [&]() -> LoadTask {
      std::optional<TypedFile::Piece> piece = file->NextPiece();
      if (!piece) return {};
      on_read(static_cast<double>(piece->first_row) / static_cast<double>(file->row_count() + 1));
      return [&, rows = std::shared_ptr(std::move(piece->rows)), first = piece->first_row] {
        FileLine start{name_, first + 1, "row"};
        while (std::optional<Batch> batch = rows->Next()) {
          context.cancel.ThrowIfCancelled();
          std::vector<uint64_t> lines(batch->rows);
          std::iota(lines.begin(), lines.end(), start.number);
          Records records{
              .start = start, .names = names_, .fields = *std::move(batch), .lines = lines};
          consume(records);
          start.number += lines.size();
        }
      };
    });
    return 0;
  }

 private:
  std::unique_ptr<TypedFile> OpenWhole() const {
    std::unique_ptr<TypedFile> file = open_();
    std::vector<TypedFile::Wanted> all(file->columns().size());
    for (size_t i = 0; i < all.size(); ++i) all[i].column = i;
    file->Select(all);
    return file;
  }

  const std::string name_;
  const std::function<std::unique_ptr<TypedFile>()> open_;
  std::vector<Field> columns_;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<SourceFile> OpenTypedFile(std::string name,
                                          std::function<std::unique_ptr<TypedFile>()> open) {
  return std::make_unique<TypedSource>(std::move(name), std::move(open));
}

}  // namespace colonnade
