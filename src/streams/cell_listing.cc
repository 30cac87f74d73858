#include "streams/cell_listing.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "filters/filtered_read.h"
#include "scan/value_ranges.h"

namespace colonnade {
namespace {

constexpr ColumnId kRow = 0;
constexpr ColumnId kFamily = 1;
constexpr ColumnId kQualifier = 2;
constexpr ColumnId kTimestamp = 3;
constexpr ColumnId kValue = 4;

// A batch ends early when its cells are large.
constexpr size_t kMaxBatchBytes = size_t{4} << 20;
// Only the order of joins depends on it.
constexpr size_t kGuessedCellsPerRow = 8;

bool Holds(const KeyRange& range, const std::string& name) {
  return name >= range.begin && (range.end.empty() || name < range.end);
}

// A time range would change which versions count as the first, and show deleted cells that are
// kept.
void NarrowTimes(ReadOptions& read, const TableSchema& schema, const ExprPtr& filter) {
  const auto times = RangesOf(filter, kTimestamp);
  if (!times || times->empty() || read.versions != 0 ||
      std::ranges::any_of(schema.families, &FamilySchema::keep_deleted)) {
    return;
  }
  if (const auto* low = std::get_if<int64_t>(&times->front().low)) read.min_time = *low;
  if (const auto* high = std::get_if<int64_t>(&times->back().high); high && *high < read.max_time) {
    read.max_time = *high + 1;
  }
}

// Returns nothing if no column can pass the filter.
std::optional<FilteredRead> SelectColumns(const TableSchema& schema, const ExprPtr& filter) {
  const std::vector<KeyRange> families = NamesWanted(filter, kFamily);
  const std::vector<KeyRange> qualifiers = NamesWanted(filter, kQualifier);
  const bool named = std::ranges::all_of(qualifiers, IsOneKey);
  FilteredRead read;
  for (const FamilySchema& family : schema.families) {
    const auto holds = [&](const KeyRange& range) { return Holds(range, family.name); };
    if (family.dropped || std::ranges::none_of(families, holds)) continue;
    if (!named) {
      read.cells.columns.push_back({family.name});
      continue;
    }
    for (const KeyRange& name : qualifiers) read.cells.columns.push_back({family.name, name.begin});
  }
  if (read.cells.columns.empty()) return std::nullopt;
  if (named) return read;

  std::vector<Filter> bounds;
  if (const std::string& first = qualifiers.front().begin; !first.empty()) {
    bounds.push_back(Filter::Qualifier(ByteTest::Binary(Compare::kGreaterOrEqual, first)));
  }
  if (const std::string& end = qualifiers.back().end; !end.empty()) {
    bounds.push_back(Filter::Qualifier(ByteTest::Binary(Compare::kLess, end)));
  }
  read.filter = Filter::All(std::move(bounds));
  return read;
}

class CellRows final : public BatchSource {
 public:
  CellRows(std::unique_ptr<CellCursor> cells, std::span<const ColumnId> wanted,
           const CancelToken& cancel)
      : cells_(std::move(cells)), cancel_(cancel) {
    for (const ColumnId column : wanted) wanted_.at(column) = true;
  }

  std::optional<Batch> Next() override {
    if (!cells_) return std::nullopt;
    cancel_.ThrowIfCancelled();
    const auto heap = std::make_shared<StringHeap>();
    Batch batch;
    for (ColumnId column = kRow; column <= kValue; ++column) {
      batch.columns.emplace_back(column == kTimestamp ? TypeId::kBigInt : TypeId::kString,
                                 kBatchRows);
      batch.columns.back().Keep(heap);
    }
    size_t rows = 0;
    // Neighbours often share a name, and then share its bytes.
    const auto put = [&](ColumnId column, std::string_view text) {
      std::string_view* slot = batch.columns[column].mutable_values<std::string_view>() + rows;
      if (!wanted_[column]) {
        *slot = "";
      } else {
        *slot = column != kValue && rows > 0 && slot[-1] == text ? slot[-1] : heap->Add(text);
      }
    };
    for (; rows < kBatchRows && heap->bytes() < kMaxBatchBytes; ++rows) {
      const Cell* cell = cells_->Next();
      if (cell == nullptr) {
        cells_.reset();
        break;
      }
      put(kRow, cell->row);
      put(kFamily, cell->family);
      put(kQualifier, cell->qualifier);
      put(kValue, cell->value);
      batch.columns[kTimestamp].mutable_values<int64_t>()[rows] = cell->timestamp;
    }
    if (rows == 0) return std::nullopt;
    batch.rows = kBatchRows;
    return batch.Slice(0, rows);
  }

 private:
  std::unique_ptr<CellCursor> cells_;
  const CancelToken& cancel_;
  std::array<bool, kValue + 1> wanted_ = {};
};

}  // namespace

std::vector<SqlColumn> CellColumns() {
  return {{"row", TypeId::kString},
          {"family", TypeId::kString},
          {"qualifier", TypeId::kString},
          {"timestamp", TypeId::kBigInt},
          {"value", TypeId::kString}};
}

StreamedTable ListCells(const WideRead& read, uint32_t versions) {
  read.table->RequireEnabled();
  StreamedTable table{.filter = read.filter};
  for (const SqlColumn& column : CellColumns()) table.types.push_back(column.type);
  std::optional<FilteredRead> selection =
      SelectColumns(read.table->SchemaAt(*read.snapshot), read.filter);
  if (!selection) return table;
  selection->cells.versions = versions;
  NarrowTimes(selection->cells, read.table->SchemaAt(*read.snapshot), read.filter);
  selection->cancel = read.cancel;

  std::vector<KeyRange> pieces = read.Pieces(NamesWanted(read.filter, kRow));
  const size_t count = pieces.size();
  table.estimated_rows = read.EstimateRows(pieces) * kGuessedCellsPerRow;
  table.NumberPieces(count, [read, pieces = std::move(pieces), selection = *std::move(selection)](
                                size_t piece, std::span<const ColumnId> wanted) {
    return std::make_unique<CellRows>(
        ScanFiltered(*read.table, pieces[piece], selection, Direction::kForward, read.snapshot),
        wanted, *read.cancel);
  });
  return table;
}

}  // namespace colonnade
