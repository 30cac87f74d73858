#include "tables/wide/mapped_writer.h"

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

// As ForEachCell, but with a null view for each cell that a NULL stands for.
void ForEachCellOrNull(const Vector& values, const ColumnMapping& mapping, const VisitCell& visit) {
  if (mapping.kind == ColumnMapping::Kind::kCell) {
    const Vector cells = EncodeCells(values, mapping);
    size_t row = 0;
    for (const std::string_view cell : ViewsOf(cells)) visit(row++, mapping.cell.qualifier, cell);
    return;
  }
  const MapCells cells = EncodeMap(values, mapping);
  const std::vector<std::string_view> qualifiers = ViewsOf(cells.qualifiers);
  const std::vector<std::string_view> views = ViewsOf(cells.values);
  for (size_t row = 0; row < values.size(); ++row) {
    for (size_t i = cells.offsets[row]; i < cells.offsets[row + 1]; ++i) {
      if (qualifiers[i].data() != nullptr) visit(row, qualifiers[i], views[i]);
    }
  }
}

// A row is its cells, so one without any would vanish without a word.
[[noreturn]] void RefuseRowWithoutCells(std::string_view key) {
  Fail(ErrorCode::kInvalid, "The row with key {:?} has only NULLs, and a row needs a cell", key);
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
        has_maps_(std::ranges::count(mappings_, ColumnMapping::Kind::kMap, &ColumnMapping::kind) >
                  0),
        committed_(std::move(committed)) {
    std::vector<ColumnName> cells;
    for (size_t i = 0; i < mappings_.size(); ++i) {
      if (mappings_[i].cell.family.empty()) continue;
      cells.push_back(mappings_[i].cell);
      cell_columns_.push_back({i, RequireFamily(wide_->schema(), cells.back().family)});
    }
    if (has_maps_) {
      bulk_.emplace(*wide_, cancel);
    } else {
      bulk_.emplace(*wide_, cells, cancel);
    }
  }

  void Append(const Batch& rows, uint64_t order) override {
    BulkRows bulk{.order = order};
    Vector keys;
    Vector stamps;
    for (size_t i = 0; i < mappings_.size(); ++i) {
      if (mappings_[i].kind == ColumnMapping::Kind::kKey) {
        keys = EncodeKeys(rows.columns[i], *table_, i);
        bulk.keys = {keys.values<std::string_view>(), rows.rows};
      } else if (mappings_[i].kind == ColumnMapping::Kind::kTimestamp) {
        stamps = EncodeTimestamps(rows.columns[i], wide_->schema().time_unit);
        bulk.timestamps = {stamps.values<int64_t>(), rows.rows};
      }
    }
    if (has_maps_) {
      AddAsCells(rows, bulk);
    } else {
      AddAsRows(rows, bulk);
    }
  }

  void Commit() override {
    bulk_->Commit();
    committed_();
  }

 private:
  struct CellColumn {
    size_t index;
    uint32_t family;
  };

  // The faster form, for columns that are known in advance.
  void AddAsRows(const Batch& rows, BulkRows& bulk) {
    std::vector<Vector> encoded;
    std::vector<std::vector<std::string_view>> views;
    for (const CellColumn& column : cell_columns_) {
      encoded.push_back(EncodeCells(rows.columns[column.index], mappings_[column.index]));
      bulk.columns.push_back({views.emplace_back(ViewsOf(encoded.back())), null_deletes_});
    }
    for (size_t row = 0; row < rows.rows && !null_deletes_; ++row) {
      const auto present = [row](const auto& cells) { return cells[row].data() != nullptr; };
      if (std::ranges::none_of(views, present)) RefuseRowWithoutCells(bulk.keys[row]);
    }
    bulk_->Add(bulk);
  }

  void AddAsCells(const Batch& rows, const BulkRows& bulk) {
    StringHeap heap;
    std::vector<std::vector<BulkCell>> by_row(rows.rows);
    for (const CellColumn& column : cell_columns_) {
      const auto add = [&](size_t row, std::string_view qualifier, std::string_view value) {
        if (value.data() == nullptr && !null_deletes_) return;
        by_row[row].push_back({bulk.keys[row], column.family, heap.Add(qualifier), heap.Add(value),
                               bulk.timestamps.empty() ? kNow : bulk.timestamps[row],
                               value.data() == nullptr ? Op::kDeleteColumn : Op::kPut});
      };
      ForEachCellOrNull(rows.columns[column.index], mappings_[column.index], add);
    }
    std::vector<BulkCell> cells;
    for (size_t row = 0; row < rows.rows; ++row) {
      if (by_row[row].empty() && !null_deletes_) RefuseRowWithoutCells(bulk.keys[row]);
      cells.insert(cells.end(), by_row[row].begin(), by_row[row].end());
    }
    bulk_->Add(cells, bulk.order);
  }

  std::shared_ptr<const SqlTable> table_;
  std::span<const ColumnMapping> mappings_;
  std::shared_ptr<WideTable> wide_;
  bool null_deletes_;
  bool has_maps_;
  std::function<void()> committed_;
  std::vector<CellColumn> cell_columns_;
  std::optional<BulkWriter> bulk_;
};

}  // namespace

Vector EncodeKeys(const Vector& values, const SqlTable& table, size_t column) {
  Vector keys = EncodeCells(values, table.mapping.value().columns[column]);
  for (size_t row = 0; row < keys.size(); ++row) {
    if (!keys.IsNull(row) && !keys.values<std::string_view>()[row].empty()) continue;
    Fail(ErrorCode::kInvalid, "Column `{}` is the row key, so it cannot be NULL or empty",
         table.columns[column].name);
  }
  return keys;
}

void ForEachCell(const Vector& values, const SqlTable& table, size_t column,
                 const VisitCell& visit) {
  ForEachCellOrNull(values, table.mapping.value().columns[column],
                    [&](size_t row, std::string_view qualifier, std::string_view value) {
                      if (value.data() != nullptr) visit(row, qualifier, value);
                    });
}

std::unique_ptr<TableWriter> NewMappedWriter(std::shared_ptr<const SqlTable> table,
                                             std::shared_ptr<WideTable> wide,
                                             const InsertOptions& options,
                                             const CancelToken& cancel,
                                             std::function<void()> committed) {
  return std::make_unique<MappedWriter>(std::move(table), std::move(wide), options, cancel,
                                        std::move(committed));
}

}  // namespace colonnade
