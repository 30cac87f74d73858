// A spool is a list of batches. Each is a varint of its rows, then as sized bytes one column after
// another, in the plain form of value_codec.h.

#include <numeric>
#include <utility>

#include "base/coding.h"
#include "base/file.h"
#include "store/scratch_dir.h"
#include "tablespace/generate/input/source.h"
#include "tablespace/generate/rows/value_codec.h"

namespace colonnade::tablespace::generate {
namespace {

class Spool final : public SourceFile {
 public:
  Spool(std::string name, const QueryRows& result, const LoadContext& context)
      : name_(std::move(name)), columns_(result.columns), folder_(context.resources.temp_dir) {
    std::vector<std::string> names;
    for (Field& column : columns_) names.push_back(column.name = ColumnNameOf(column.name));
    CheckColumnNames(names, "The result");
    ScratchFile file(folder_);
    std::string values;
    while (const std::optional<Batch> batch = result.rows->Next()) {
      context.cancel.ThrowIfCancelled();
      size_t bound = 0;
      for (const Vector& column : batch->columns) bound += column.ByteSize();
      values.resize(bound + kValueOverhead * batch->rows * columns_.size());
      char* end = values.data();
      for (const Vector& column : batch->columns) WritePlain(column, {&end, 0});
      std::string entry;
      AppendVarint(entry, batch->rows);
      AppendSized(entry, {values.data(), end});
      file.Append(entry);
    }
    file_.emplace(file.path());
  }

  uint64_t bytes() const { return file_->bytes().size(); }
  std::optional<std::vector<Field>> columns() const override { return columns_; }

  uint64_t Read(const LoadContext& context, const Consume& consume,
                const OnRead& on_read) const override {
    ByteReader in(file_->bytes());
    uint64_t next_row = 1;
    RunLoadTasks(context, [&]() -> LoadTask {
      if (in.done()) return {};
      on_read(1 - static_cast<double>(in.rest().size()) / static_cast<double>(bytes()));
      const size_t rows = in.Varint();
      return [&, rows, values = in.Sized(), first = std::exchange(next_row, next_row + rows)] {
        std::vector<uint64_t> lines(rows);
        std::iota(lines.begin(), lines.end(), first);
        Records records{.start = {name_, first, "row"}, .fields = {.rows = rows}, .lines = lines};
        const char* next = values.data();
        for (const Field& column : columns_) {
          records.fields.columns.push_back(ReadPlain(column.type, rows, {&next, 0}));
        }
        consume(records);
      };
    });
    return 0;
  }

 private:
  const std::string name_;
  std::vector<Field> columns_;
  ScratchDir folder_;
  std::optional<MappedFile> file_;
};

}  // namespace

SizedSource SpooledSource(std::string name, const QueryRows& result, const LoadContext& context) {
  auto spool = std::make_unique<Spool>(name, result, context);
  const uint64_t bytes = spool->bytes();
  return {TypedSource(std::move(name), std::move(spool)), bytes};
}

}  // namespace colonnade::tablespace::generate
