#include "tables/wide/wide_changer.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "cells/bulk_writer.h"
#include "cells/edit.h"
#include "tables/wide/mapped_writer.h"

namespace colonnade {
namespace {

constexpr int64_t kNanosInMilli = 1'000'000;
// A statement's deletes are of what was there before it, so all its puts follow them.
constexpr uint64_t kOrderOfPuts = uint64_t{1} << 62;
// Reading a row costs about as much as deleting so many columns that it may not have.
constexpr size_t kMaxBlindDeletes = 16;

std::span<const std::string_view> KeysIn(const Vector& keys) {
  return {keys.values<std::string_view>(), keys.size()};
}

class WideChanger final : public RowChanger {
 public:
  WideChanger(WarehouseState& state, const SqlTable& table, const CancelToken& cancel)
      : state_(state),
        wide_(state.MirrorOf(table)->source()),
        bulk_(*wide_, cancel, BulkWriter::Markers::kOmit) {
    bulk_.Fence();
    snapshot_ = wide_->TakeSnapshot();
    // Only now are the names of the families settled.
    const auto lock = state.Look();
    table_ = state.catalog.RequireCurrent(table);
    mappings_ = table_->mapping.value().columns;
  }

  void Delete(const Vector& places, uint64_t order) override {
    std::vector<BulkCell> deletes;
    for (const std::string_view key : KeysIn(places)) {
      deletes.push_back({.row = key, .timestamp = kEndOfTime, .op = Op::kDeleteRow});
    }
    bulk_.Add(deletes, order);
  }

  void Update(const Vector& places, const Batch& rows, std::span<const size_t> assigned,
              uint64_t order) override {
    Cells cells{.keys = KeysIn(places)};
    for (const size_t column : assigned) AddColumn(rows, column, {}, cells);
    Replace(cells, order);
  }

  void Insert(const Batch& rows, uint64_t order) override {
    Vector keys;
    Vector stamps;
    for (size_t i = 0; i < mappings_.size(); ++i) {
      if (mappings_[i].kind == ColumnMapping::Kind::kKey) {
        keys = EncodeKeys(rows.columns[i], *table_, i);
      } else if (mappings_[i].kind == ColumnMapping::Kind::kTimestamp) {
        stamps = EncodeTimestamps(rows.columns[i], wide_->schema().time_unit);
      }
    }
    Cells cells{.keys = KeysIn(keys)};
    for (size_t i = 0; i < mappings_.size(); ++i) {
      if (mappings_[i].cell.family.empty()) continue;
      AddColumn(rows, i, {stamps.values<int64_t>(), stamps.size()}, cells);
    }
    if (const auto bare = std::ranges::find_if(cells.by_row, &std::vector<BulkCell>::empty);
        bare != cells.by_row.end()) {
      Fail(ErrorCode::kInvalid, "The row with key {:?} has only NULLs, and a row needs a cell",
           cells.keys[static_cast<size_t>(bare - cells.by_row.begin())]);
    }
    Replace(cells, order);
  }

  void Commit() override {
    if (state_.MirrorOf(*table_)->source() != wide_) {
      Fail(ErrorCode::kConflict, "Table `{}` was emptied meanwhile. Run the statement again.",
           table_->name.name);
    }
    bulk_.Commit();
  }

 private:
  // The new state of some columns of some rows.
  struct Cells {
    std::span<const std::string_view> keys;
    std::vector<std::vector<BulkCell>> by_row = decltype(by_row)(keys.size());
    std::vector<const ColumnMapping*> columns;
    // Whether each column is one cell, which a put replaces whatever it held.
    bool puts_replace = true;
    StringHeap bytes;
  };

  // `stamps` is empty, or has one for each row.
  void AddColumn(const Batch& rows, size_t column, std::span<const int64_t> stamps,
                 Cells& cells) const {
    const TableSchema& schema = wide_->schema();
    const uint32_t family = RequireFamily(schema, mappings_[column].cell.family);
    const bool is_counter = schema.families[family - 1].counter;
    cells.columns.push_back(&mappings_[column]);
    cells.puts_replace &=
        mappings_[column].kind == ColumnMapping::Kind::kCell && wide_->PutsComeFirst(family);
    ForEachCell(rows.columns[column], *table_, column,
                [&](size_t row, std::string_view qualifier, std::string_view value) {
                  // A bare number would be added to a counter.
                  value = is_counter ? cells.bytes.Add(fmt::format("={}", value))
                                     : cells.bytes.Add(value);
                  cells.by_row[row].push_back({cells.keys[row], family, cells.bytes.Add(qualifier),
                                               value, stamps.empty() ? kNow : stamps[row]});
                });
  }

