#include "streams/indexed_rows.h"

#include <utility>

#include "scan/part_fetch.h"

namespace colonnade {
namespace {

struct SearchedScan {
  ScanSource source;
  std::vector<PartCandidates> parts;
};

class FetchedRows final : public BatchSource {
 public:
  FetchedRows(std::shared_ptr<const SearchedScan> scan, size_t part,
              std::span<const ColumnId> wanted)
      : scan_(std::move(scan)),
        wanted_(wanted.begin(), wanted.end()),
        rows_(scan_->source, scan_->parts[part]) {}

  std::optional<Batch> Next() override {
    return rows_.Next() ? std::optional(rows_.Fetch(wanted_)) : std::nullopt;
  }

 private:
  const std::shared_ptr<const SearchedScan> scan_;
  const std::vector<ColumnId> wanted_;
  PartFetch rows_;
};

}  // namespace

std::optional<StreamedTable> IndexedRows(const ScanSource& source, const ScanContext& context) {
  auto found = SearchIndexes(source, context);
  if (!found) return std::nullopt;
  const auto scan = std::make_shared<const SearchedScan>(source, *std::move(found));
  StreamedTable table{.types = source.table->types};
  for (const PartCandidates& part : scan->parts) table.estimated_rows += part.expected_rows();
  table.NumberPieces(scan->parts.size(), [scan](size_t piece, std::span<const ColumnId> wanted) {
    return std::make_unique<FetchedRows>(scan, piece, wanted);
  });
  return table;
}

}  // namespace colonnade
