#include "streams/indexed_rows.h"

#include <algorithm>
#include <utility>

#include "scan/index_search.h"
#include "scan/part_columns.h"

namespace colonnade {
namespace {

Vector FetchColumn(const PartColumns& part, ColumnId id, const Type& type,
                   std::span<const uint32_t> rows) {
  if (const Column* stored = part.stored(id)) return stored->Take(rows, type);
  if (part.coded(id)) return part.Dictionary(id, type).Take(std::vector<uint32_t>(rows.size()));
  Vector ids(type, rows.size());
  std::ranges::transform(rows, ids.mutable_values<int64_t>(),
                         [&](uint32_t row) { return part.part().first_row_id + row; });
  return ids;
}

// The rows of one part. It fetches them when they are read, on the reader's thread.
class FetchedRows final : public BatchSource {
 public:
  FetchedRows(std::shared_ptr<const TableData> table, std::shared_ptr<const PartCandidates> found,
              std::span<const ColumnId> wanted)
      : table_(std::move(table)),
        found_(std::move(found)),
        wanted_(wanted.begin(), wanted.end()),
        left_(found_->rows) {}

  std::optional<Batch> Next() override {
    if (left_.empty()) return std::nullopt;
    const std::span<const uint32_t> rows = left_.first(std::min(left_.size(), kBatchRows));
    left_ = left_.subspan(rows.size());
    const TableData& table = *table_;
    Batch batch{std::vector<Vector>(table.types.size()), rows.size()};
    for (const ColumnId id : wanted_) {
      batch.columns[id] = FetchColumn({table, *found_->part}, id, table.types[id], rows);
    }
    return batch;
  }

 private:
  const std::shared_ptr<const TableData> table_;
  const std::shared_ptr<const PartCandidates> found_;
  const std::vector<ColumnId> wanted_;
  std::span<const uint32_t> left_;
};

}  // namespace

std::optional<StreamedTable> IndexedRows(const ScanSource& source, const ScanContext& context) {
  auto found = SearchIndexes(source, context);
  if (!found) return std::nullopt;
  const auto parts = std::make_shared<const std::vector<PartCandidates>>(*std::move(found));
  StreamedTable table{.types = source.table->types, .filter = source.filter};
  for (const PartCandidates& part : *parts) table.estimated_rows += part.rows.size();
  table.NumberPieces(
      parts->size(), [data = source.table, parts](size_t piece, std::span<const ColumnId> wanted) {
        return std::make_unique<FetchedRows>(
            data, std::shared_ptr<const PartCandidates>(parts, &(*parts)[piece]), wanted);
      });
  if (source.counters) source.counters->rows_indexed = table.estimated_rows;
  return table;
}

}  // namespace colonnade
