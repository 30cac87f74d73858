#include "streams/past_rows.h"

#include <utility>

#include "mirror/layout.h"

namespace colonnade {
namespace {

class TypedRows final : public BatchSource {
 public:
  TypedRows(std::unique_ptr<NewestCursor> cursor, const MirrorLayout& layout,
            const CancelToken& cancel)
      : cursor_(std::move(cursor)), layout_(layout), cancel_(cancel) {}

  std::optional<Batch> Next() override {
    cancel_.ThrowIfCancelled();
    return layout_.ReadBatch(*cursor_);
  }

 private:
  std::unique_ptr<NewestCursor> cursor_;
  const MirrorLayout& layout_;
  const CancelToken& cancel_;
};

}  // namespace

StreamedTable PastRows(const WideRead& read, const SqlTable& mapped, int64_t time) {
  StreamedTable table{.types = mapped.ColumnTypes(), .filter = read.filter};
  const MirrorLayout layout(table.types, mapped.mapping.value().columns,
                            read.table->schema().time_unit);
  // A time that is not kept is refused now, even if no row will be read.
  read.table->ScanAsOf(time, layout.cells(), {}, read.snapshot);

  std::vector<KeyRange> pieces = read.Pieces(layout.raw_key_column());
  table.pieces = pieces.size();
  table.estimated_rows = read.EstimateRows(pieces);
  table.open = [read, layout, time, pieces = std::move(pieces)](
                   size_t piece, std::span<const ColumnId> /*wanted*/) {
    return std::make_unique<TypedRows>(
        read.table->ScanAsOf(time, layout.cells(), pieces[piece], read.snapshot), layout,
        *read.cancel);
  };
  return table;
}

}  // namespace colonnade
