#include "tables/mapped_writer.h"

#include <algorithm>

#include "cells/bulk_writer.h"

namespace colonnade {
namespace {

// With a null view for each NULL, as the bulk writer wants them.
std::vector<std::string_view> ViewsOf(const Vector& cells) {
  std::vector<std::string_view> views(cells.size());
  const auto* values = cells.values<std::string_view>();
  const uint8_t* nulls = cells.nulls();
  for (size_t row = 0; row < views.size(); ++row) {
    if (nulls == nullptr || nulls[row] == 0) views[row] = values[row].empty() ? "" : values[row];
  }
  return views;
}

class MappedWriter final : public TableWriter {
 public:
  MappedWriter(std::shared_ptr<const SqlTable> table, std::shared_ptr<WideTable> wide,
               const InsertOptions& options, const CancelToken& cancel,
               std::function<void()> committed)
      : table_(std::move(table)),
        mappings_(table_->mapping.value().columns),
        wide_(std::move(wide)),
        null_deletes_(options.null_deletes),
        committed_(std::move(committed)) {
    std::vector<ColumnName> cells;
    for (const ColumnMapping& mapping : mappings_) {
      if (mapping.kind == ColumnMapping::Kind::kCell) cells.push_back(mapping.cell);
    }
    bulk_.emplace(*wide_, cells, cancel);
  }

  void Append(const Batch& rows, uint64_t order) override {
    BulkRows bulk{.order = order};
    std::vector<Vector> encoded(mappings_.size());
    std::vector<std::vector<std::string_view>> views(mappings_.size());
    for (size_t i = 0; i < mappings_.size(); ++i) {
      if (mappings_[i].kind == ColumnMapping::Kind::kTimestamp) {
        encoded[i] = EncodeTimestamps(rows.columns[i], wide_->schema().time_unit);
        bulk.timestamps = {encoded[i].values<int64_t>(), rows.rows};
        continue;
      }
      encoded[i] = EncodeCells(rows.columns[i], mappings_[i].binary);
      views[i] = ViewsOf(encoded[i]);
      if (mappings_[i].kind == ColumnMapping::Kind::kCell) {
        bulk.columns.push_back({views[i], null_deletes_});
        continue;
      }
      bulk.keys = views[i];
      if (std::ranges::any_of(bulk.keys, &std::string_view::empty)) {
        Fail(ErrorCode::kInvalid, "Column `{}` is the row key, so it cannot be NULL or empty",
             table_->columns[i].name);
      }
    }
    if (!null_deletes_) RequireCells(bulk);
    bulk_->Add(bulk);
  }

  void Commit() override {
    bulk_->Commit();
    committed_();
  }

 private:
  // A row is its cells, so one without any would vanish without a word.
  static void RequireCells(const BulkRows& bulk) {
    for (size_t row = 0; row < bulk.keys.size(); ++row) {
      const auto present = [row](const auto& column) {
        return column.values[row].data() != nullptr;
      };
      if (std::ranges::none_of(bulk.columns, present)) {
        Fail(ErrorCode::kInvalid, "The row with key {:?} has only NULLs, and a row needs a cell",
             bulk.keys[row]);
      }
    }
  }

  std::shared_ptr<const SqlTable> table_;
  std::span<const ColumnMapping> mappings_;
  std::shared_ptr<WideTable> wide_;
  bool null_deletes_;
  std::function<void()> committed_;
  std::optional<BulkWriter> bulk_;
};

}  // namespace

std::unique_ptr<TableWriter> NewMappedWriter(std::shared_ptr<const SqlTable> table,
                                             std::shared_ptr<WideTable> wide,
                                             const InsertOptions& options,
                                             const CancelToken& cancel,
                                             std::function<void()> committed) {
  return std::make_unique<MappedWriter>(std::move(table), std::move(wide), options, cancel,
                                        std::move(committed));
}

}  // namespace colonnade
