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

// The rows of one part that pass the filter. It fetches them when they are read, on the reader's
// thread, and the filter's columns first.
class FetchedRows final : public BatchSource {
 public:
  FetchedRows(ScanSource source, std::shared_ptr<const PartCandidates> found,
              std::span<const ColumnId> wanted)
      : source_(std::move(source)),
        found_(std::move(found)),
        wanted_(wanted.begin(), wanted.end()),
        left_(found_->rows) {}

  std::optional<Batch> Next() override {
    while (!left_.empty()) {
      const std::span<const uint32_t> candidates = left_.first(std::min(left_.size(), kBatchRows));
      left_ = left_.subspan(candidates.size());
      const Vector passes =
          Evaluate(*source_.filter, Fetch(ColumnsOf(*source_.filter), candidates));
      std::vector<uint32_t> rows;
      for (size_t i = 0; i < candidates.size(); ++i) {
        if (!passes.IsNull(i) && passes.values<int64_t>()[i] != 0) rows.push_back(candidates[i]);
      }
      if (!rows.empty()) return Fetch(wanted_, rows);
    }
    return std::nullopt;
  }

 private:
  Batch Fetch(std::span<const ColumnId> columns, std::span<const uint32_t> rows) const {
    const TableData& table = *source_.table;
    Batch batch{std::vector<Vector>(table.types.size()), rows.size()};
    for (const ColumnId id : columns) {
      batch.columns[id] = FetchColumn({table, *found_->part}, id, table.types[id], rows);
    }
    return batch;
  }

  const ScanSource source_;
  const std::shared_ptr<const PartCandidates> found_;
  const std::vector<ColumnId> wanted_;
  std::span<const uint32_t> left_;
};

}  // namespace

std::optional<StreamedTable> IndexedRows(const ScanSource& source, const ScanContext& context) {
  auto found = SearchIndexes(source, context);
  if (!found) return std::nullopt;
  const auto parts = std::make_shared<const std::vector<PartCandidates>>(*std::move(found));
  StreamedTable table{.types = source.table->types};
  for (const PartCandidates& part : *parts) table.estimated_rows += part.rows.size();
  table.NumberPieces(
      parts->size(), [source, parts](size_t piece, std::span<const ColumnId> wanted) {
        return std::make_unique<FetchedRows>(
            source, std::shared_ptr<const PartCandidates>(parts, &(*parts)[piece]), wanted);
      });
  if (source.counters) source.counters->rows_indexed = table.estimated_rows;
  return table;
}

}  // namespace colonnade
