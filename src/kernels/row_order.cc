#include "kernels/row_order.h"

#include <algorithm>
#include <numeric>

namespace colonnade {
namespace {

template <typename T>
int Compare(const Vector& column, const SortKey& key, uint32_t a, uint32_t b) {
  if (column.IsNull(a) || column.IsNull(b)) {
    const int order = static_cast<int>(column.IsNull(a)) - static_cast<int>(column.IsNull(b));
    return key.nulls_first ? -order : order;
  }
  const T& left = column.values<T>()[key.descending ? b : a];
  const T& right = column.values<T>()[key.descending ? a : b];
  if constexpr (std::is_same_v<T, std::string_view>) return left.compare(right);
  return static_cast<int>(SqlLess(right, left)) - static_cast<int>(SqlLess(left, right));
}

}  // namespace

Batch SortRows(const Batch& rows, std::span<const SortKey> keys, size_t limit) {
  std::vector<decltype(&Compare<int64_t>)> comparers;
  for (const SortKey& key : keys) {
    comparers.push_back(WithPhysical(rows.columns[key.column].type().physical(),
                                     []<typename T>(T) { return &Compare<T>; }));
  }
  const auto before = [&](uint32_t a, uint32_t b) {
    for (size_t i = 0; i < keys.size(); ++i) {
      const int order = comparers[i](rows.columns[keys[i].column], keys[i], a, b);
      if (order != 0) return order < 0;
    }
    return a < b;
  };
  std::vector<uint32_t> order(rows.rows);
  std::iota(order.begin(), order.end(), 0);
  if (limit < order.size()) {
    std::ranges::nth_element(order, order.begin() + static_cast<ptrdiff_t>(limit), before);
    order.resize(limit);
  }
  std::ranges::sort(order, before);
  return rows.Take(order);
}

}  // namespace colonnade