  static bool Covers(const ColumnMapping& column, const Cell& cell) {
    return cell.family == column.cell.family &&
           (column.kind == ColumnMapping::Kind::kCell
                ? cell.qualifier == column.cell.qualifier
                : cell.qualifier.starts_with(column.cell.qualifier));
  }

  // Makes the columns read as `cells` says, whatever they held: the old cells that get no new
  // value are deleted, and no put is left behind a cell with a later timestamp.
  void Replace(Cells& cells, uint64_t order) {
    std::vector<BulkCell> puts;
    for (const auto& row : cells.by_row) puts.insert(puts.end(), row.begin(), row.end());
    const size_t nulls = cells.keys.size() * cells.columns.size() - puts.size();
    const bool is_blind = cells.puts_replace && nulls <= kMaxBlindDeletes * cells.keys.size();
    bulk_.Add(is_blind ? DeletesForNulls(cells) : ReconcileWithOld(cells, puts), order);
    bulk_.Add(puts, kOrderOfPuts + order);
  }

  std::vector<BulkCell> DeletesForNulls(const Cells& cells) const {
    std::vector<BulkCell> columns;
    for (const ColumnMapping* column : cells.columns) {
      columns.push_back({"", RequireFamily(wide_->schema(), column->cell.family),
                         column->cell.qualifier, "", kEndOfTime, Op::kDeleteColumn});
    }
    std::vector<BulkCell> deletes;
    for (size_t row = 0; row < cells.keys.size(); ++row) {
      // A row's puts are in the order of the columns.
      std::span<const BulkCell> puts = cells.by_row[row];
      for (const BulkCell& column : columns) {
        if (!puts.empty() && puts[0].family == column.family &&
            puts[0].qualifier == column.qualifier) {
          puts = puts.subspan(1);
        } else {
          deletes.emplace_back(column).row = cells.keys[row];
        }
      }
    }
    return deletes;
  }

  // Reads the rows, moves `puts` up to any later cells, and returns the deletes of the others.
  std::vector<BulkCell> ReconcileWithOld(Cells& cells, std::span<BulkCell> puts) const {
    absl::flat_hash_map<std::tuple<std::string_view, uint32_t, std::string_view>, BulkCell*> put_at;
    for (BulkCell& put : puts) put_at[{put.row, put.family, put.qualifier}] = &put;

    std::vector<std::string_view> keys(cells.keys.begin(), cells.keys.end());
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    ReadOptions wanted;
    for (const ColumnMapping* column : cells.columns) {
      ColumnSelector& selector = wanted.columns.emplace_back(column->cell.family);
      if (column->kind == ColumnMapping::Kind::kCell) selector.qualifier = column->cell.qualifier;
    }
    const TableSchema& schema = wide_->schema();
    const int64_t now =
        snapshot_->now() / (schema.time_unit == TimeUnit::kMilliseconds ? kNanosInMilli : 1);

    std::vector<BulkCell> deletes;
    const std::unique_ptr<CellCursor> old = wide_->GetRows(keys, wanted, snapshot_);
    while (const Cell* cell = old->Next()) {
      const auto found = put_at.find(std::tuple(cell->row, cell->family_id, cell->qualifier));
      if (found != put_at.end() && !schema.families[cell->family_id - 1].oldest_first) {
        BulkCell& put = *found->second;
        if (put.timestamp == kNow && cell->timestamp > now) put.timestamp = cell->timestamp;
      } else if (std::ranges::any_of(cells.columns,
                                     [&](const auto* column) { return Covers(*column, *cell); })) {
        deletes.push_back({cells.bytes.Add(cell->row), cell->family_id,
                           cells.bytes.Add(cell->qualifier), "", kEndOfTime, Op::kDeleteColumn});
      }
    }
    return deletes;
  }

  WarehouseState& state_;
  const std::shared_ptr<WideTable> wide_;
  BulkWriter bulk_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<const SqlTable> table_;
  std::span<const ColumnMapping> mappings_;
};

}  // namespace

std::unique_ptr<RowChanger> NewWideChanger(WarehouseState& state, const SqlTable& table,
                                           const CancelToken& cancel) {
  return std::make_unique<WideChanger>(state, table, cancel);
}

}  // namespace colonnade
