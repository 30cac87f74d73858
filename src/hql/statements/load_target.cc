#include "hql/statements/load_target.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hql/statements/line_writer.h"
#include "hql/statements/load_layout.h"
#include "hql/statements/ticks.h"

namespace colonnade::hql {
namespace {

class IntoTable final : public LoadTarget {
 public:
  IntoTable(std::shared_ptr<WideTable> table, const CancelToken& cancel)
      : table_(std::move(table)), schema_(table_->schema()), writer_(*table_, cancel) {}

  bool needs_order() const override { return false; }
  uint32_t FamilyId(std::string_view name) override { return RequireFamily(schema_, name); }
  bool IsCounter(uint32_t family) const override { return schema_.families[family - 1].counter; }

  void Add(std::span<BulkCell> cells, uint64_t order) override {
    if (schema_.time_unit != TimeUnit::kNanoseconds) {
      for (BulkCell& cell : cells) cell.timestamp = ToTicks(cell.timestamp, schema_.time_unit);
    }
    writer_.Add(cells, order);
  }
  void Commit() override { writer_.Commit(); }

 private:
  const std::shared_ptr<WideTable> table_;
  const TableSchema& schema_;
  BulkWriter writer_;
};

class IntoFile final : public LoadTarget {
 public:
  IntoFile(std::unique_ptr<OutputFile> file, bool with_timestamps)
      : file_(std::move(file)),
        with_timestamps_(with_timestamps),
        out_({}, [this](std::string_view lines) { file_->Write(lines); }) {
    if (with_timestamps_) out_.Plain("timestamp");
    for (const std::string_view name : {"rowkey", "columnkey", "value"}) out_.Plain(name);
    out_.EndLine();
  }

  bool needs_order() const override { return true; }
  uint32_t FamilyId(std::string_view name) override {
    if (name.empty()) Fail(ErrorCode::kNotFound, "A column family has no name");
    const auto [entry, is_new] = ids_.try_emplace(name, static_cast<uint32_t>(names_.size()));
    if (is_new) names_.emplace_back(name);
    return entry->second;
  }
  bool IsCounter(uint32_t) const override { return false; }

  void Add(std::span<BulkCell> cells, uint64_t) override {
    for (const BulkCell& cell : cells) {
      if (with_timestamps_) out_.Number(cell.timestamp);
      out_.Escaped(cell.row);
      out_.Column(names_[cell.family], cell.qualifier);
      out_.Escaped(cell.value);
      if (cell.op != Op::kPut) out_.Plain(DeleteWordOf(cell.op));
      out_.EndLine();
    }
  }
  void Commit() override {
    out_.Flush();
    file_->Commit();
  }

 private:
  const std::unique_ptr<OutputFile> file_;
  const bool with_timestamps_;
  LineWriter out_;
  std::vector<std::string> names_ = {""};  // By id.
  absl::flat_hash_map<std::string, uint32_t> ids_;
};

}  // namespace

std::unique_ptr<LoadTarget> TableTarget(std::shared_ptr<WideTable> table,
                                        const CancelToken& cancel) {
  return std::make_unique<IntoTable>(std::move(table), cancel);
}

std::unique_ptr<LoadTarget> FileTarget(std::unique_ptr<OutputFile> file, bool with_timestamps) {
  return std::make_unique<IntoFile>(std::move(file), with_timestamps);
}

}  // namespace colonnade::hql
