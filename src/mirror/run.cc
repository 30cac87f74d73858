#include "mirror/run.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "columns/sorted_keys.h"
#include "manifest/rewriting.h"

namespace colonnade {
namespace {

std::span<const std::string_view> StringsOf(const Vector& column) {
  return {column.values<std::string_view>(), column.size()};
}

// Merges sorted streams a batch at a time: all rows up to the least of the streams' last keys in
// hand can be put in order without reading on.
class RunMerger {
 public:
  RunMerger(std::span<const Run> runs, const MirrorLayout& layout) : key_(layout.key_column()) {
    for (const Run& run : runs) {
      std::vector<TablePart> parts;
      for (const MirrorPart& part : run.parts) parts.push_back(part.AsTablePart());
      inputs_.push_back({ReadParts(layout.stored_types(), std::move(parts))});
    }
  }

  std::optional<Batch> Next() {
    for (Input& input : inputs_) {
      if (input.rows.rows == 0) input.rows = input.source->Next().value_or(Batch());
    }
    std::erase_if(inputs_, [](const Input& input) { return input.rows.rows == 0; });
    if (inputs_.empty()) return std::nullopt;

    std::string_view bound = KeysOf(inputs_.front().rows).back();
    for (const Input& input : inputs_) bound = std::min(bound, KeysOf(input.rows).back());
    std::vector<Batch> taken;
    for (Input& input : inputs_) {
      const auto keys = KeysOf(input.rows);
      const size_t count = std::ranges::upper_bound(keys, bound) - keys.begin();
      if (count == 0) continue;
      taken.push_back(input.rows.Slice(0, count));
      input.rows = input.rows.Slice(count, keys.size() - count);
    }
    if (taken.size() == 1) return taken.front();

    // Smallest first, so that the long stretch is passed over once.
    std::ranges::sort(taken, {}, &Batch::rows);
    const Batch joined = Batch::Concat(taken);
    std::vector<uint32_t> order(joined.rows);
    std::iota(order.begin(), order.end(), 0);
    auto merged_end = order.begin();
    for (const Batch& stretch : taken) {
      const auto end = merged_end + static_cast<ptrdiff_t>(stretch.rows);
      std::inplace_merge(
          order.begin(), std::exchange(merged_end, end), end,
          [keys = KeysOf(joined)](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
    }
    return joined.Take(order);
  }

 private:
  struct Input {
    std::unique_ptr<BatchSource> source;
    Batch rows;
  };

  std::span<const std::string_view> KeysOf(const Batch& rows) const {
    return StringsOf(rows.columns[key_]);
  }

  size_t key_;
  std::vector<Input> inputs_;
};

}  // namespace

size_t Run::rows() const {
  size_t total = 0;
  for (const MirrorPart& part : parts) total += part.segment().rows();
  return total;
}

size_t Run::live_rows() const {
  size_t masked = 0;
  for (const MirrorPart& part : parts) masked += part.mask ? part.mask->count() : 0;
  return rows() - masked;
}

Run RunBuilder::Write(const std::function<std::optional<Batch>()>& next,
                      const CancelToken& cancel) const {
  const auto next_unless_cancelled = [&] {
    cancel.ThrowIfCancelled();
    return next();
  };
  Run run;
  for (auto& stored : WriteSegments(
           next_unless_cancelled,
           SegmentCutter(layout_.stored_types(), layout_.key_column(), max_bytes_), folder_)) {
    // With no expiring row, the least of none is the greatest number, which is never.
    const int64_t next_expiry = stored->segment()->column(layout_.expiry_column()).bounds().min;
    run.parts.push_back({std::move(stored), nullptr, next_expiry});
  }
  return run;
}

Run RunBuilder::FromRows(NewestCursor& rows, const CancelToken& cancel) const {
  return Write([&] { return layout_.ReadBatch(rows); }, cancel);
}

Run RunBuilder::Merge(std::span<const Run> runs, const CancelToken& cancel) const {
  RunMerger merger(runs, layout_);
  return Write([&] { return merger.Next(); }, cancel);
}

void RunBuilder::MaskKeys(Run& run, std::span<const std::string_view> keys) const {
  for (MirrorPart& part : run.parts) {
    std::vector<uint32_t> rows = SortedKeys(part.segment(), layout_.key_column()).Find(keys);
    if (part.mask) std::erase_if(rows, [&](uint32_t row) { return part.mask->Contains(row); });
    if (rows.empty()) continue;
    part.mask =
        std::make_shared<const RowMask>(part.mask ? part.mask->With(rows) : RowMask().With(rows));
  }
}

std::vector<std::string> RunBuilder::TakeExpired(MirrorPart& part, int64_t now) const {
  const std::span<const Type> types = layout_.stored_types();
  const auto key = static_cast<ColumnId>(layout_.key_column());
  const auto expiry = static_cast<ColumnId>(layout_.expiry_column());
  const auto table = std::make_shared<const TableData>(std::vector(types.begin(), types.end()),
                                                       std::vector{part.AsTablePart()});
  const auto scan =
      SharedScan::Open({table}, {MakeColumn(key, types[key]), MakeColumn(expiry, types[expiry])});
  const auto reader = scan->NewReader();
  std::vector<std::string> keys;
  part.next_expiry = NewestCursor::kNever;
  while (const size_t rows = reader->Next()) {
    const Vector times = reader->Output(1).Flatten(rows);
    std::optional<Vector> batch_keys;
    for (size_t row = 0; row < rows; ++row) {
      const int64_t time = times.IsNull(row) ? NewestCursor::kNever : times.values<int64_t>()[row];
      if (time > now) {
        part.next_expiry = std::min(part.next_expiry, time);
        continue;
      }
      if (!batch_keys) batch_keys = reader->Output(0).Flatten(rows);
      keys.emplace_back(StringsOf(*batch_keys)[row]);
    }
  }
  return keys;
}

std::vector<std::string> RunBuilder::KeysMaskedSince(const Run& earlier, const Run& later) const {
  std::vector<std::string> keys;
  for (size_t i = 0; i < later.parts.size(); ++i) {
    const MirrorPart& part = later.parts[i];
    const auto& before = earlier.parts[i].mask;
    if (part.mask == before) continue;
    const SortedKeys sorted(part.segment(), layout_.key_column());
    for (const uint32_t row : part.mask->Since(before ? *before : RowMask())) {
      keys.push_back(sorted.At(row));
    }
  }
  return keys;
}

}  // namespace colonnade
