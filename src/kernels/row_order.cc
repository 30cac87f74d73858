#include "kernels/row_order.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

#include "columns/value_order.h"
#include "kernels/group_table.h"
#include "types/map.h"

namespace colonnade {
namespace {

// The rows that may be among the first `limit`, going by their merits for one key.
std::vector<uint32_t> Contenders(const Batch& rows, const SortKey& key, size_t limit) {
  std::vector<uint32_t> places(rows.rows);
  std::iota(places.begin(), places.end(), 0);
  if (limit == 0 || limit >= rows.rows) return places;
  std::vector<uint64_t> merits(rows.rows);
  FindMerits(rows.columns[key.column], key, merits.data());
  std::vector<uint64_t> best = merits;
  hwy::VQSelect(best.data(), best.size(), limit - 1, hwy::SortDescending());
  std::erase_if(places, [&](uint32_t place) { return merits[place] < best[limit - 1]; });
  return places;
}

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

std::vector<uint32_t> OrderByComparing(const Batch& rows, std::span<const SortKey> keys,
                                       size_t limit) {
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
  std::vector<uint32_t> order = Contenders(rows, keys.front(), limit);
  if (limit < order.size()) {
    std::ranges::nth_element(order, order.begin() + static_cast<ptrdiff_t>(limit), before);
    order.resize(limit);
  }
  std::ranges::sort(order, before);
  return order;
}

// A number for each row that orders as the row should.
struct Ranks {
  std::vector<uint32_t> of_row;
  unsigned bits = 0;
};

// Writes ascending ranks for the rows that are not NULL, and returns the highest.
uint32_t RankValues(const Vector& column, std::span<uint32_t> ranks) {
  if (column.type().physical() == Physical::kInt) {
    const std::span values(column.values<int64_t>(), column.size());
    const auto [min, max] = std::ranges::minmax(values);
    const auto rank = [min = static_cast<uint64_t>(min)](uint64_t value) { return value - min; };
    if (rank(max) < UINT32_MAX) {
      std::ranges::transform(values, ranks.begin(), rank);
      return rank(max);
    }
  }
  OperandIndex distinct(column.type());
  distinct.Intern({column}, column.size(), ranks.data());
  std::vector<uint32_t> rank_of_id(distinct.size());
  uint32_t next = 0;
  for (const uint32_t id : AscendingPlaces(distinct.values())) rank_of_id[id] = next++;
  for (uint32_t& id : ranks) id = rank_of_id[id];
  return distinct.size() - 1;
}

Ranks RanksOf(const Vector& column, const SortKey& key) {
  std::vector<uint32_t> ranks(column.size());
  uint32_t highest = RankValues(column, ranks);
  if (key.descending) {
    for (uint32_t& rank : ranks) rank = highest - rank;
  }
  if (const uint8_t* nulls = column.nulls()) {
    const uint32_t before_values = key.nulls_first ? 1 : 0;
    const uint32_t null_rank = key.nulls_first ? 0 : highest + 1;
    for (size_t i = 0; i < ranks.size(); ++i) {
      ranks[i] = nulls[i] != 0 ? null_rank : ranks[i] + before_values;
    }
    ++highest;
  }
  return {std::move(ranks), static_cast<unsigned>(std::bit_width(highest))};
}

// Sorts words that hold ranks above a row's place. When the keys' ranks do not fit one word, the
// last keys are sorted first, since each pass leaves ties as they were.
std::vector<uint32_t> OrderByRanks(const Batch& rows, std::span<const SortKey> keys) {
  const unsigned place_bits = std::bit_width(rows.rows);
  std::vector<uint32_t> order(rows.rows);
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint64_t> words(order.begin(), order.end());
  unsigned used_bits = place_bits;
  const auto sort = [&] {
    hwy::VQSort(words.data(), words.size(), hwy::SortAscending());
    std::vector<uint32_t> sorted(words.size());
    for (size_t i = 0; i < words.size(); ++i) {
      sorted[i] = order[std::exchange(words[i], i) & ((uint64_t{1} << place_bits) - 1)];
    }
    order = std::move(sorted);
    used_bits = place_bits;
  };
  for (const SortKey& key : std::views::reverse(keys)) {
    const Ranks ranks = RanksOf(rows.columns[key.column], key);
    if (ranks.bits == 0) continue;
    if (used_bits + ranks.bits > 64) sort();
    for (size_t i = 0; i < words.size(); ++i)
      words[i] |= uint64_t{ranks.of_row[order[i]]} << used_bits;
    used_bits += ranks.bits;
  }
  sort();
  return order;
}

}  // namespace

void FindMerits(const Vector& values, const SortKey& key, uint64_t* merits) {
  WithPhysical(values.type().physical(), [&]<typename T>(T) {
    Fill(merits, values.size(),
         [in = values.values<T>(), flip = key.descending ? 0 : UINT64_MAX](size_t i) {
           return OrderedBits(in[i]) ^ flip;
         });
  });
  if (const uint8_t* nulls = values.nulls()) {
    Fill(merits, values.size(), [=, of_null = key.nulls_first ? UINT64_MAX : 0](size_t i) {
      return nulls[i] != 0 ? of_null : merits[i];
    });
  }
}

Batch SortRows(const Batch& rows, std::span<const SortKey> keys, size_t limit) {
  constexpr size_t kMinRanked = 128;
  // Selecting a few rows compares each of the others only once or twice.
  constexpr size_t kRowsPerSelected = 16;
  if (rows.rows < kMinRanked || limit < rows.rows / kRowsPerSelected) {
    return rows.Take(OrderByComparing(rows, keys, limit));
  }
  const std::vector<uint32_t> order = OrderByRanks(rows, keys);
  return rows.Take(std::span(order).first(std::min(limit, order.size())));
}

}  // namespace colonnade
