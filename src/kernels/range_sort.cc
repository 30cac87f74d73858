#include "kernels/range_sort.h"

#include <algorithm>
#include <random>

#include "columns/value_order.h"
#include "kernels/buckets.h"

namespace colonnade {
namespace {

constexpr size_t kRowsPerRange = size_t{1} << 13;
constexpr size_t kSamplesPerRange = 16;
// The first bucket and the last are for NULLs.
constexpr size_t kMaxBounds = kBuckets - 3;

// Ascending values that cut the column into about equal ranges.
Vector BoundsOf(std::span<const Batch> held, size_t column) {
  size_t rows = 0;
  for (const Batch& batch : held) rows += batch.rows;
  VectorBuilder sampled(held.front().columns[column].type());
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): any sample will do.
  for (size_t i = 0; i < std::min(rows / kRowsPerRange, kMaxBounds) * kSamplesPerRange; ++i) {
    const Batch& batch = held[random() % held.size()];
    sampled.AppendRow(batch.columns[column], random() % batch.rows);
  }
  const Vector sample = sampled.Finish();
  const std::vector<uint32_t> ascending = AscendingPlaces(sample);
  std::vector<uint32_t> picked;
  for (size_t i = kSamplesPerRange; i < ascending.size(); i += kSamplesPerRange)
    picked.push_back(ascending[i]);
  return sample.Take(picked);
}

Dealer DealByRange(Vector bounds, SortKey key) {
  return [bounds = std::move(bounds), key](const Batch& rows, uint16_t* buckets) {
    const Vector& values = rows.columns[key.column];
    WithPhysical(values.type().physical(), [&]<typename T>(T) {
      const std::span cuts(bounds.values<T>(), bounds.size());
      const auto less = [](const T& a, const T& b) { return SqlLess(a, b); };
      for (size_t row = 0; row < rows.rows; ++row) {
        const size_t below =
            std::ranges::upper_bound(cuts, values.values<T>()[row], less) - cuts.begin();
        const size_t bucket = 1 + (key.descending ? cuts.size() - below : below);
        buckets[row] = !values.IsNull(row) ? bucket : key.nulls_first ? 0 : kBuckets - 1;
      }
    });
  };
}

}  // namespace

std::unique_ptr<BatchSource> SortByRanges(std::span<const std::unique_ptr<BatchSource>> streams,
                                          std::span<const SortKey> keys,
                                          const ScanContext& context) {
  std::optional<std::vector<Batch>> held = HoldRows(streams, context);
  if (!held) return nullptr;
  if (held->empty()) return StreamOf({});
  const Dealer deal = DealByRange(BoundsOf(*held, keys.front().column), keys.front());
  const auto sort = [order = std::vector(keys.begin(), keys.end())](const Batch& rows) {
    return std::vector{SortRows(rows, order, rows.rows)};
  };
  return MapBuckets(*std::move(held), deal, sort, context);
}

}  // namespace colonnade
