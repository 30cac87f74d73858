#include "streams/past_rows.h"

#include <algorithm>
#include <utility>

#include "base/coding.h"
#include "mirror/layout.h"
#include "scan/value_ranges.h"
#include "types/number.h"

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

// As bytes, negative numbers come last. A longer key is read as far as the type needs.
std::vector<KeyRange> BinaryKeysOf(std::span<const ValueRange> ranges, const Type& type) {
  const int bits = BitsOf(type);
  const int64_t greatest = INT64_MAX >> (64 - bits);
  const auto bytes_of = [&](uint64_t number) {
    std::string bytes;
    AppendBigEndian(bytes, number, bits / 8);
    return bytes;
  };
  std::vector<KeyRange> keys;
  for (auto [first, last] :
       {std::pair(int64_t{0}, greatest), std::pair(-greatest - 1, int64_t{-1})}) {
    for (const ValueRange& range : ranges) {
      const auto* from = std::get_if<int64_t>(&range.low);
      const auto* to = std::get_if<int64_t>(&range.high);
      const int64_t low = from != nullptr ? std::max(*from, first) : first;
      const int64_t high = to != nullptr ? std::min(*to, last) : last;
      if (low > high) continue;
      keys.push_back({bytes_of(low), high == -1 ? "" : bytes_of(static_cast<uint64_t>(high) + 1)});
    }
  }
  return keys;
}

// Numbers as text have many spellings, and no order, so they narrow nothing.
std::vector<KeyRange> RowKeysWanted(const ExprPtr& filter, const SqlTable& mapped) {
  const std::vector<ColumnMapping>& columns = mapped.mapping.value().columns;
  const auto key = static_cast<ColumnId>(
      std::ranges::find(columns, ColumnMapping::Kind::kKey, &ColumnMapping::kind) -
      columns.begin());
  const Type& type = mapped.columns[key].type;
  if (type.id == TypeId::kString || (type.id == TypeId::kBinary && columns[key].binary)) {
    return NamesWanted(filter, key);
  }
  const auto numbers =
      type.is_integer() && columns[key].binary ? RangesOf(filter, key) : std::nullopt;
  return numbers ? BinaryKeysOf(*numbers, type) : std::vector<KeyRange>(1);
}

std::vector<KeyRange> Clipped(std::vector<KeyRange> ranges, const KeyRange& limits) {
  for (KeyRange& range : ranges) {
    range.begin = std::max(range.begin, limits.begin);
    if (range.end.empty() || (!limits.end.empty() && limits.end < range.end))
      range.end = limits.end;
  }
  std::erase_if(
      ranges, [](const KeyRange& range) { return !range.end.empty() && range.end <= range.begin; });
  return ranges;
}

StreamedTable MappedRows(const WideRead& read, const SqlTable& mapped, const KeyRange& limits,
                         std::optional<int64_t> time) {
  StreamedTable table{.types = mapped.ColumnTypes(), .filter = read.filter};
  const MirrorLayout layout(table.types, mapped.mapping.value().columns,
                            read.table->schema().time_unit);
  // A time that is not kept is refused now, even if no row will be read.
  if (time) read.table->ScanAsOf(*time, layout.cells(), {}, read.snapshot);

  std::vector<KeyRange> pieces = Clipped(RowKeysWanted(read.filter, mapped), limits);
  // A part of a table is one of many that are read at once, so it is not cut again.
  if (limits.begin.empty() && limits.end.empty()) pieces = read.Pieces(std::move(pieces));
  const size_t count = pieces.size();
  table.estimated_rows = read.EstimateRows(pieces);
  table.NumberPieces(count, [read, layout, time, pieces = std::move(pieces)](
                                size_t piece, std::span<const ColumnId> /*wanted*/) {
    return std::make_unique<TypedRows>(
        time ? read.table->ScanAsOf(*time, layout.cells(), pieces[piece], read.snapshot)
             : read.table->ScanNewest(layout.cells(), pieces[piece], read.snapshot),
        layout, *read.cancel);
  });
  return table;
}

}  // namespace

StreamedTable PastRows(const WideRead& read, const SqlTable& mapped, int64_t time) {
  return MappedRows(read, mapped, {}, time);
}

StreamedTable RowsWithin(const WideRead& read, const SqlTable& mapped, const KeyRange& range) {
  return MappedRows(read, mapped, range, std::nullopt);
}

}  // namespace colonnade
